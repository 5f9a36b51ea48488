"""Whether two printed values are the same, allowing for what OCR misreads."""

import re
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import lru_cache

from model.page.lexicon import fold

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NOT_DIGIT = re.compile(r"\D+")
_LOOK_ALIKES = str.maketrans("oqdilsbz", "00011582")
# A number that has lost an end is still recognised if this many characters are left.
_SHORTEST_FRAGMENT = 5
# Consecutive numbers differ in this many last characters.
_COUNTING_CHARACTERS = 2
_SAME_WORDS = 0.85


class Match(Enum):
    SAME = auto()
    NEARLY = auto()
    """One character differs, and OCR may be the cause."""
    DIFFERENT = auto()


@lru_cache(maxsize=1 << 14)
def plain_value(value: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", fold(value))


def match(earlier: str, later: str, scanned: bool) -> Match:
    a, b = plain_value(earlier), plain_value(later)
    # A running head may leave out the letters before a number.
    if a == b or (a.isdecimal() != b.isdecimal() and _NOT_DIGIT.sub("", a) == _NOT_DIGIT.sub("", b) != ""):
        return Match.SAME
    if not scanned:
        return Match.DIFFERENT
    if a.isalpha() or b.isalpha():
        return Match.SAME if SequenceMatcher(None, a, b).ratio() > _SAME_WORDS else Match.DIFFERENT
    short, long = sorted((a := a.translate(_LOOK_ALIKES), b := b.translate(_LOOK_ALIKES)), key=len)
    if a == b or (len(short) >= _SHORTEST_FRAGMENT and short in long):
        return Match.SAME
    if len(a) != len(b):
        lost_one = any(long[:index] + long[index + 1 :] == short for index in range(len(long)))
        return Match.NEARLY if lost_one else Match.DIFFERENT
    places = [index for index in range(len(a)) if a[index] != b[index]]
    counts_up = b > a and _NOT_DIGIT.sub("", a[places[0] :]) and len(a) - places[0] <= _COUNTING_CHARACTERS
    return Match.NEARLY if len(places) == 1 and not counts_up else Match.DIFFERENT


def counts_on(earlier: str, later: str) -> bool:
    """Whether the later number is the earlier plus one."""
    a, b = (_NOT_DIGIT.sub("", value)[-15:] for value in (earlier, later))
    return bool(a and b) and int(b) == int(a) + 1
