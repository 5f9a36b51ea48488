"""Whose value a label names, by the word lists of `labels.toml`."""

import re
import tomllib
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files

from model.page.lexicon import fold

_LISTS: dict[str, str] = tomllib.loads(files("model.page").joinpath("labels.toml").read_text("utf-8"))
_LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_UNSPACED = "\u1100"


class Role(IntEnum):
    """In the order in which a document's key is chosen. NAME and ANSWER are words, and the others numbers."""

    DOCUMENT = 0
    RECIPIENT = 1
    REFERENCE = 2
    UNKNOWN = 3
    NAME = 4
    UNLABELLED = 5
    ISSUER = 6
    ROW = 7
    ANSWER = 8


@lru_cache(maxsize=1 << 12)
def plain_label(printed: str) -> str:
    """A label's letters, folded, with one space between words."""
    return " ".join(_LETTERS.findall(fold(printed)))


def _pattern(name: str) -> re.Pattern[str]:
    """Phrases are grouped by their first letter: `re` would otherwise try every one at every position."""
    rests: dict[str, list[str]] = {}
    for phrase in _LISTS[name].split(", "):
        letters, spaced = plain_label(phrase) or phrase, fold(phrase) < _FIRST_UNSPACED
        first = re.escape(letters[0])
        start = rf"{first}(?<=\b{first})" if spaced else first
        rests.setdefault(start, []).append(re.escape(letters[1:]) + r"\b" * (spaced and not phrase.endswith("*")))
    return re.compile("|".join(f"{start}(?:{'|'.join(ends)})" for start, ends in rests.items()))


_PATTERNS = {name: _pattern(name) for name in _LISTS}
_BY_PRECEDENCE = (Role.ISSUER, Role.ROW, Role.RECIPIENT, Role.DOCUMENT, Role.REFERENCE)


@lru_cache(maxsize=1 << 14)
def role_of(label: str) -> Role:
    """The role of a number under a plain label."""
    if not label:
        return Role.UNLABELLED
    return next((role for role in _BY_PRECEDENCE if _PATTERNS[role.name.lower()].search(label)), Role.UNKNOWN)


@lru_cache(maxsize=1 << 14)
def says_number(label: str) -> bool:
    return _PATTERNS["number"].search(label) is not None or label.endswith(("nummer", "nr", "numero"))


@lru_cache(maxsize=1 << 14)
def names_a_person(label: str) -> bool:
    """Whether a plain label is a word for the recipient or for a name, or both, and says nothing else."""
    rest = _PATTERNS["recipient"].sub("", _PATTERNS["name"].sub("", label))
    return rest != label and len(rest.replace(" ", "")) <= 3 and not says_number(label)
