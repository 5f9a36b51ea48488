"""The values on a page that have a label before or above them, and the numbers that stand alone."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from model.page.label_roles import Role, names_a_person, plain_label, role_of, says_number
from model.page.lexicon import phrases
from model.page.rows import Row
from pdfio.page import Line

_NUMBER = re.compile(
    r"(?<![A-Z\d])(?:[A-Z]{1,5}[-/_]?){0,3}\d(?:[A-Za-z\d]|[-/_.,:](?=[A-Za-z\d])|(?<!\d{5}) (?=\d{2,}(?![\w.,/:-])))*"
)
# The characters that `_NUMBER` may take before its first digit.
_LONGEST_PREFIX = 18
_DATE = r"\d{1,2}[./-](?:\d{1,2}|[A-Za-z]{3})[./-](?:\d\d|\d{4})|\d{4}[./-]\d\d?[./-]\d\d?"
_QUANTITY = r"[\d., ]*[.,]\d\d?|\d{1,3}(?:,\d{3})+|\d\d?[./]\d\d?|0\d+/0\d+|0[.,]\d+|\d+(?:st|nd|rd|th|k?g|[cm]?m|x)"
_NO_IDENTIFIER = re.compile(rf"(?:{_DATE})(?:[ T-].*)?|{_QUANTITY}|.*\d:\d\d.*")
_YEAR = re.compile(r"(?:\d\d?[ ,]+)?(?:19|20)\d\d")
_LABEL_START = re.compile(r".*(?:[|·•;,(]|\s[-–/]\s|:(?=.*\w)|\d|[a-z]{5}\. (?=[A-Z][a-z]{2}))", re.DOTALL)
_CAPITALS = re.compile(r"[A-Z]{1,4} (?=\d)")
_ENDS_IN_AMOUNT = re.compile(r"\d[.,]\d\d\D{0,5}$")
_FEWEST_TABLE_ROWS = 2
_DIGIT = re.compile(r"\d")
_ADDRESSEES = phrases("addressee") | phrases("date")
_CURRENCY = re.compile("[$€£¥%]")
_LABEL_WORDS, _LONGEST_LABEL, _LONGEST_ANSWER = 3, 40, 60
_MOST_VALUES, _MOST_CELL_CHARACTERS = 60, 400
# In heights of the value's line.
_FARTHEST_ABOVE = 1.7
# As a share of the page's width.
_FARTHEST_BESIDE, _ALIGNED = 0.35, 0.012


class Labelled(NamedTuple):
    """`label` is plain and `printed` as on the page; both are empty for a number that stands alone. The box is that
    of the value's cell. A value is `listed` if its label has other values on the page, as in a table. It is
    `announced` if a colon, a word for number or a cell of its own shows that the label is one."""

    label: str
    printed: str
    value: str
    role: Role
    left: float
    top: float
    right: float
    bottom: float
    listed: bool = False
    announced: bool = True


def labelled_values(rows: Sequence[Row]) -> tuple[Labelled, ...]:
    """In reading order. Of a page with very many, those at its top and bottom."""
    found: list[Labelled] = []
    in_table = _rows_of_amounts(rows)
    for index, row in enumerate(rows):
        for place, cell in enumerate(row.cells):
            if not cell.text:
                continue
            text = cell.text[:_MOST_CELL_CHARACTERS]
            text = text if text.isascii() else unicodedata.normalize("NFKC", text)
            if row.has_digit and (digit := _DIGIT.search(text)):
                for one in _numbers(text, digit.start(), rows, index, place):
                    if one.announced or not in_table[index]:
                        found.append(one)
            if ":" in text or (len(text) < _LONGEST_LABEL and names_a_person(plain_label(text))):
                found += _answers(text, rows, index, place)
    values: dict[str, set[str]] = {}
    series = [(one, values.setdefault(_series(one), set())) for one in found]
    for one, members in series:
        members.add(one.value)
    marked = [one._replace(listed=True) if len(members) > 1 else one for one, members in series]
    if len(marked) > _MOST_VALUES:
        marked = [one for one in marked if one.label or not one.listed]
    return tuple(marked if len(marked) <= _MOST_VALUES else marked[: _MOST_VALUES - 15] + marked[-15:])


def _rows_of_amounts(rows: Sequence[Row]) -> list[bool]:
    """For each row, whether it is one of several in succession that end in an amount."""
    runs = (list(run) for _, run in groupby(row.has_digit and bool(_ENDS_IN_AMOUNT.search(row.text)) for row in rows))
    return [flag and len(run) >= _FEWEST_TABLE_ROWS for run in runs for flag in run]


def beside(rows: Sequence[Row], index: int, place: int) -> Line | None:
    """The next cell of a row, if it is near."""
    cells = rows[index].cells
    near = place + 1 < len(cells) and cells[place + 1].left - cells[place].right < _FARTHEST_BESIDE
    return cells[place + 1] if near else None


def stacked(rows: Sequence[Row], index: int, cell: Line, step: int) -> Line | None:
    """The cell right under this one or, with a `step` of -1, right above it."""
    reach = _FARTHEST_ABOVE * (cell.bottom - cell.top)
    for other_index in range(index + step, min(max(index + 4 * step, -1), len(rows)), step):
        row = rows[other_index]
        if max(row.top - cell.bottom, cell.top - row.bottom) > reach:
            break
        for other in row.cells:
            if other.left < cell.right and other.right > cell.left:
                return other
    return None


def leading_number(text: str) -> str | None:
    """The number with which a text starts, with any capitals that stand before it."""
    prefix = _CAPITALS.match(text)
    number = _NUMBER.match(text, prefix.end() if prefix else 0)
    return text[: number.end()] if number else None


def _series(one: Labelled) -> str:
    """What the values of one list share: their label, or else their column and length."""
    return (
        f"{one.role >= Role.ANSWER or one.role is Role.NAME}{one.label}"
        if one.label
        else f"{one.left * 30:.0f} {len(one.value)}"
    )


def _numbers(text: str, first_digit: int, rows: Sequence[Row], index: int, place: int) -> Iterator[Labelled]:
    cell = rows[index].cells[place]
    for match in _NUMBER.finditer(text, max(first_digit - _LONGEST_PREFIX, 0)):
        value, (start, end) = match[0], match.span()
        if _NO_IDENTIFIER.fullmatch(value) or _CURRENCY.search(text, max(start - 2, 0), end + 2):
            continue
        printed, in_column, nearby = _label_at_end(text[:start]), False, ""
        # A few capitals before the digits are part of the number, as in "AB 1234".
        if len(prefix := text[:start].strip(" #")) <= 3 and (not prefix or (prefix.isupper() and prefix.isalpha())):
            nearby, in_column = _label_nearby(rows, index, place) if len(text) - end < 4 or not prefix else ("", False)
            if nearby or not prefix:
                printed, value = nearby, f"{prefix} {value}".lstrip()
        label = plain_label(printed)
        if len(label) <= 2 and not says_number(label) and role_of(label) is Role.UNKNOWN:
            printed = label = ""
        role, digits = role_of(label), len(_DIGIT.findall(value))
        numbered = says_number(label) or "#" in printed or text[:start].endswith("#")
        if not numbered and (_YEAR.fullmatch(value) or digits < (1 if role is Role.ROW else 3 if label else 4)):
            continue
        announced = (
            numbered or ":" in text[max(start - 6, 0) : start] or (bool(nearby) and not _DIGIT.search(text[end:]))
        )
        yield Labelled(label, printed, value, role, *cell[1:5], in_column, announced and bool(label))


def _label_at_end(text: str) -> str:
    start = _LABEL_START.match(text)
    words = text[start.end() if start else 0 :].split()
    # A colon or a sign that stands apart is no word.
    count = _LABEL_WORDS + sum(not word[0].isalpha() for word in words[-2:])
    return " ".join(words[-count:])[-_LONGEST_LABEL:].strip(" :.-\ufe13")


def _label_nearby(rows: Sequence[Row], index: int, place: int) -> tuple[str, bool]:
    """The better of the labels to the left of a value and above it, and whether it heads a column of numbers."""
    cells = rows[index].cells
    cell, choices = cells[place], []
    if place and beside(rows, index, place - 1):
        choices.append((cells[place - 1].text, False))
    if above := stacked(rows, index, cell, -1):
        edges = (
            above.left - cell.left,
            above.right - cell.right,
            (above.left + above.right - cell.left - cell.right) / 2,
        )
        if min(map(abs, edges)) < _ALIGNED:
            choices.append((above.text, True))

    def merit(choice: tuple[str, bool]) -> tuple[bool, bool, bool]:
        text, is_above = choice
        label = plain_label(text)
        return text.endswith(":") and not is_above, says_number(label), role_of(label) is not Role.UNKNOWN

    usable = [(text, up) for text, up in choices if 0 < len(text) <= _LONGEST_LABEL and not _DIGIT.search(text)]
    if not usable:
        return "", False
    text, is_above = max(usable, key=merit)
    below = stacked(rows, index, cell, 1) if is_above else None
    in_column = below is not None and abs(len(below.text) - len(cell.text)) < 3 and bool(_NUMBER.fullmatch(below.text))
    return _label_at_end(text), in_column


def _answers(text: str, rows: Sequence[Row], index: int, place: int) -> Iterator[Labelled]:
    """Words after a colon, or next to a word for a name."""
    cell = rows[index].cells[place]
    pieces = text.split(":") if ":" in text else [text, ""]
    for number, (before, after) in enumerate(pairwise(pieces), 2):
        if before[-1:].isdigit() or after.startswith("//") or (len(before) > _LONGEST_LABEL and number == 2):
            continue
        # Where several labels share a cell, nothing shows where one value ends and the next label starts.
        printed = _label_at_end(before) if number == 2 or _DIGIT.search(before) else " ".join(before.split()[-1:])
        label, box = plain_label(printed), cell
        value = after.strip() if number == len(pieces) else " ".join(after.split()[:-1][:2])
        if not value and number == len(pieces):
            nearby = (beside(rows, index, place), stacked(rows, index, cell, 1))
            box = next((other for other in nearby if other and other.text and not _is_label(other.text)), cell)
            value = box.text if box is not cell else ""
        if label and 1 < len(value) <= _LONGEST_ANSWER and not _is_identifier(value):
            role = Role.NAME if names_a_person(label) and _is_name(value) else Role.ANSWER
            if role is Role.NAME or ":" in text:
                yield Labelled(label, printed, value, role, box.left, box.top, box.right, box.bottom)


def _is_identifier(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None and not _NO_IDENTIFIER.fullmatch(text)


def _is_label(text: str) -> bool:
    label = plain_label(text)
    return ":" in text or says_number(label) or names_a_person(label) or label in _ADDRESSEES


def _is_name(text: str) -> bool:
    words = text.split()
    if _DIGIT.search(text) or not text[0].isalpha() or len(words) > 6:
        return False
    caseless = text.upper() == text.lower()
    return caseless or (len(words) > 1 and words[0][0].isupper() and not words[-1].islower())
