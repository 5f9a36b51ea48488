"""Writes the classes of words that `model/fields/vocabulary.py` reads: `python -m training.fields.vocabulary`.

A multilingual tokenizer knows how often each word is written with a capital, which tells names from ordinary words in
about a hundred languages. Faker lists given names and towns, and Babel countries.
"""

import json
import math
import pkgutil
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from babel import Locale
from huggingface_hub import hf_hub_download

from model.fields.meanings import words_of
from model.fields.vocabulary import SHORTEST_WORD, STEM_LETTERS, WordClass, save_vocabulary
from model.page.lexicon import fold
from training.fields.months import LOCALES

_TOKENIZER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WORD_START = "▁"
# A word is ordinary if it has a small first letter this often, against once with a capital.
_LEAST_SMALL = 0.5
# German gives every noun a capital.
_GERMAN_NOUNS = ("ung", "ungen", "heit", "keit", "keiten", "schaft", "tion", "tionen", "tat", "nis", "nisse", "ment")


def word_classes() -> dict[str, WordClass]:
    small, capital = Counter[str](), Counter[str]()
    for token, log_share in json.loads(Path(hf_hub_download(_TOKENIZER, "tokenizer.json")).read_bytes())["model"][
        "vocab"
    ]:
        word = token.removeprefix(_WORD_START)
        if word != token and word.isalpha() and word.lower() != word.upper():
            (small if word.islower() else capital)[fold(word)] += math.exp(log_share)  # type: ignore[assignment]
    ordinary = {word for word in small if small[word] > _LEAST_SMALL * capital[word]}
    ordinary |= {word for word in capital if len(word) > 5 and word.endswith(_GERMAN_NOUNS)}
    countries = (name for locale in LOCALES.split() for name in Locale.parse(locale).territories.values())
    places = (words_of(fold(name)) for name in (*countries, *_from_faker("address", "cities", "city_names", "states")))
    given = map(fold, _from_faker("person", "first_names", "first_names_male", "first_names_female"))
    classes = (
        {f"{word[:STEM_LETTERS]}-": WordClass.ORDINARY for word in ordinary if len(word) >= STEM_LETTERS}
        | dict.fromkeys(capital, WordClass.PROPER)
        | {words[0]: WordClass.PLACE for words in places if len(words) == 1}
        | dict.fromkeys(filter(str.isalpha, given), WordClass.GIVEN)
        | dict.fromkeys(ordinary, WordClass.ORDINARY)
    )
    return {word: found for word, found in classes.items() if len(word) >= SHORTEST_WORD and word.upper() != word}


def _from_faker(subject: str, *lists: str) -> Iterator[str]:
    package = import_module(f"faker.providers.{subject}")
    for locale in pkgutil.iter_modules(package.__path__):
        provider = import_module(f"{package.__name__}.{locale.name}").Provider
        for name in lists:
            if isinstance(values := getattr(provider, name, None), tuple | list | dict):
                yield from (value for value in values if isinstance(value, str))


if __name__ == "__main__":
    save_vocabulary(word_classes())
