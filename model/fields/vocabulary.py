"""Whether a word is an ordinary one or a name, in any language that has capitals.

The file is a sorted array of checksums, each with its word's class in the lowest bits, so it needs no parsing.
"""

from bisect import bisect_left
from collections.abc import Mapping
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
from safetensors.numpy import load_file, save

from model.fields.meanings import is_common
from pdfio.atomic import write_whole

_PATH = Path(__file__).parents[1] / "weights" / "fields.words.safetensors"
_CLASS_BITS = 0b11
SHORTEST_WORD = 3
# An unknown word that starts with so many letters of an ordinary one is taken for a form of it.
STEM_LETTERS = 7


class WordClass(IntEnum):
    """The first four are stored. LISTED words are those of `words.toml`."""

    ORDINARY = 0
    PROPER = 1
    GIVEN = 2
    PLACE = 3
    UNKNOWN = 4
    LISTED = 5
    SHORT = 6


_CLASSES = tuple(WordClass)


@lru_cache(maxsize=1 << 14)
def word_class(word: str) -> WordClass:
    """Of a folded word."""
    if len(word) < SHORTEST_WORD:
        return WordClass.SHORT
    if is_common(word):
        return WordClass.LISTED
    found = _stored(word)
    return _stored(f"{word[:STEM_LETTERS]}-") if found is WordClass.UNKNOWN and len(word) >= STEM_LETTERS else found


@lru_cache(maxsize=1 << 14)
def is_own_word(word: str) -> bool:
    """Whether a folded word is a name's own, and no ordinary one."""
    return word_class(word) not in (WordClass.ORDINARY, WordClass.LISTED, WordClass.SHORT)


def save_vocabulary(classes: Mapping[str, WordClass]) -> None:
    entries = sorted(_checksum(word) | found for word, found in classes.items())
    write_whole(_PATH, save({"words": np.array(entries, np.uint32)}))


def _stored(word: str) -> WordClass:
    entries, checksum = _entries(), _checksum(word)
    found = entries[bisect_left(entries, checksum, hi=len(entries) - 1)] - checksum
    return _CLASSES[found] if 0 <= found <= _CLASS_BITS else WordClass.UNKNOWN


def _checksum(word: str) -> int:
    return crc32(word.encode()) & ~_CLASS_BITS


@cache
def _entries() -> memoryview:
    return load_file(_PATH)["words"].data
