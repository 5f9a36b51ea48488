"""A page's running text: its lines in reading order, without running headers, footers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from model.page.numbering import page_numbers
from model.page.rows import Row, rows_of
from pdfio.page import Line, Page

_DIGITS, _NOT_WORD = re.compile(r"\d+"), re.compile(r"[\W_]+")
_NOTE_MARK = re.compile(r"\(?\d{1,3}(?![\d.,/]\d)|[*†‡¹²³⁴⁵⁶⁷⁸⁹]|\[\d")
_RULE = re.compile(r"[_=–—-]{5,}")
_TOP_MARGIN, _BOTTOM_MARGIN = 0.1, 0.9
_SAME_HEIGHT = 0.015
_SMALLER = 0.92
_END_ROWS = 40


class Printed(NamedTuple):
    """A row. `wording` has every figure as 0. It is `outside` if its own page shows it to be no running text."""

    text: str
    wording: str
    top: float
    outside: bool


@dataclass(frozen=True)
class PageText:
    """The rows at the top and bottom of each column."""

    columns: tuple[tuple[Printed, ...], ...]


def page_text(page: Page) -> PageText | None:
    """None for a blank page or a separator sheet."""
    if page.blank or page.separator:
        return None
    unruled = (line._replace(text=_RULE.sub("", line.text).strip()) for line in page.lines)
    # A line as high as this is a watermark, or set sideways in the margin.
    lines = [line for line in unruled if line.text and line.bottom - line.top < 0.1]
    right = _second_column(lines)
    columns = tuple(line for line in lines if line not in right), tuple(line for line in lines if line in right)
    return PageText(tuple(_printed(rows_of(column)) for column in columns if column))


def _printed(rows: list[Row]) -> tuple[Printed, ...]:
    outside, ends = {row.top for row in _outside(rows)}, rows[:_END_ROWS] + rows[_END_ROWS:][-_END_ROWS:]
    return tuple(
        Printed(row.text, _NOT_WORD.sub("", _DIGITS.sub("0", row.folded)), row.top, row.top in outside) for row in ends
    )


def _second_column(lines: Sequence[Line]) -> set[Line]:
    prose = [line for line in lines if line.right - line.left > 0.25 and len(line.text) > 25]
    left, right = [line for line in prose if line.right < 0.53], [line for line in prose if line.left > 0.47]
    if min(len(left), len(right)) < 3 or len(left) + len(right) < 0.7 * len(prose):
        return set()
    top, bottom = min(line.top for line in left + right), max(line.bottom for line in left + right)
    return {line for line in lines if line.left > 0.47 and top - 0.03 < line.top < bottom + 0.02}


def _outside(rows: Sequence[Row]) -> list[Row]:
    numbered = {number.top: number.labelled for number in reversed(page_numbers(rows))}
    numbers = [row for row in rows if row.top in numbered and (numbered[row.top] or len(row.text) < 12)]
    rows = [row for row in rows if row not in numbers or (len(row.words) < 2 and "\t" in row.text)]
    sizes = Counter[float]()
    for row in rows:
        sizes[round(row.size, 4)] += len(row.text)
    size = max(sizes, key=sizes.__getitem__, default=0)
    apart = [index for index, (above, below) in enumerate(pairwise(rows), 1) if below.top - above.bottom > 1.2 * size]
    # A line set apart in the margin is a header or footer, even if no other page repeats it.
    start = max((index for index in apart if index <= 3 and rows[index - 1].top < _TOP_MARGIN * 0.6), default=0)
    end = min((index for index in apart if rows[index].top > _BOTTOM_MARGIN), default=len(rows))
    return [*numbers, *rows[:start], *rows[_notes_start(rows[:end], size) :]]


def _notes_start(rows: Sequence[Row], size: float) -> int:
    """Footnotes are the smaller type that ends a page, from the first line that has a mark or stands apart."""
    small = len(rows)
    while small > 1 and rows[small - 1].size < _SMALLER * size and rows[small - 1].top > 0.5:
        small -= 1
    for index in range(small, len(rows)):
        row = rows[index]
        worded = len(row.words) >= len(_DIGITS.findall(row.text)) or not row.words
        if worded and (_NOTE_MARK.match(row.text) or (row.top > 0.8 and row.top - rows[index - 1].bottom > 1.5 * size)):
            return index
    return len(rows)


def running_text(page: PageText, neighbours: Sequence[PageText]) -> list[str]:
    """Less the rows at either end that a neighbour prints at the same height."""
    alike = defaultdict[str, list[Printed]](list)
    for row in (row for other in neighbours for column in other.columns for row in column):
        alike[row.wording].append(row)
    lines = []
    for column in page.columns:
        rows = [row for row in column if not row.outside]
        repeated = [any(_is_twin(row, other) for other in alike[row.wording]) for row in rows]
        end = len(rows) - _furniture(rows[::-1], repeated[::-1])
        lines += [row.text.replace("\t", " ") for row in rows[_furniture(rows, repeated) : end]]
    return lines


def _is_twin(row: Printed, other: Printed) -> bool:
    """Figures may differ only in the margins: elsewhere such rows are a table's."""
    if abs(row.top - other.top) > _SAME_HEIGHT:
        return False
    changes = sum(a != b for a, b in zip(_DIGITS.findall(row.text), _DIGITS.findall(other.text), strict=False))
    return changes == 0 or (changes == 1 and not _TOP_MARGIN < row.top < _BOTTOM_MARGIN)


def _furniture(rows: Sequence[Printed], repeated: Sequence[bool]) -> int:
    """How many rows, counted inwards from an edge, are a running header or footer. One of them may change."""
    count = 0
    for index, twin in enumerate(repeated):
        if index > count + 1 or (index > count and twin and len(rows[index].text) < 12):
            break
        count = index + 1 if twin else count
    return count
