"""Each language's material, from `languages/CODE.toml`.

A phrase holds alternatives, as `a|b` or nested in brackets as `a [b|c]`, and `{slots}` that the author fills.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random

LANGUAGE_SHARES = {"en": 10, "de": 3, "fr": 2, "es": 2, "it": 1, "nl": 1, "pt": 1}
_INNERMOST_CHOICE = re.compile(r"\[([^\[\]]*)\]")


@dataclass(frozen=True)
class Topic:
    """A line of business. Within a language all `things` take the same article, so any fits any sentence."""

    name: str
    things: str
    goods: str


@dataclass(frozen=True)
class Language:
    code: str
    locales: list[str]
    date_patterns: list[str]
    money_patterns: list[str]
    separators: list[str]
    labels: dict[str, str]
    lists: dict[str, str]
    sentences: dict[str, list[str]]
    topics: tuple[Topic, ...]


@cache
def load_language(code: str) -> Language:
    data = tomllib.loads((files("training.generator") / "languages" / f"{code}.toml").read_text(encoding="utf-8"))
    topics = tuple(Topic(**topic) for topic in data.pop("topics"))
    return Language(code=code, topics=topics, **data)


def choose_wording(phrase: str, rng: Random) -> str:
    while "[" in phrase:
        phrase = _INNERMOST_CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), phrase)
    return rng.choice(phrase.split("|"))
