"""What is looked at of one document: its first page, and perhaps the head and foot of its second."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from model.fields.layout import PageCells, ReadCell
from model.fields.printed_dates import DateSpan, dates_in
from model.page.profile import Profile

# Cells kept from the top and from the bottom of the first page, of the second, and of a second that follows a cover.
_USUAL = (80, 15), (5, 4), (30, 6)
# The same, in full. Stored templates are known by these cells of the first page, so those must stay as they are.
_IN_FULL = (130, 30), (10, 8), (50, 10)
_PROSE_LINES = 6
# A first page with fewer cells is a cover. A busy one has its fields itself, so the second is not looked at.
_COVER_CELLS, _BUSY_CELLS = 15, 50
_SHORTEST_DATE = 6


class Dated(NamedTuple):
    page: int
    cell: ReadCell
    date: DateSpan


class Paper:
    def __init__(self, pages: Sequence[Profile], length: int, *, is_full: bool = False) -> None:
        """`pages` are the first one or more of the document's `length` content pages."""
        self.profile, self.length, self.is_full, self.pages = pages[0], length, is_full, pages
        (first, second, after_a_cover), prose = (_IN_FULL, None) if is_full else (_USUAL, _PROSE_LINES)
        self.first = PageCells(pages[0].cells, *first, prose)
        kept = after_a_cover if len(pages[0].cells) < _COVER_CELLS else second
        later = pages[1:2] if is_full or len(pages[0].cells) < _BUSY_CELLS else ()
        self.layouts = [self.first, *(PageCells(page.cells, *kept, prose) for page in later)]
        self.folded = "\n".join(layout.folded for layout in self.layouts)

    def cell_of(self, title: str) -> ReadCell | None:
        start = title[:20]
        return next((cell for cell in self.first.cells if cell.text.startswith(start)), None) if start else None

    @cached_property
    def in_full(self) -> "Paper":
        """With more cells and unlikelier candidates: a taught template may have its fields where no other does."""
        return Paper(self.pages, self.length, is_full=True)

    @cached_property
    def dates(self) -> list[Dated]:
        return [
            Dated(page, cell, date)
            for page, layout in enumerate(self.layouts)
            for cell in layout.cells
            if cell.has_digit and len(cell.text) >= _SHORTEST_DATE
            for date in dates_in(cell.text)
        ]

    @cached_property
    def words(self) -> set[str]:
        return set(chain.from_iterable([cell.words for layout in self.layouts for cell in layout.cells]))
