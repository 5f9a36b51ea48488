"""Dates in text, in any usual spelling."""

import datetime
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from model.fields.meanings import read
from model.page.lexicon import fold

MONTHS = {
    word: int(number)
    for number, words in tomllib.loads(files("model.fields").joinpath("months.toml").read_text("utf-8")).items()
    for word in words.split()
}
_NUMERIC = re.compile(
    r"(?<![\d./-])(\d{1,4}) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?(?!\d))(?!\d(?!\d?:)|[.,/]\d|-\d{1,4}(?![\d./:]))"
)
# The other patterns are slow, so they are tried only on text that has one of these.
_MARKED_DIGITS = re.compile(r"[./-] ?\d\d? ?[./-] ?\d")
_UNSPACED_MONTH = re.compile("[月월]|háng|HÁNG")
_EASTERN = re.compile(r"(令和|平成|民國|民国)? ?(\d{1,4}|元) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?!\d)")
_VIETNAMESE = re.compile(r"(\d\d?) tháng (\d\d?),? năm (\d{4})", re.IGNORECASE)
_NAME = r"([^\W\d_]{3,12})"
_ORDINAL = r"(?i:st|nd|rd|th|er|[o°]|\.)?"
_DAY_FIRST = re.compile(
    rf"(?<![\d,.])(\d\d?){_ORDINAL}[\"»”,]?[ /-]{{0,3}}(?i:de |of |day of |días del mes de |d['’])?"
    rf"{_NAME}\.?,?[ /-]{{0,3}}(?i:del? |سنة )?"
    r"(\d{4}|['’]?\d\d(?![:,./]\d))(?!\d)"
)
_MONTH_FIRST = re.compile(
    rf"(?<![^\W\d_]){_NAME}\.?[ /-]?(\d\d?) ?{_ORDINAL}(?:, ?| |/|-|(?<=\.))(?:del? )?(\d{{4}})(?!\d)"
)
_YEAR_FIRST = re.compile(rf"(?<!\d)(\d{{4}})(?:\. (?:gada )?| m\. |[ /-]){_NAME}\.?[ /-](\d\d?)(?![\d,])")
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}
_BUDDHIST_ERA = 543
# A year of two digits below this is in this century.
_CENTURY_PIVOT = 50


class DateSpan(NamedTuple):
    """`day_first` and `month_first` are its two readings in ISO 8601: the same where it is spelt out or starts with its
    year, and None where a reading is no date. `form` is the mark between its numbers, or how else it is written."""

    start: int
    end: int
    form: str
    day_first: str | None
    month_first: str | None

    @property
    def is_ambiguous(self) -> bool:
        return None not in (self.day_first, self.month_first) and self.day_first != self.month_first


@lru_cache(maxsize=1 << 11)
def dates_in(text: str) -> list[DateSpan]:
    found = list(_numeric(text)) if _MARKED_DIGITS.search(text) else []
    if not text.isascii() and _UNSPACED_MONTH.search(text):
        for match in _EASTERN.finditer(text):
            era, year, month, day = match.groups()
            year = str(_ERAS[era] + int(year.replace("元", "1"))) if era else year.replace("元", "")
            found.append(_certain(match, "eastern", year, int(month), day))
        found += [
            _certain(match, "day name", match[3], int(match[2]), match[1]) for match in _VIETNAMESE.finditer(text)
        ]
    if not MONTHS.keys().isdisjoint(read(text).words):
        spellings = (
            ("name day", _MONTH_FIRST, (3, 1, 2)),
            ("day name", _DAY_FIRST, (3, 2, 1)),
            ("year name", _YEAR_FIRST, (1, 2, 3)),
        )
        for form, pattern, groups in spellings:
            for match in pattern.finditer(text):
                year, name, day = match.group(*groups)
                free = all(match.start() >= other.end or match.end() <= other.start for other in found)
                if free and (number := MONTHS.get(fold(name))):
                    found.append(_certain(match, form, year.lstrip("'’"), number, day))
    return sorted(date for date in found if date.day_first or date.month_first) if found else found


def _numeric(text: str) -> Iterator[DateSpan]:
    for match in _NUMERIC.finditer(text):
        first, mark, second, third = match.groups()
        if len(first) == 4 and len(third) <= 2:
            yield _certain(match, "year first", first, int(second), third)
        elif len(first) <= 2 and len(third) > 1:
            readings = _iso(third, int(second), first), _iso(third, int(first), second)
            yield DateSpan(*match.span(), mark if len(third) == 4 else f"{mark} short", *readings)


def _certain(match: re.Match[str], form: str, year: str, month: int, day: str) -> DateSpan:
    date = _iso(year, month, day)
    return DateSpan(*match.span(), form, date, date)


def _iso(year: str, month: int, day: str) -> str | None:
    number = int(year or 0)
    if len(year) == 2:
        number += 2000 if number < _CENTURY_PIVOT else 1900
    elif 2500 < number < 2640:
        number -= _BUDDHIST_ERA
    try:
        return datetime.date(number, month, int(day)).isoformat() if 1850 <= number < 2100 else None
    except ValueError:
        return None
