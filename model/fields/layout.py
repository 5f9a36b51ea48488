"""A page's cells, with what each means and what stands next to it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from model.fields.meanings import Meanings, meanings, words_of
from model.page.lexicon import fold
from pdfio.page import Line

_SPACED_OUT = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}[^\W\d](?!\S)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ue000-\uf8ff\ufeff\ufffd]")
_DASHES = re.compile("[\u2010-\u2012\u2212\xad]")
_DIGIT = re.compile(r"\d")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\ufb50-\ufefc]")
_LONGEST_CELL = 260
# As shares of the page.
_WIDEST_SPACE, _SAME_PLACE = 0.011, 0.004
# How many cells away in reading order a neighbour is looked for.
_REACH = 24


@dataclass(slots=True)
class Cell:
    """`size` is the height of its type against the usual on its page."""

    index: int
    text: str
    folded: str
    words: list[str]
    means: Meanings
    has_digit: bool
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool

    def across(self, offset: int) -> float:
        """About where on the page this character of the text stands."""
        return self.left + (self.right - self.left) * offset / len(self.text)


class Layout:
    """Of a crowded page, only the first `head` cells and the last `foot` are kept."""

    def __init__(self, lines: Sequence[Line], head: int, foot: int) -> None:
        read = [line for line in lines if line.text]
        usual = max(median(line.bottom - line.top for line in read), 0.004) if read else 1
        self.cells: list[Cell] = []
        self._above: dict[int, Cell | None] = {}
        self._below: dict[int, Cell | None] = {}
        kept = read if len(read) <= head + foot else read[:head] + read[len(read) - foot :]
        for text, left, top, right, bottom, typeface, _ in _rejoined(kept):
            if text := _tidy(text[:_LONGEST_CELL]):
                words = words_of(folded := fold(text))
                said = text, folded, words, meanings(folded, words), _DIGIT.search(text) is not None
                looks = (bottom - top) / usual, "Bold" in typeface or "Black" in typeface
                self.cells.append(Cell(len(self.cells), *said, left, top, right, bottom, *looks))
        self.text = "\n".join(cell.text for cell in self.cells)
        self.folded = "\n".join(cell.folded for cell in self.cells)

    def left_of(self, cell: Cell) -> Cell | None:
        other = self.cells[cell.index - 1] if cell.index else None
        return other if other and other.left < cell.left and _level(other, cell) else None

    def right_of(self, cell: Cell) -> Cell | None:
        other = self.cells[cell.index + 1] if cell.index + 1 < len(self.cells) else None
        return other if other and other.left > cell.left and _level(other, cell) else None

    def above(self, cell: Cell, lines: float = 2.2, span: tuple[float, float] | None = None) -> Cell | None:
        """The nearest cell over this one, or over that `span` of it, within so many of its heights."""
        limit, (left, right) = cell.top - lines * min(cell.bottom - cell.top, 0.02), span or (cell.left, cell.right)
        for other in reversed(self.cells[max(cell.index - _REACH, 0) : cell.index]):
            if other.left < right and other.right > left and not _level(other, cell):
                return other if other.bottom > limit else None
        return None

    def below(self, cell: Cell, lines: float = 2.2) -> Cell | None:
        limit = cell.bottom + lines * min(cell.bottom - cell.top, 0.02)
        for other in self.cells[cell.index + 1 : cell.index + _REACH]:
            if other.left < cell.right and other.right > cell.left and not _level(other, cell):
                return other if other.top < limit else None
        return None

    def column(self, cell: Cell, count: int, *, upwards: bool) -> Iterator[Cell]:
        """The next cells of the block that this one is in."""
        known, find = (self._above, self.above) if upwards else (self._below, self.below)
        for _ in range(count):
            if cell.index not in known:
                known[cell.index] = find(cell)
            if (following := known[cell.index]) is None:
                return
            yield (cell := following)


def _rejoined(lines: Sequence[Line]) -> list[Line]:
    """Some files give each word a cell of its own, and some make bold type by printing twice."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        if last is line or abs(line.bottom - last.bottom) > _SAME_PLACE or line.left - last.right > _widest_space(line):
            joined.append(line)
        elif line.left < last.right - _SAME_PLACE:
            if line.text != last.text or line.left - last.left > _SAME_PLACE:
                joined.append(line)
        else:
            texts = (
                (line.text, last.text) if _RIGHT_TO_LEFT.search(line.text + last.text[:1]) else (last.text, line.text)
            )
            joined[-1] = last._replace(text=" ".join(texts), right=line.right)
    return joined


def _widest_space(line: Line) -> float:
    """Right-to-left lines come in single words whatever the size of their type."""
    return _WIDEST_SPACE if line.text.isascii() or not _RIGHT_TO_LEFT.search(line.text) else line.bottom - line.top


def _level(one: Cell, other: Cell) -> bool:
    if one.bottom <= other.top or other.bottom <= one.top:
        return False
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.4 * min(one.bottom - one.top, other.bottom - other.top)


def _tidy(text: str) -> str:
    if not text.isascii():
        text = _DASHES.sub("-", unicodedata.normalize("NFKC", text))
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if text.count(" ") * 3 > len(text):
        text = _SPACED_OUT.sub(lambda letters: letters[0].replace(" ", ""), text)
    return " ".join(text.split())
