"""A page's phrases, with what each means and what stands next to it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from model.fields.meanings import Meanings, read
from pdfio.page import Line

_SPACED_OUT = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}[^\W\d](?!\S)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ue000-\uf8ff\ufeff\ufffd]")
_DASHES = re.compile("[\u2010-\u2012\u2212\xad]")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"20\d\d")
# In characters.
_LONG_LINE, _LONGEST_CELL = 60, 260
_FOOT_LINES = 5
# As shares of the page.
_WIDEST_SPACE, _WIDEST_JUSTIFIED, _SAME_PLACE = 0.011, 0.04, 0.004
# How many cells away in reading order a neighbour is looked for.
_REACH = 24
RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\ufb50-\ufefc]")


@dataclass(slots=True, eq=False)
class ReadCell:
    """`size` is the height of its type against the usual on its page."""

    text: str
    folded: str
    words: list[str]
    means: Meanings
    has_digit: bool
    index: int
    left: float
    top: float
    right: float
    bottom: float
    size: float
    typeface: str

    @property
    def bold(self) -> bool:
        return "Bold" in self.typeface or "Black" in self.typeface

    def across(self, offset: int) -> float:
        """About where on the page this character of the text stands."""
        return self.left + (self.right - self.left) * offset / len(self.text)


class PageCells:
    """Of a crowded page, only the first `head` cells and the last `foot` are kept. Of running text, only the
    first `prose` lines are, and those with a year."""

    def __init__(self, lines: Sequence[Line], head: int, foot: int, prose: int | None) -> None:
        kept = [line for line in lines if line.text]
        heights = sorted([line.bottom - line.top for line in kept[:: 1 + len(kept) // 100]])
        usual = max(heights[len(heights) // 2], 0.004) if kept else 1
        del kept[head:-foot]
        long = [index for index, line in enumerate(kept[:-_FOOT_LINES]) if len(line.text) > _LONG_LINE]
        if prose and (skipped := {index for index in long[prose:] if not _YEAR.search(kept[index].text)}):
            kept = [line for index, line in enumerate(kept) if index not in skipped]
        self.cells: list[ReadCell] = []
        cells = self.cells
        for raw, left, top, right, bottom, typeface, _ in _rejoined(kept):
            text, folded, words, means, has_digit = _said(raw)
            if text:
                size = (bottom - top) / usual
                cells.append(
                    ReadCell(
                        text, folded, words, means, has_digit, len(cells), left, top, right, bottom, size, typeface
                    )
                )
        self.folded = "\n".join([cell.folded for cell in cells])
        self._above: dict[ReadCell, ReadCell | None] = {}
        self._below: dict[ReadCell, ReadCell | None] = {}

    def left_of(self, cell: ReadCell) -> ReadCell | None:
        other = self.cells[cell.index - 1]
        return other if cell.index and other.left < cell.left and _level(other, cell) else None

    def right_of(self, cell: ReadCell) -> ReadCell | None:
        other = self.cells[cell.index + 1] if cell is not self.cells[-1] else cell
        return other if other.left > cell.left and _level(other, cell) else None

    def above(self, cell: ReadCell, lines: float = 2.2, span: tuple[float, float] | None = None) -> ReadCell | None:
        """The nearest cell over this one, or over that `span` of it, within so many of its heights."""
        if span or cell not in self._above:
            earlier = self.cells[max(cell.index - _REACH, 0) : cell.index][::-1]
            other = _nearest(earlier, cell, *span or (cell.left, cell.right))
            if not span:
                self._above[cell] = other
        else:
            other = self._above[cell]
        return other if other and cell.top - other.bottom < lines * min(cell.bottom - cell.top, 0.02) else None

    def below(self, cell: ReadCell, lines: float = 2.2, span: tuple[float, float] | None = None) -> ReadCell | None:
        if span or cell not in self._below:
            other = _nearest(self.cells[cell.index + 1 : cell.index + _REACH], cell, *span or (cell.left, cell.right))
            if not span:
                self._below[cell] = other
        else:
            other = self._below[cell]
        return other if other and other.top - cell.bottom < lines * min(cell.bottom - cell.top, 0.02) else None


def _nearest(others: Sequence[ReadCell], cell: ReadCell, left: float, right: float) -> ReadCell | None:
    for other in others:
        if other.left < right and other.right > left and not _level(other, cell):
            return other
    return None


def _rejoined(lines: Sequence[Line]) -> list[Line]:
    """Some files give each word or colon a cell of its own, and some make bold type by printing twice."""
    joined = list(lines[:1])
    for place, line in enumerate(lines[1:], 1):
        last = joined[-1]
        if not -_SAME_PLACE <= line.bottom - last.bottom <= _SAME_PLACE:
            joined.append(line)
        elif (gap := line.left - last.right) < -_SAME_PLACE:
            if line.text != last.text or line.left - last.left > _SAME_PLACE:
                joined.append(line)
        elif not line.text.isascii() and RIGHT_TO_LEFT.search(line.text + last.text[:1]):
            # Right-to-left lines come in single words whatever the size of their type.
            if gap <= line.bottom - line.top:
                joined[-1] = last._replace(text=f"{line.text} {last.text}", right=line.right)
            else:
                joined.append(line)
        elif gap <= _WIDEST_SPACE or line.text == ":" or (gap < _WIDEST_JUSTIFIED and _is_justified(lines, place)):
            joined[-1] = last._replace(text=f"{last.text} {line.text}", right=line.right)
        else:
            joined.append(line)
    return joined


def _is_justified(lines: Sequence[Line], place: int) -> bool:
    """Whether the gap before this word is as wide as the next or the last, which the columns of a table hardly are."""
    before, word = lines[place - 1], lines[place]
    if not word.text.strip(",.").isalpha() or not before.text[-1].isalpha():
        return False
    pairs = (lines[max(place - 2, 0) : place], lines[place : place + 2])
    return any(
        abs(pair[1].left - pair[0].right - word.left + before.right) < _SAME_PLACE / 3 for pair in pairs if pair[1:]
    )


def _level(one: ReadCell, other: ReadCell) -> bool:
    if one.bottom <= other.top or other.bottom <= one.top:
        return False
    if one.top == other.top:
        return True
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.4 * min(one.bottom - one.top, other.bottom - other.top)


@lru_cache(maxsize=1 << 12)
def _said(text: str) -> tuple[str, str, list[str], Meanings, bool]:
    """The start of a `ReadCell`. The documents of a bundle share much of their text."""
    text = text[:_LONGEST_CELL]
    if not text.isascii():
        text = _DASHES.sub("-", unicodedata.normalize("NFKC", text))
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    if text.count(" ") * 3 > len(text):
        text = _SPACED_OUT.sub(lambda letters: letters[0].replace(" ", ""), text)
    text = " ".join(text.split()) if "  " in text else text.strip()
    return text, *read(text), _DIGIT.search(text) is not None
