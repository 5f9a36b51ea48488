"""Named measurements of one page on its own: how it opens, how it ends and how it is set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from model.page.lexicon import MARKS
from model.page.rows import Row
from pdfio.page import Page

Measures = dict[str, float]

_MONEY = re.compile(r"\d[.,]\d\d(?![\d.,/])")
_POSTAL = re.compile(
    r"\b(?:[A-Z]{2},? \d{5}|\d{4,5} [A-Z][a-zA-Z]+|P\.? ?O\.? Box|Street|Avenue|Road|[Ss]tra(?:ß|ss)e)\b"
)
_CONTACT = re.compile(r"@|www\.|https?:|\b(?:tel|phone|fax|telephone|telefon)\b")
_EMPTY_ROW = Row("", "", [], {}, False, 0, 0, 0, 0, 0, "")
_OUTER_ROWS = 3
_BANDS = 8


def body_size(rows: Sequence[Row]) -> float:
    """The size in which most of the page is set."""
    by_size = sorted((row.size, row.right - row.left) for row in rows)
    half = sum(width for _, width in by_size) / 2
    for size, width in by_size:
        if (half := half - width) <= 0:
            return max(size, 0.002)
    return 0.012


def ratio(size: float, usual: float) -> float:
    return max(-1.5, min(math.log(size / usual), 1.5)) if size > 0 else 0


def row_shape(row: Row | None, usual: float) -> Measures:
    row = row or _EMPTY_ROW
    text = row.text
    return {
        "top": row.top,
        "left": row.left,
        "right": row.right,
        "centred": row.left > 0.15 and abs(row.left + row.right - 1) < 0.06,
        "size": ratio(row.size, usual),
        "length": math.log1p(len(text)),
        "capitals": text.isupper(),
        "title_case": text.istitle(),
        "starts_lower": text[:1].islower(),
        "starts_digit": text[:1].isdigit(),
        "has_digit": row.has_digit,
        "ends_sentence": text.endswith((".", "!", "?", "。", '."', ".”", ".)")),
        "ends_open": text[-1:].islower() or text.endswith((",", "-", ";", "、")),
        "has_colon": ":" in text,
    }


def opening(rows: Sequence[Row], usual: float, title: Row | None) -> Measures:
    upper = [row for row in rows if row.top < 0.4]
    text = "\n".join(row.text for row in upper)
    largest = max(upper, key=lambda row: row.size, default=_EMPTY_ROW)
    wide = next((index for index, row in enumerate(rows) if _is_prose(row)), len(rows))
    found = {
        "largest": ratio(largest.size, usual),
        "largest_top": largest.top,
        "title_size": ratio(title.size, usual) if title else 0,
        "title_top": title.top if title else 0,
        "title_names_kind": bool(title and ("bill" in title.marks or "title" in title.marks)),
        "rows": math.log1p(len(upper)),
        "short_rows": math.log1p(sum(row.right - row.left < 0.35 for row in upper)),
        "labels": math.log1p(text.count(":")),
        "addresses": math.log1p(len(_POSTAL.findall(text))),
        "contacts": math.log1p(len(_CONTACT.findall(text.lower()))),
        "rows_before_prose": math.log1p(wide),
        "prose_top": rows[wide].top if wide < len(rows) else 1,
        "widest_gap": _widest_gap(upper),
    }
    return found | _outer_rows(rows, usual)


def ending(rows: Sequence[Row], usual: float) -> Measures:
    body = [row for row in rows if row.top < 0.88] or [_EMPTY_ROW]
    last = rows[-10:]
    text = "\n".join(row.text for row in last)
    wide = next((index for index, row in enumerate(reversed(rows)) if _is_prose(row)), len(rows))
    found = {
        "body_bottom": body[-1].bottom,
        "widest_gap": _widest_gap(rows[-12:]),
        "short_rows": sum(row.right - row.left < 0.35 for row in last) / 10,
        "indented_rows": sum(row.left > 0.4 for row in last) / 10,
        "rows_after_prose": math.log1p(wide),
        "prose_bottom": rows[-1 - wide].bottom if wide < len(rows) else 0,
        "amounts": math.log1p(len(_MONEY.findall(text))),
        "contacts": math.log1p(len(_CONTACT.findall(text.lower()))),
        "signature_lines": "___" in text or "/s/" in text,
    }
    return found | _outer_rows(rows[::-1], usual)


def setting(page: Page, rows: Sequence[Row], usual: float) -> Measures:
    count = max(len(rows), 1)
    lefts, rights = sorted(row.left for row in rows) or [0], sorted(row.right for row in rows) or [0]
    steps = sorted(below.top - above.top for above, below in pairwise(rows)) or [0]
    text = "\n".join(row.text for row in rows)
    start = [word for row in rows[:12] for word in row.words]
    bands = Counter(int(row.top * _BANDS) for row in rows)
    ink = (1 - page.thumbnail.reshape(_BANDS, -1).mean(axis=1) / 255) ** 0.5
    return {
        "landscape": page.width > page.height,
        "scanned": page.scanned,
        "rows": math.log1p(len(rows)),
        "cells": math.log1p(len(page.lines) / count),
        "size": math.log(usual * max(page.height / page.width, 0.1) / 0.017),
        "leading": math.log(max(steps[len(steps) // 2] / usual, 0.5)),
        "left_margin": lefts[count // 5],
        "right_margin": rights[count * 4 // 5],
        "prose": sum(map(_is_prose, rows)) / count,
        "word_length": sum(len(row.folded) for row in rows) / (sum(len(row.words) for row in rows) + 1) / 6,
        "fragments": sum(len(word) < 3 for word in start) / (len(start) + 1),
        "numeric": sum(row.has_digit for row in rows) / count,
        "capitals": sum(row.text.isupper() for row in rows) / count,
        "amounts": math.log1p(len(_MONEY.findall(text))),
        "leaders": math.log1p(sum("...." in row.text or ". . ." in row.text for row in rows)),
        **{f"rows_in_band_{band}": math.log1p(bands[band]) for band in range(_BANDS)},
        **{f"ink_in_band_{band}": value for band, value in enumerate(ink.tolist())},
    }


_NO_MARKS = {f"{mark}_{place}": 0.0 for mark in MARKS for place in ("heads", "upper", "leads", "last")}


def wording(rows: Sequence[Row]) -> Measures:
    """Where each word list shows: in a heading, a short upper row, at the start of a row, or in the last rows."""
    found = dict(_NO_MARKS)
    for index, row in enumerate(rows):
        if not row.marks:
            continue
        short = len(row.words) <= 7
        for mark, leads in row.marks.items():
            if short and index < 4:
                found[f"{mark}_heads"] = 1
            if short and row.top < 0.5:
                found[f"{mark}_upper"] = 1
            if leads and (short or ":" in row.text):
                found[f"{mark}_leads"] = 1
            if index >= len(rows) - 7 and (short or leads):
                found[f"{mark}_last"] = 1
    return found


def _outer_rows(rows: Sequence[Row], usual: float) -> Measures:
    return {
        f"row_{index}_{name}": value
        for index in range(_OUTER_ROWS)
        for name, value in row_shape(rows[index] if index < len(rows) else None, usual).items()
    }


def _is_prose(row: Row) -> bool:
    return row.right - row.left > 0.55 and "\t" not in row.text and (not row.text or len(row.words) > 4)


def _widest_gap(rows: Sequence[Row]) -> float:
    return max((below.top - above.bottom for above, below in pairwise(rows)), default=0)
