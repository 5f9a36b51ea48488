"""All that the cues need of one page, worked out once, where the page is read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from model.page import facts, measures
from model.page.labelled import Labelled, labelled_values
from model.page.numbering import PageNumber, item_numbers, page_numbers
from model.page.rows import Row, rows_of
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, Line, Page

_DIGITS = re.compile(r"\d+")
_IDENTIFIER = re.compile(r"\d[\d/-]{2,}\d(?![.,]?\d)")
_NOT_WORDING = re.compile(r"[\W_]{2,}")
_EDGE_ROWS = 10
_HEADER_CHARACTERS, _BODY_CHARACTERS, _FOOTER_CHARACTERS = 44, 24, 28


class EdgeRow(NamedTuple):
    """A row near the top or bottom. `key` is its wording without digits, by which running heads are known."""

    key: int
    numbers: tuple[int, ...]
    page_number: bool
    typeface: str
    shape: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Profile:
    """`tokens` holds hashes, each with the index of its set in TOKEN_SETS in the bits above the lowest 32.

    `cells` is the page's text in reading order, and `values` the labelled values in it.
    """

    blank: bool
    separator: bool
    scanned: bool
    size: tuple[float, float]
    thumbnail: NDArray[np.uint8]
    texts: tuple[str, str, str]
    measures: NDArray[np.float32]
    tokens: NDArray[np.int64]
    first_rows: tuple[EdgeRow, ...]
    last_rows: tuple[EdgeRow, ...]
    page_numbers: tuple[PageNumber, ...]
    item_numbers: dict[str, tuple[int, int]]
    first_date: str | None
    title: str | None
    reference: str | None
    cells: tuple[Line, ...]
    values: tuple[Labelled, ...]
    barcodes: tuple[str, ...]
    rotation: int

    def __reduce__(self) -> tuple[Any, ...]:
        """Every profile passes between processes, and plain tuples pickle several times faster than named ones."""
        state = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return _unpickled, (state | {name: tuple(map(tuple, state[name])) for name in _NAMED_TUPLES},)


_NAMED_TUPLES = {"first_rows": EdgeRow, "last_rows": EdgeRow, "cells": Line, "values": Labelled}


def _unpickled(state: dict[str, Any]) -> Profile:
    for name, kind in _NAMED_TUPLES.items():
        state[name] = tuple(map(tuple.__new__, repeat(kind), state[name]))
    return Profile(**state)


def profile_page(page: Page) -> Profile:
    rows = rows_of(page.lines)
    usual, title = measures.body_size(rows), facts.title_row(rows)
    dated = [(row, dates) for row in rows if row.has_digit and row.top < 0.6 and (dates := facts.dates_in(row))]
    read = [row for row in rows if row.text]
    edge = {id(row): row for row in rows[:_EDGE_ROWS] + rows[-_EDGE_ROWS:]}
    numbers = page_numbers(read)
    described = {key: _edge_row(row, usual, numbers) for key, row in edge.items()}
    values = chain.from_iterable(group.values() for group in _measures(page, rows, usual, title, dated).values())
    return Profile(
        blank=page.blank,
        separator=page.separator,
        scanned=page.scanned,
        size=(page.width, page.height),
        thumbnail=page.thumbnail,
        texts=_texts(read, title),
        measures=np.fromiter(values, np.float32).clip(-8, 8),
        tokens=_hashed(_token_sets(rows, dated).values()),
        first_rows=tuple(described[id(row)] for row in rows[:_EDGE_ROWS]),
        last_rows=tuple(described[id(row)] for row in rows[: -_EDGE_ROWS - 1 : -1]),
        page_numbers=numbers,
        item_numbers=item_numbers(read),
        first_date=dated[0][1][0].key if dated else None,
        title=" ".join(title.text.split()) if title else None,
        reference=facts.stated_reference(read),
        cells=tuple(cell for row in rows for cell in row.cells),
        values=labelled_values(rows),
        barcodes=page.barcodes,
        rotation=page.rotation,
    )


_Dated = Sequence[tuple[Row, list[facts.PrintedDate]]]


def _measures(
    page: Page, rows: list[Row], usual: float, title: Row | None, dated: _Dated
) -> dict[str, measures.Measures]:
    dateline = any(row.top < 0.4 and len(row.words) < 4 for row, _ in dated)
    return {
        "opening": measures.opening(rows, usual, title) | {"dated": bool(dated), "dateline": dateline},
        "ending": measures.ending(rows, usual),
        "setting": measures.setting(page, rows, usual),
        "wording": measures.wording(rows),
    }


def _token_sets(rows: list[Row], dated: _Dated) -> dict[str, Iterable[str]]:
    top = [row for index, row in enumerate(rows[:6]) if index < 2 or row.top < 0.13]
    bottom = [row for index, row in enumerate(rows[:-7:-1]) if index < 1 or row.top > 0.88]
    upper = [row for row in rows if row.top < 0.4]
    fields = [row for row in upper if row.has_digit and row.words and "page" not in row.marks]
    return {
        "words": {word for row in rows for word in row.words if len(word) > 3 or not word.isascii()},
        "upper_words": {word for row in upper for word in row.words},
        "header_words": {word for row in top for word in row.words},
        "lower_words": {word for row in rows[len(rows) // 2 : -2] for word in row.words[:3]},
        "footer_words": {word for row in bottom for word in row.words},
        "identifiers": _identifiers(rows),
        "upper_identifiers": _identifiers(upper),
        "edge_identifiers": _identifiers(top + bottom),
        "dates": {date.key for _, dates in dated for date in dates},
        "field_labels": {"".join(row.words) for row in fields},
        "field_values": {"".join(row.words + _DIGITS.findall(row.folded)) for row in fields},
        "placed_rows": {f"{row.top * 40:.0f}{''.join(row.words[:3])}" for row in rows if row.words},
        "typefaces": {row.typeface for row in rows if row.typeface},
        "styles": {f"{row.typeface}{row.size * 2500:.0f}" for row in rows},
        "indents": {f"{row.left * 300:.0f}" for row in rows},
    }


def _identifiers(rows: list[Row]) -> set[str]:
    return set(_IDENTIFIER.findall("\n".join(row.folded for row in rows if row.has_digit)))


def _hashed(sets: Iterable[Iterable[str]]) -> NDArray[np.int64]:
    hashes = [set(map(crc32, map(str.encode, tokens))) for tokens in sets]
    kinds = np.repeat(np.arange(len(hashes)) << 32, list(map(len, hashes)))
    return np.fromiter(chain.from_iterable(hashes), np.int64) | kinds


def _edge_row(row: Row, usual: float, page_numbers: Sequence[PageNumber]) -> EdgeRow:
    numbers = tuple(int(digits[-12:]) for digits in _DIGITS.findall(row.folded)[:8]) if row.has_digit else ()
    # An unread line of a scan is known by its box alone.
    key = "".join(row.words) if row.text else f"{row.left * 30:.0f} {row.right * 30:.0f} {row.top * 30:.0f}"
    shape = tuple(measures.row_shape(row, usual).values())
    page_number = len(row.words) < 5 and any(found.top == row.top for found in page_numbers)
    return EdgeRow(crc32(key.encode()), numbers, page_number, row.typeface, shape)


def _texts(rows: list[Row], title: Row | None) -> tuple[str, str, str]:
    """What the encoder reads: the start of the page, its title or middle, and its end.

    Each number becomes one digit. That saves tokens, and lets the pages of one template share their texts.
    """
    rows = [row for row in rows if row.words] or rows

    def plain(some: list[Row]) -> str:
        return _NOT_WORDING.sub(" ", _DIGITS.sub("0", " ".join(row.text[:200] for row in some))).strip()

    middle = [title] if title and title not in rows[:1] else rows[len(rows) // 3 :][:2]
    header, body, footer = plain(rows[:5]), plain(middle), plain(rows[-4:])
    return (
        header if len(header) <= _HEADER_CHARACTERS else header[:_HEADER_CHARACTERS].rsplit(" ", 1)[0],
        body if len(body) <= _BODY_CHARACTERS else body[:_BODY_CHARACTERS].rsplit(" ", 1)[0],
        footer if len(footer) <= _FOOTER_CHARACTERS else footer[-_FOOTER_CHARACTERS:].split(" ", 1)[-1],
    )


EMPTY_PAGE = Page(595, 842, (), np.full((THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH), 255, np.uint8))
TOKEN_SETS = tuple(_token_sets([], []))
ROW_SHAPE = tuple(measures.row_shape(None, 1))
MEASURES = tuple(f"{kind}.{name}" for kind, group in _measures(EMPTY_PAGE, [], 1, None, []).items() for name in group)
