"""Printed page numbers, and the numbers of sections and list items."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.page.lexicon import any_of, phrases
from model.page.rows import Row

_OF = rf"\s*(?:{any_of(phrases('of'))}|[/|(])\s*"
_END = r"(?![\d/%]|[.,:-]\d)"
_LABELLED = re.compile(
    rf"(?<![a-z])({any_of(phrases('page'))})[\s.:#-]*(?:(?:no|nr|n)[\s.:°]*)?(\d{{1,4}})(?:{_OF}(\d{{1,4}}))?{_END}"
)
_OUT_OF = re.compile(rf"(?<![\w/.,+-])(\d{{1,3}}){_OF}(\d{{1,3}}){_END}")
_POINTS_TO_A_PAGE = re.compile(rf"(?<![a-z]){any_of(phrases('pointing'))} $")
_STREET = re.compile(rf"{any_of(phrases('street'))}(?![a-z])")
_POSTCODE_FOLLOWS = re.compile(r"[a-z]?\s*[,·|-]?\s*(?:[a-z]{1,2}-)?\d{2,5}[ -]?\d{2,3} [a-z]")
_STREET_REACH = 28
_ALONE = re.compile(r"[\W_]*(?:[a-z]-)?(\d{1,4}|[ivx]{1,5})[\W_]*(?:页|頁|ヘ\u309aーシ\u3099|page|p a g e)?")
_AT_AN_END = re.compile(r"^[-(\[]?\s?(\d{1,3})\s?[-)\]]?\s|\s[-(\[]\s?(\d{1,3})\s?[-)\]](?=\s)|\s(\d{1,3})$")
_ITEM = re.compile(
    rf"(?:({any_of(phrases('part') | {'§', '第'})})\.?\s*)?(\(?)(\d{{1,3}}|[ivx]{{1,5}}(?=[.)\s])|[a-z](?=[.)]))"
    r"(\.\d{1,2}(?!\d))?([.):]?)(?:\s|$|(?<=[.)])(?=[a-z]{2}))"
)
_ROMAN = {
    tens + units: 10 * ten + unit
    for ten, tens in enumerate(["", "x", "xx"])
    for unit, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
}
_EDGE_ROWS = 3
# A larger number on its own is a year or a postcode.
_LARGEST = 1499


class PageNumber(NamedTuple):
    """`total` is 0 where none is printed. A number is `labelled` by a word for page or by a total."""

    number: int
    total: int
    labelled: bool
    top: float

    def follows(self, before: "PageNumber") -> bool:
        return self.number == before.number + 1 and self.total == before.total


def page_numbers(rows: Sequence[Row]) -> tuple[PageNumber, ...]:
    """Everything that may be this page's number, the likeliest first. A faxed or stamped page has several."""
    found: dict[tuple[int, int, bool], PageNumber] = {}
    for index, row in enumerate(rows):
        outermost = index < _EDGE_ROWS or index >= len(rows) - _EDGE_ROWS
        at_edge = outermost or row.top < 0.08 or row.top > 0.9
        under_label = index > 0 and "page" in rows[index - 1].marks and not rows[index - 1].has_digit
        near_label = any("page" in above.marks for above in rows[max(index - 2, 0) : index + 1])
        if row.has_digit and (at_edge or near_label or len(row.text) < 12):
            for number, total, labelled in _numbers_in(row, at_edge, under_label, near_label):
                if 0 < number <= (total or _LARGEST):
                    found.setdefault((number, total, labelled), PageNumber(number, total, labelled, row.top))
        elif outermost and (numeral := _ROMAN.get(row.folded.strip("-–()[]. "))):
            found.setdefault((numeral, 0, False), PageNumber(numeral, 0, False, row.top))
    return tuple(sorted(found.values(), key=lambda found: (not found.labelled, not found.total))[:6])


def _numbers_in(row: Row, at_edge: bool, under_label: bool, near_label: bool) -> Iterator[tuple[int, int, bool]]:
    text, labelled = row.folded, False
    for match in _LABELLED.finditer(text):
        label, number, total = match.groups()
        ends_cell = text[match.end() : match.end() + 1] in ("", "\t")
        # "See page 3" in running text and "第3条" number something else.
        if label == "第" and not total and not text[match.end() :].lstrip().startswith(("页", "頁")):
            continue
        if not total and _POINTS_TO_A_PAGE.search(text, 0, match.start()):
            continue
        if total or (len(row.words) < 5 and len(label) > 2) or (at_edge and (ends_cell or len(label) > 2)):
            labelled = True
            yield int(number), int(total or 0), True
    if labelled:
        return
    for match in _OUT_OF.finditer(text):
        if int(match[2]) and not _is_house_number(text, match) and (at_edge or near_label or match.group() == text):
            labelled = True
            yield int(match[1]), int(match[2]), True
    if labelled or not (at_edge or under_label):
        return
    for cell in text.split("\t"):
        if alone := _ALONE.fullmatch(cell):
            yield int(alone[1]) if alone[1].isdecimal() else _ROMAN.get(alone[1], 0), 0, False
        elif row.top < 0.12 or row.top > 0.86 or under_label:
            for match in _AT_AN_END.finditer(cell):
                yield int(match[1] or match[2] or match[3]), 0, False


def _is_house_number(text: str, match: re.Match[str]) -> bool:
    """Whether "12/14" stands in an address: after or before a word for street, or before a postcode and town."""
    before = text[max(match.start() - _STREET_REACH, 0) : match.start()].rpartition("\t")[2]
    after = text[match.end() : match.end() + _STREET_REACH].partition("\t")[0]
    beside_street = _STREET.search(before.rpartition(",")[2]) or _STREET.search(after.lstrip(",").partition(",")[0])
    return "/" in match[0] and bool(beside_street or _POSTCODE_FOLLOWS.match(after))


def item_numbers(rows: Sequence[Row]) -> dict[str, tuple[int, int]]:
    """The first and last number of each style of list on the page. Section 4.2 counts as 402."""
    styles: dict[str, tuple[int, int]] = {}
    for row in rows:
        if not row.words or not (match := _ITEM.match(row.folded)):
            continue
        label, opening, number, minor, closing = match.groups()
        if number.isdecimal():
            script, value = "1", int(number)
        elif number in _ROMAN and (label or closing):
            script, value = "i", _ROMAN[number]
        elif len(number) == 1 and closing:
            script, value = "a", ord(number) - ord("a") + 1
        else:
            continue
        if minor:
            style, value = "1.1", value * 100 + int(minor[1:])
        else:
            style = f"{label}{script}" if label else f"{opening}{script}{closing}"
        styles[style] = (styles.get(style, (value,))[0], value)
    return styles
