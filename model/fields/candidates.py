"""A possible value of a field, and the features that every field's candidates share."""

import re
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from zlib import crc32

from model.fields.layout import PageCells, ReadCell
from model.fields.meanings import KIND_NAMES, Meanings, is_unspaced, meanings, words_of
from model.page.lexicon import fold

_LABEL_START = re.compile(r".*(?:[|·•;]|\d(?!\d*\))|:(?=.*\w))", re.DOTALL)
_NO_LETTER = re.compile(r"[\W_]+")
_WORD = re.compile(r"\S+")
_LABEL_WORDS, _UNSPACED_LABEL_CHARACTERS = 5, 20
# As a share of the page's width.
_SLACK = 0.01
_SHAPES = str.maketrans(digits + ascii_uppercase + ascii_lowercase, "9" * 10 + "A" * 26 + "a" * 26)
_TOPS = (0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 0.88)
_OF_NAMES = frozenset({"trade", "unit", "author", "naming", "tool", "bank", "signature", "topic"})
_SIZES = (0.8, 1.12, 1.35, 1.8)
_TOP_NAMES, _SIZE_NAMES = ([f"{name} {number}" for number in range(8)] for name in ("top", "size"))


class Label(NamedTuple):
    """`side` says where it stands: before its value in the same cell, to the left or above. It is "none" if absent."""

    side: str
    words: list[str]
    means: Meanings


NO_LABEL = Label("none", [], frozenset())


class Candidate(NamedTuple):
    """Candidates with one `key` are the same answer, perhaps spelt differently. The choice of nothing has no value."""

    value: str | None
    key: str
    features: list[str]
    cell: ReadCell | None = None
    label: Label = NO_LABEL


def nothing(*features: str) -> Candidate:
    return Candidate(None, "", ["nothing", *(f"nothing {feature}" for feature in features)])


def step(value: float, edges: Sequence[float]) -> int:
    return bisect(edges, value)


def height(cell: ReadCell, page: int) -> list[str]:
    """How far down the cell stands, and how large its type is."""
    if page:
        return ["later page", f"later page top {step(cell.top, (0.15, 0.85))}"]
    return [_TOP_NAMES[bisect(_TOPS, cell.top)], _SIZE_NAMES[bisect(_SIZES, cell.size)]]


def place(cell: ReadCell, page: int) -> list[str]:
    features, middle = height(cell, page), (cell.left + cell.right) / 2
    if not page:
        features.append("left" if middle < 0.46 else "centre" if middle < 0.54 else "right")
    return features


def on_a_template(candidate: Candidate) -> Candidate:
    """With the features that find a value again on paper of the same layout. Only a taught template weighs these."""
    value, key, features, cell, label = candidate
    if not value or not cell:
        return candidate
    row = round(cell.top * 60)
    exact = [
        f"@row {row}",
        f"@start {round(cell.left * 25)} {row}",
        f"@end {round(cell.right * 25)} {row}",
        f"@label {' '.join(label.words)}",
        f"@shape {shape_of(value)[:20]}",
        f"@value {crc32(key.encode())}",
    ]
    return candidate._replace(features=features + exact)


def shape_of(text: str) -> str:
    return text.translate(_SHAPES)


def labels_of(layout: PageCells, cell: ReadCell, start: int, end: int, wanted: Meanings) -> tuple[Label, Label]:
    """The label of the value at this span of a cell, and the runner-up. One with a `wanted` meaning is preferred."""
    found = []
    if (before := label_ending("before", cell.text[:start])).words or before.means:
        found.append(before)
    if start < 4 or (len(before.words) < 2 and before.means <= {"number", "date"}):
        left = layout.left_of(cell) if start < 4 or found else None
        if left and not left.words and not left.has_digit and "#" not in left.text:
            left = layout.left_of(left)
        if left and ((beside := label_ending("left", left.text)).words or beside.means):
            found.append(beside)
        if above := _label_above(layout, cell, cell.across(0 if start < 4 else start), cell.across(end)):
            found.append(above)
        if len(found) > 1 and found[0] is before and before.means and found[1].means & KIND_NAMES:
            # "No." under or after a title is that title's number.
            found[0] = before._replace(means=before.means | (found[1].means & KIND_NAMES))
    found.sort(key=lambda label: wanted.isdisjoint(label.means))
    first, second, *_ = *found, NO_LABEL, NO_LABEL
    return first, second


def _label_above(layout: PageCells, cell: ReadCell, left: float, right: float) -> Label | None:
    above = layout.above(cell, 4, (left - _SLACK, right + _SLACK))
    if not above or above.has_digit:
        return None
    if len(above.words) <= 4:
        return Label("above", above.words, above.means)
    # The headings of several columns may share a cell: take the words that stand over the value.
    spans = _WORD.finditer(above.text)
    over = " ".join(word[0] for word in spans if left < above.across(word.end()) and above.across(word.start()) < right)
    return label_ending("among", over) if over else None


@lru_cache(maxsize=1 << 12)
def label_ending(side: str, text: str, most_words: int = _LABEL_WORDS) -> Label:
    start = _LABEL_START.match(text := text.rstrip(" |"))
    folded = fold(text[start.end() :] if start else text)
    if is_unspaced(folded):
        folded = folded.replace(" ", "")[-_UNSPACED_LABEL_CHARACTERS:]
    words = words_of(folded)[-most_words:]
    return Label(side, words, meanings(folded, words))


@lru_cache(maxsize=1 << 10)
def label_meanings(means: Meanings, kind: str) -> list[str]:
    """A kind's name counts by whether it is this document's: an invoice quotes the number of an order."""
    found = [meaning for meaning in means - KIND_NAMES - _OF_NAMES if not meaning.startswith("about ")]
    if kind in means:
        found.append("own kind")
    elif named := means & KIND_NAMES:
        found.append("invoice of another kind" if "invoice" in named else "another kind")
    return sorted(found)


def kind_group(kind: str) -> str:
    """Kinds that place their fields alike, so that a rare one learns from the rest."""
    return "trade" if kind in ("invoice", "credit_note", "receipt", "order", "quote", "delivery_note") else kind


def plain(text: str) -> str:
    return _NO_LETTER.sub("", fold(text))
