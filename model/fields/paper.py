"""What is looked at of one document: its first page, and the head and foot of its second."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from model.fields.layout import Cell, Layout
from model.fields.printed_dates import PrintedDate, dates_in
from model.page.profile import Profile

# Cells kept from the top and from the bottom of each page. A first page with fewer than `_COVER_CELLS` is a cover.
_FIRST_PAGE, _SECOND_PAGE, _AFTER_A_COVER = (130, 30), (10, 8), (50, 10)
_COVER_CELLS = 15
_SHORTEST_DATE = 6


class Dated(NamedTuple):
    page: int
    cell: Cell
    date: PrintedDate


class Paper:
    def __init__(self, pages: Sequence[Profile], length: int) -> None:
        """`pages` are the first one or more of the document's `length` content pages."""
        self.profile, self.length = pages[0], length
        self.first = Layout(pages[0].cells, *_FIRST_PAGE)
        kept = _AFTER_A_COVER if len(self.first.cells) < _COVER_CELLS else _SECOND_PAGE
        self.layouts = [self.first, *(Layout(page.cells, *kept) for page in pages[1:2])]
        self.folded = "\n".join(layout.folded for layout in self.layouts)

    @cached_property
    def dates(self) -> list[Dated]:
        return [
            Dated(page, cell, date)
            for page, layout in enumerate(self.layouts)
            for cell in layout.cells
            if cell.has_digit and len(cell.text) >= _SHORTEST_DATE
            for date in dates_in(cell.text, cell.words)
        ]

    @cached_property
    def words(self) -> set[str]:
        return {word for layout in self.layouts for cell in layout.cells for word in cell.words}
