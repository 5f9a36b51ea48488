"""The title, dates and reference number that a page states."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from model.page.lexicon import MONTHS, any_of, fold, phrases
from model.page.rows import Row

_NUMERIC_DATE = re.compile(r"(?<![\d.])(\d{1,4})\s?([./年-])\s?(\d{1,2})\s?[./月-]\s?(\d{4}|\d{1,2})(?!\d|[.,/-]\d)")
_DAY_FIRST = re.compile(
    r"(?<!\d)(\d{1,2})(?:st|nd|rd|th|er|\.)?[ -]?(?:de |of )?([a-z]{3,})[.,]?[ -]?(?:de )?(\d{4})\b"
)
_MONTH_FIRST = re.compile(r"\b([a-z]{3,})\.? ?(\d{1,2})(?:st|nd|rd|th)?[,. ] ?(\d{4})\b")
_REFERENCE = re.compile(
    rf"(?<![a-z]){any_of(phrases('reference'))}[\s.-]*(?:(?:de )?{any_of(phrases('number'))})?[\s.:#°]*"
    r"((?:[a-z]{1,6}[-/_ ]?){0,2}?\d[a-z\d/_.-]*[a-z\d])(?![,\d])"
)
_LONGEST_TITLE = 100


class PrintedDate(NamedTuple):
    """Day and month may be swapped, as in 01/02/2024: `key` is the same either way."""

    year: int
    month: int
    day: int

    @property
    def key(self) -> str:
        return f"{self.year % 100} {min(self.month, self.day)} {max(self.month, self.day)}"


def dates_in(row: Row) -> list[PrintedDate]:
    found = []
    for first, mark, second, third in _NUMERIC_DATE.findall(row.folded):
        if len(first) == 4:
            found.append(PrintedDate(int(first), int(second), int(third)))
        elif len(third) > 1 and mark != "年":
            year, day, month = int(third), int(first), int(second)
            year += 0 if year > 99 else 2000 if year < 50 else 1900
            found.append(PrintedDate(year, *((day, month) if month > 12 else (month, day))))
    if not MONTHS.keys().isdisjoint(row.words):
        spelled = [(year, month, day) for day, month, year in _DAY_FIRST.findall(row.folded)]
        spelled += [(year, month, day) for month, day, year in _MONTH_FIRST.findall(row.folded)]
        found += [PrintedDate(int(y), MONTHS[month], int(d)) for y, month, d in spelled if month in MONTHS]
    return [date for date in found if 1900 <= date.year < 2100 and 0 < date.month < 13 and 0 < date.day < 32]


def stated_reference(rows: Sequence[Row]) -> str | None:
    """The first number labelled as a reference, preferring an invoice's own to an order's that it quotes."""
    labelled = [row for row in rows if "reference" in row.marks and row.has_digit]
    for row in sorted(labelled, key=lambda row: "bill" not in row.marks):
        for match in _REFERENCE.finditer(row.folded):
            value = match[1]
            if len(value) >= 3 and not _NUMERIC_DATE.fullmatch(value) and " " not in value:
                return next(
                    (word for word in re.findall(r"\w[\w/.-]*\w", row.text) if fold(word) == value), value.upper()
                )
    return None


def title_row(rows: Sequence[Row]) -> Row | None:
    """The largest short row in the upper part of the page, preferring one that names a kind of document."""

    def prominence(row: Row) -> float:
        return row.size * (1.6 if "bill" in row.marks or "title" in row.marks else 1) * (1 - row.top / 4)

    short = (row for row in rows if row.top < 0.6 and len(row.text) <= _LONGEST_TITLE)
    return max((row for row in short if sum(map(len, row.words)) > 3), key=prominence, default=None)
