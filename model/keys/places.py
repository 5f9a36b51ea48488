"""Where two pages of one template say different things."""

import re
from typing import NamedTuple

import numpy as np

from model.keys.matching import Match, match
from model.page.lexicon import fold, phrases_in, words
from model.page.profile import Profile

# Shares of the page.
_SLACK, _SCAN_SLACK = 0.006, 0.014
_SAME_ROW = 0.004
_HEADING_END = 0.3
_MOST_CELLS = 150
_FEWEST_OF_A_COPY, _COPY_SHARE = 30, 0.9
_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.,/-])")


class Places(NamedTuple):
    """Counts of cells that stand in the same place on both pages. Page numbers are left out, and a cell in
    a row with an amount counts as an amount."""

    heading_same: int
    heading_numbers_differ: int
    heading_words_differ: int
    body_same: int
    body_numbers_differ: int
    body_words_differ: int
    amounts_differ: int

    @property
    def differing(self) -> int:
        return sum(self) - self.heading_same - self.body_same

    @property
    def is_copy(self) -> bool:
        return self.body_same > _FEWEST_OF_A_COPY and self.heading_same + self.body_same > _COPY_SHARE * sum(self)


def compare_places(left: Profile, right: Profile) -> Places:
    counts = [0] * len(Places._fields)
    before, after = ([cell for cell in page.cells[:_MOST_CELLS] if cell.text] for page in (left, right))
    if not before or not after:
        return Places(*counts)
    scanned = left.scanned or right.scanned
    slack = _SCAN_SLACK if scanned else _SLACK
    a, b = (np.array([cell[1:4] for cell in cells], np.float32).T for cells in (before, after))
    lefts, tops, rights = (np.abs(one[:, None] - other) for one, other in zip(a, b, strict=True))
    distance = np.maximum(tops, np.minimum(lefts, rights) / 1.5)
    nearest, texts = distance.argmin(axis=0), {cell.text for cell in before}
    rows_of_amounts = {cell.top for cell in after if _AMOUNT.search(cell.text)}
    numbered = [found.top for found in right.page_numbers]
    for index in np.flatnonzero(distance.min(axis=0) < slack).tolist():
        cell, was = after[index], before[nearest[index]].text
        zone = 0 if cell.top < _HEADING_END else Places._fields.index("body_same")
        if cell.text in texts or (scanned and match(was, cell.text, scanned) is Match.SAME):
            counts[zone] += 1
        elif any(abs(top - cell.top) < _SAME_ROW for top in rows_of_amounts):
            counts[-1] += 1
        elif not _DIGIT.search(cell.text):
            counts[zone + 2] += 1
        elif not any(abs(top - cell.top) < _SLACK for top in numbered):
            counts[zone + 1] += 1
    return Places(*counts)


def names_another_kind(left: Profile, right: Profile) -> bool:
    """Whether both titles name a kind of bill, and not the same, as an order and its delivery note do."""
    kinds = [phrases_in(words(fold(page.title or "")), "bill") for page in (left, right)]
    return all(kinds) and kinds[0].isdisjoint(kinds[1])
