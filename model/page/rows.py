"""A page's lines as rows in reading order, so that a text layer and OCR look alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from model.page.lexicon import fold, marks_in, words
from pdfio.page import Line

_DIGIT = re.compile(r"\d")
_LEFT = attrgetter("left")


@dataclass(slots=True)
class Row:
    """Everything at one height of the page. `size` is the height of its longest line."""

    text: str
    folded: str
    words: list[str]
    marks: dict[str, bool]
    has_digit: bool
    left: float
    top: float
    right: float
    bottom: float
    size: float
    typeface: str
    cells: Sequence[Line] = ()


def rows_of(lines: tuple[Line, ...]) -> list[Row]:
    groups: list[list[Line]] = []
    floor = -math.inf
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        middle = (line.top + line.bottom) / 2
        if middle < floor:
            groups[-1].append(line)
        else:
            groups.append([line])
            floor = middle + min(line.bottom - line.top, 0.02) * 0.45
    return [_row(group) for group in groups]


def _row(lines: list[Line]) -> Row:
    text, left, top, right, bottom, typeface, _ = lines[0]
    if len(lines) > 1:
        lines.sort(key=_LEFT)
        _, _, top, _, bottom, typeface, _ = max(lines, key=lambda line: line.right - line.left)
        # A tab keeps the cells of a row apart.
        text = "\t".join(line.text for line in lines if line.text)
        left, right = lines[0].left, max(line.right for line in lines)
    folded = fold(text)
    row_words = words(folded)
    has_digit = _DIGIT.search(folded) is not None
    cells = [cell for line in lines for cell in line.in_cells()]
    cells.sort(key=_LEFT)
    marks = marks_in(row_words)
    return Row(text, folded, row_words, marks, has_digit, left, top, right, bottom, bottom - top, typeface, cells)
