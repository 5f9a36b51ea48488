"""Choose what to read on a scan: OCR costs by the character, and few of them tell where a document starts."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Flag, auto
from itertools import groupby, pairwise
from statistics import median

import numpy as np

from pdfio.scan.segments import Segment

# Lengths are in ems, about two characters each.
_BUDGET, _NUMBERS_BUDGET = 180.0, 130.0
# How many times as much is read of a page that is looked at closely.
_CLOSELY = 4
_LONGEST_BARE_VALUE, _LONGEST_LABELLED_VALUE = 10.0, 24.0
START_LENGTH, END_LENGTH = 13.0, 10.0
_COST_OF_A_CALL = 0.9
_NUMBERING_LENGTH = 10.0
_SHORTEST_WORD = 1.8
# Shares of the page's height.
_HEAD_END, _FOOT_START = 0.13, 0.87
# Against the page's usual type size.
_SMALL_PRINT = 0.8
_TITLE_SIZE = 1.2


class LineEnd(Flag):
    START = auto()
    END = auto()
    MIDDLE = auto()
    WHOLE = START | END | MIDDLE


# A reason to read a part of a segment, with its rank: the lower, the sooner.
Wish = tuple[float, Segment, LineEnd]


def is_read_whole(segment: Segment, part: LineEnd) -> bool:
    return LineEnd.MIDDLE in part or segment.length <= _allowance(part) + 3


def choose_excerpts(
    segments: Sequence[Segment], width: int, height: int, closely: bool = False
) -> dict[Segment, LineEnd]:
    """The parts that fit the budget, most telling first: how the page opens and ends, and then its labelled numbers."""
    chosen, scale = dict[Segment, LineEnd](), _CLOSELY if closely else 1
    _spend(_BUDGET * scale**0.5, _wishes(segments, width, height), chosen)
    _spend(_NUMBERS_BUDGET * scale, _number_wishes(segments, height, closely), chosen)
    return chosen


def _spend(budget: float, wishes: Iterable[Wish], chosen: dict[Segment, LineEnd]) -> None:
    for _, segment, part in sorted(wishes, key=lambda wish: wish[0]):
        before = chosen.get(segment, LineEnd(0))
        if (extra := _cost(segment, before | part) - _cost(segment, before)) <= budget:
            chosen[segment], budget = before | part, budget - extra
        if budget < 4:
            break


def _number_wishes(segments: Sequence[Segment], height: int, closely: bool) -> Iterator[Wish]:
    """What may be a number, with the label beside or above it. The rows of tables and running text come last."""
    rows = {row: list(members) for row, members in groupby(segments, key=lambda segment: segment.row)}
    rows_of_table = 0
    for row, members in rows.items():
        numbers = [index for index, segment in enumerate(members) if segment.figures]
        rows_of_table = rows_of_table + 1 if len(numbers) > 1 and len(members) > 2 else max(rows_of_table - 1, 0) // 2
        for index in numbers:
            segment = members[index]
            y = segment.baseline / height
            rank = min(4 * y, 1.2 + 8 * (1 - y)) + 0.35 * min(max(rows_of_table - 2, 0), 8)
            in_margin = not _HEAD_END < y < _FOOT_START
            rank += (0.6 if in_margin else 1.5) * (segment.length > _LONGEST_LABELLED_VALUE)
            yield rank, segment, LineEnd.WHOLE if closely or in_margin else LineEnd.START | LineEnd.END
            if segment.length > _LONGEST_BARE_VALUE:
                continue
            beside = members[index - 1] if index else None
            if beside:
                yield rank + 0.3 * beside.figures, beside, LineEnd.END
            for above in (*rows.get(row - 1, ()), *rows.get(row - 2, ())):
                close = segment.top - above.bottom < 1.2 * segment.size
                if close and above.left < segment.right and above.right > segment.left:
                    yield rank + 0.8 * bool(beside and not beside.figures), above, LineEnd.START


def _allowance(part: LineEnd) -> float:
    return START_LENGTH * (LineEnd.START in part) + END_LENGTH * (LineEnd.END in part)


def _cost(segment: Segment, part: LineEnd) -> float:
    if not part:
        return 0.0
    return _COST_OF_A_CALL + (segment.length if is_read_whole(segment, part) else _allowance(part))


def _wishes(segments: Sequence[Segment], width: int, height: int) -> Iterator[Wish]:
    """The page's number, and how it opens and ends."""
    # Specks, logos and bullets must not count as the first or last rows.
    words = [segment for segment in segments if segment.length >= _SHORTEST_WORD and segment.marks >= 2] or segments
    rows = {segment.row: segment for segment in words}
    crowd = Counter(segment.row for segment in segments)
    rightmost = {segment.row: segment for segment in segments}
    body_end = _last_body_row(list(rows.values()), height)
    typical = median(segment.size for segment in words)
    order = list(rows)
    above = {row: bisect_left(order, row) for row in crowd}
    for segment, neighbours in zip(segments, _neighbours(segments), strict=True):
        y, short = segment.baseline / height, segment.length <= _NUMBERING_LENGTH
        from_top = above[segment.row]
        from_bottom = len(rows) - from_top - (segment.row in rows)
        from_edge = min(from_top, from_bottom)
        closes_row = rightmost[segment.row] is segment
        clutter = 0.0 if closes_row else min(0.5 * max(crowd[segment.row] - 3, 0), 3)
        # A lone figure in a column is no page number.
        late = clutter + 0.8 * neighbours * (segment.length < 1.5)
        small_print = segment.size < _SMALL_PRINT * typical
        in_margin = y < _HEAD_END or y > _FOOT_START
        # Page numbering is short and seldom inside a block of lines.
        if short and (in_margin or from_edge < 1):
            yield 0.25 * from_edge + 0.5 * neighbours + late, segment, LineEnd.START
        if not short and in_margin:
            yield 0.8 + 1.5 * from_edge + late + 1.5 * (not closes_row), segment, LineEnd.END
        if short and y < 0.5 and segment.left > 0.5 * width:
            yield 1.1 + 4 * y + 0.25 * min(crowd[segment.row] - 1, 6) + late, segment, LineEnd.START
        yield 1 + 0.45 * from_top + late + small_print, segment, LineEnd.START
        yield 2 + 1.5 * from_bottom + late, segment, LineEnd.START
        if segment.row <= body_end:
            rows_to_end = above[body_end] - from_top
            if closes_row and not rows_to_end:
                yield 1.5, segment, LineEnd.END
            yield 2 + 0.45 * rows_to_end + 1.5 * (segment.length > START_LENGTH) + late, segment, LineEnd.START
        if is_read_whole(segment, LineEnd.START):
            # A date, a subject, a salutation or a closing stands alone; an address is a block.
            alone = not neighbours and crowd[segment.row] <= 2
            yield (1.4 + 1.5 * y if alone else 2.6 + 3 * y) + late + small_print, segment, LineEnd.START
    titles = [segment for segment in words if segment.marks >= 3 and segment.size > _TITLE_SIZE * typical]
    for rank, segment in enumerate(sorted(titles, key=lambda segment: -segment.size)[:3]):
        yield 1.1 + rank, segment, LineEnd.START


def _neighbours(segments: Sequence[Segment]) -> list[int]:
    """For each segment, whether another lies right above it, plus whether one lies right below it."""
    left, top, right, bottom = np.array(segments, np.int16)[:, :4, None].transpose(1, 0, 2)
    gap = top.T - bottom
    follows = (left < right.T) & (right > left.T) & (gap > -3) & (gap < 0.8 * (bottom - top))
    return list(follows.any(axis=0).astype(int) + follows.any(axis=1))


def _last_body_row(rows: Sequence[Segment], height: int) -> int:
    """The row above the widest gap that leads into the foot of the page, or else the last row."""
    gaps = [
        (following.top - row.bottom, row.row)
        for row, following in pairwise(rows)
        if following.top > 0.84 * height and following.top - row.bottom > 1.3 * row.size
    ]
    return max(gaps)[1] if gaps else rows[-1].row
