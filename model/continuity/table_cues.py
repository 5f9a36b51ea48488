"""How the rows after a break fit the rows before it."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from model.continuity.fragments import Cells, Fragment
from model.continuity.text_cues import Cues, listed
from model.page.lexicon import MONTHS, any_of, fold, marks_in, words

Key = tuple[int, ...]

_DIGITS, _LOWER, _UPPER = re.compile(r"\d{1,18}"), re.compile(r"[^\W\dA-Z_]+"), re.compile(r"[A-Z]+")
_PHRASE = re.compile(r"[Aa]+(?:[ ,.'-]+[Aa]+)*")
_STEMS = {"total": re.compile(any_of(listed("total"))), "continued": re.compile(any_of(listed("carried")))}
_ROWS, _COLUMNS = 6, 16
_LAST_WORDS = 3
# Day, month and year in the orders that people write them.
_DATE_ORDERS = ((2, 1, 0), (2, 0, 1))


def table_cues(previous: Fragment, following: Fragment) -> dict[str, Cues]:
    """Values by cue. Lines without cell marks are compared by their first and last words."""
    before, after = _rows(previous), _rows(following)
    known = [" ".join(previous.top), *previous.lines]
    repeats = [max(_shared(line, other) for other in known) for line in following.lines[:2]]
    first = following.lines[0] if following.rows else ""
    same_header = _shared(first, known[0]) if previous.is_table else max(repeats[:1], default=0)
    body = after[1:] if same_header > 0.6 and len(after) > 1 and _numeric(after[0]) <= _numeric(after[1]) else after
    ended = before[1:] if len(before) > 1 and previous.rows[0] == previous.top else before
    sums_up, ended = _sums_up(ended), ended[-_ROWS:]
    carried = _keys(before[-1][-1]) if before else []
    same_figure = bool(carried) and any(_keys(row[-1]) == carried for row in body[:1])
    if len(body) > 1 and "continued" in _marks(body[0]):
        body = body[1:]
    if len(ended) > 1 and "continued" in _marks(ended[-1]):
        ended = ended[:-1]
    widths = [max(map(len, rows), default=0) for rows in (before[-3:], after[:3])]
    return {
        "form": {
            "previous_table": previous.is_table,
            "following_table": following.is_table,
            "both_tables": previous.is_table and following.is_table,
            "text_after": previous.captioned,
            "text_before": following.captioned,
        },
        "columns": {
            "same_count": widths[0] == widths[1],
            "difference": min(abs(widths[0] - widths[1]), 3),
            "count": math.log1p(widths[0]),
        },
        "header": {
            "same": same_header,
            "skipped": body is not after,
            "second_repeats": max(repeats[1:], default=0),
            "marked": following.headed,
            "first_numeric": _numeric(after[0]) if after else 0,
            "second_numeric": _numeric(after[1]) if len(after) > 1 else 0,
            "top_numeric": _numeric(previous.top),
            "last_numeric": _numeric(before[-1]) if before else 0,
        },
        "first_fits_previous": _fit(body[:1], ended),
        "rest_fit_previous": _fit(body[1:4], ended),
        "first_fits_rest": _fit(body[:1], body[1:_ROWS]),
        "last_fits_previous": _fit(ended[-1:], ended[:-1]),
        "last_fits_following": _fit(ended[-1:], body[:_ROWS]),
        "closing_rows": {
            "total": any("total" in _marks(row) for row in ended[-1:]),
            "sums_up": sums_up,
            "same_figure": same_figure,
            "total_then_header": body is not after and any("total" in _marks(row) for row in ended[-1:]),
            "starts_as_before": max(
                (_shared(" ".join(row), line) for row in body[:1] for line in known[:2]), default=0
            ),
            "total_above": any("total" in _marks(row) for row in ended[-3:-1]),
            "total_follows": any("total" in _marks(row) for row in body[:1]),
            "carried": any("continued" in _marks(row) for row in before[-1:]),
            "brought": any("continued" in _marks(row) for row in after[:2]),
        },
        "order": _order(ended, body[:_ROWS]),
    }


def _rows(fragment: Fragment) -> list[Cells]:
    if fragment.is_table:
        return [row[:_COLUMNS] for row in fragment.rows]
    # Running text on one line has no rows to compare.
    return [_by_words(line) for line in fragment.lines if len(line) < 250]


def _by_words(line: str) -> Cells:
    first, *rest = line.split() or [""]
    return first, " ".join(rest[:-_LAST_WORDS]), *([""] * _LAST_WORDS + rest)[-_LAST_WORDS:]


@lru_cache(maxsize=64)
def _marks(row: Cells) -> set[str]:
    text = fold(" ".join(row))
    return {*marks_in(words(text)), *(mark for mark, stems in _STEMS.items() if stems.search(text))}


def _sums_up(rows: Sequence[Cells]) -> bool:
    """A figure of the last row is the sum of those above it."""
    columns = (
        [keys[0][0] for cell in column if (keys := _keys(cell))]
        for column in zip(*(row[::-1] for row in rows), strict=False)
    )
    return any(len(figures) > 2 and 99 < figures[-1] == sum(figures[:-1]) for figures in columns)


def _numeric(row: Cells) -> float:
    return sum(_type(cell) == "number" for cell in row) / max(len(row), 1)


def _shared(one: str, other: str) -> float:
    """Pairs of characters, so that a misread letter costs little."""
    first, second = _bigrams(one), _bigrams(other)
    return len(first & second) / max(len(first | second), 1)


@lru_cache(maxsize=512)
def _bigrams(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(f" {text[:200].lower()} ")) if text else frozenset()


@lru_cache(maxsize=512)
def _format(cell: str) -> str:
    """`12.50 EUR` and `7.00 USD` are both `9.9 A`."""
    return _UPPER.sub("A", _LOWER.sub("a", _DIGITS.sub("9", cell[:40])))


@lru_cache(maxsize=512)
def _outline(cell: str) -> str:
    return _PHRASE.sub("a", _format(cell)).replace("9,9", "9").replace("9.9.9", "9.9")


@lru_cache(maxsize=512)
def _type(cell: str) -> str:
    digits, letters = sum(map(str.isdigit, cell)), sum(map(str.isalpha, cell))
    return "number" if digits > letters else "words" if letters else "empty"


_LIKENESSES: dict[str, Callable[[str, str], float]] = {
    "type": lambda one, other: _type(one) == _type(other),
    "outline": lambda one, other: _outline(one) == _outline(other),
    "format": lambda one, other: _format(one) == _format(other),
    "value": lambda one, other: bool(one) and one == other,
    "letters": _shared,
    "length": lambda one, other: (min(len(one), len(other)) + 1) / (max(len(one), len(other)) + 1),
    "filled": lambda one, other: bool(one) == bool(other),
}


def _fit(rows: Sequence[Cells], others: Sequence[Cells]) -> Cues:
    """How like each cell is to the best match in its column among `others`."""
    columns = _columns(others)
    cells = [(cell, column) for row in rows for cell, column in zip(row, columns, strict=False)]
    count = max(sum(max(len(row), len(columns)) for row in rows), 1)
    cues: Cues = {"present": bool(cells)}
    for name, likeness in _LIKENESSES.items():
        best = [max(likeness(cell, other) for other in column) for cell, column in cells]
        cues[name], cues[f"first_{name}"] = sum(best) / count, best[0] if best else 0
    constants = [cell in column for cell, column in cells if len(column) == 1 and len(others) > 2 and "" not in column]
    return cues | {"constant_kept": any(constants), "constant_broken": not all(constants)}


def _columns(rows: Sequence[Cells]) -> list[set[str]]:
    return [{row[index] for row in rows if index < len(row)} for index in range(max(map(len, rows), default=0))]


def _keys(cell: str) -> list[Key]:
    """Each way in which a cell may be ordered: as one number, or as a date."""
    runs = _DIGITS.findall(cell[:40])
    if not runs:
        return []
    parts = [int(run) for run in runs]
    if len(parts) <= 2 and (month := next(filter(None, map(MONTHS.get, words(fold(cell[:40])))), None)):
        return [(*parts[1:], month, parts[0])] * 3
    if len(parts) == 2:
        parts.append(0)
    return [(int("".join(runs)),), *(tuple(parts[at] for at in order) for order in _DATE_ORDERS if len(parts) == 3)]


def _order(before: Sequence[Cells], after: Sequence[Cells]) -> Cues:
    """Running numbers, sorted dates and a running balance go on across a break, or start again."""
    cues: Cues = dict.fromkeys(
        ("counts_on", "count_breaks", "starts_at_one", "sorted_on", "sorting_breaks", "steady", "next_number"), 0
    )
    for index in range(min(len(before[-1]), len(after[0])) if before and after else 0):
        earlier, later = (
            [keys for row in rows if index < len(row) and (keys := _keys(row[index]))] for rows in (before, after)
        )
        if not earlier or not later:
            continue
        ways = [
            ([keys[way] for keys in earlier], [keys[way] for keys in later])
            for way in range(min(map(len, earlier + later)))
        ]
        ones, others = ([key[-1] for key in side] for side in ways[0])
        steps = {b - a for side in (ones, others) for a, b in pairwise(side)}
        step = others[0] - ones[-1]
        if len(steps) == 1 and 0 not in steps:
            cues["counts_on" if step in steps else "count_breaks"] = 1
        elif not steps and step == 1:
            cues["counts_on"] = 0.5
        cues["next_number"] += index == 0 and step == 1
        cues["starts_at_one"] += index == 0 and others[0] == 1
        if sorted_ways := [(a, b) for a, b in ways if len(set(a + b)) > 2 and _is_sorted(a) and _is_sorted(b)]:
            name = "sorted_on" if any(_is_sorted(a + b) for a, b in sorted_ways) else "sorting_breaks"
            cues[name] = max(cues[name], math.log(len(earlier) + len(later) - 1))
        if len(ones) + len(others) > 4:
            cues["steady"] = max(cues["steady"], min(math.log1p(abs(step) / (1 + max(map(abs, steps)))), 3))
    return cues | {
        "balance_goes_on": bool(before and after) and _adds_up(before[-1], after[0]),
        "has_balance": any(_adds_up(*rows) for side in (before[-2:], after[:2]) for rows in pairwise(side)),
    }


def _is_sorted(keys: list[Key]) -> bool:
    return keys == sorted(keys)


def _adds_up(above: Cells, row: Cells) -> bool:
    """The last figure of a row is that of the row above, plus or minus one of its own."""
    old, new = ([keys[0][0] for cell in cells[-3:] if (keys := _keys(cell))] for cells in (above, row))
    return bool(old) and any(
        amount > 99 and amount in (abs(new[-1] - old[-1]), new[-1] + old[-1]) for amount in new[:-1]
    )
