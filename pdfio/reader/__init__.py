"""A PDF's pages as `Page` values."""

import math
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium

from pdfio.backends.pdfium import Grey, fitted_size, open_document, render_grey
from pdfio.errors import PdfError
from pdfio.options import ReadOptions
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, Line, Page
from pdfio.reader.flattening import flattened_page
from pdfio.reader.needs_ocr import SCAN_COVERAGE, artwork, is_garbage, is_hidden, is_only_a_stamp
from pdfio.reader.scan_thumbnail import scan_thumbnail
from pdfio.reader.sketch import sketch
from pdfio.reader.text_layer import text_lines, upright_text
from pdfio.scan.notes import ScanNotes
from pdfio.separators import is_separator

if TYPE_CHECKING:
    from pdfio.scan.orientation import Layout

__all__ = ["ReadOptions", "each_page", "page_picture", "read_pages"]

# Pixels along the longer side; 2,340 is 200 dpi on A4.
_SCAN_LEAST, _SCAN_USUAL, _SCAN_MOST = 1600, 2340, 3000
_BARCODE_SIDE, _BLANK_SIDE = 1750, 800
# OCR programs make strings such as "eee" and "~ -" of folds and dust.
_WORD = re.compile(r"(\w)(?!\1)(\w)(?!\1|\2)\w\w")

# Is shown each page while it is still open: its index, the page, what was read, and what OCR found if it ran.
OnPage = Callable[[int, pdfium.PdfPage, Page, "Layout | None"], None]


def read_pages(
    path: Path,
    start: int = 0,
    stop: int | None = None,
    options: ReadOptions | None = None,
    on_page: OnPage | None = None,
) -> list[Page]:
    """Read `pages[start:stop]`. pdfium's memory grows until a file is closed, so read a long one in slices."""
    return list(each_page(path, start, stop, options or ReadOptions(), on_page))


def each_page(
    path: Path,
    start: int,
    stop: int | None,
    options: ReadOptions,
    on_page: OnPage | None = None,
    notes: dict[int, ScanNotes] | None = None,
) -> Generator[Page, None, None]:
    """The same pages one at a time, for a caller that may stop early.

    `notes` gains what is found on each scan. Given again, it spares finding and reading the same lines twice.
    """
    notes = {} if notes is None else notes
    with open_document(path, options.password) as pdf:
        for index in range(len(pdf))[start:stop]:
            page, annotated = flattened_page(pdf, index)
            layouts: list[Layout] = []
            known = notes.setdefault(index, ScanNotes())
            read = _read_page(
                page, options, partial(_read_picture, page, options, _neighbours(pdf, index), layouts.append, known)
            )
            if on_page:
                on_page(index, page, read, layouts[0] if layouts else None)
            if options.barcodes and not read.blank:
                read = replace(read, barcodes=_barcodes(page, read))
            page.close()
            yield replace(read, blank=False) if annotated and read.blank else read


def _neighbours(pdf: pdfium.PdfDocument, index: int) -> Iterator[Grey]:
    for other in (index - 1, index + 1):
        if 0 <= other < len(pdf):
            yield page_picture(pdf[other])


def _read_page(page: pdfium.PdfPage, options: ReadOptions, read_picture: Callable[[], Page]) -> Page:
    shown = page.get_rotation()
    text = upright_text(page)
    lines = text_lines(page, text)
    rotation = (page.get_rotation() - shown) % 360
    width, height = page.get_size()
    if not lines and artwork(page).coverage < SCAN_COVERAGE:
        # No scanner made this page, so any mark on it was meant.
        if render_grey(page, *fitted_size(page, _BLANK_SIDE)).min() >= 250:
            return Page(width, height, (), np.full((THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH), 255, np.uint8), blank=True)
        return replace(read_picture(), blank=False)
    if not lines or is_garbage(text, lines):
        page.set_rotation(shown)
        return read_picture()
    hidden = is_hidden(text)
    if is_only_a_stamp(page, lines, hidden):
        page.set_rotation(shown)
        scan = read_picture()
        if hidden and not (scan.blank and any(_WORD.search(line.text) for line in lines)):
            return scan
        lines = _with_typed_lines(scan.lines, lines) if scan.rotation == rotation else scan.lines
        return replace(scan, lines=lines, blank=False)
    if hidden:
        lines = tuple(line._replace(typeface="") for line in lines)
    region = partial(render_grey, page, *fitted_size(page, _BARCODE_SIDE))
    separator = is_separator(
        lines, partial(_drawn_small, page, hidden), options.separator_barcodes, region, _BARCODE_SIDE
    )
    return Page(width, height, lines, sketch(lines), rotation, scanned=hidden, separator=separator)


def _read_picture(
    page: pdfium.PdfPage,
    options: ReadOptions,
    facing: Iterable[Grey],
    on_layout: "Callable[[Layout], None]",
    notes: ScanNotes,
) -> Page:
    try:
        from pdfio.scan.read import read_scan
    except ImportError as error:
        detail = f"Scanned pages need OpenCV, which cannot be loaded: {error}. Reinstall Unbundle."
        raise PdfError("ocr_unavailable", detail) from error
    return read_scan(page_picture(page), page.get_size(), options, facing, on_layout, notes)


def page_picture(page: pdfium.PdfPage) -> Grey:
    return render_grey(page, *_picture_size(page))


def _picture_size(page: pdfium.PdfPage) -> tuple[int, int]:
    """A scan's own size where that will do: pdfium draws it five times faster than any other."""
    usual = fitted_size(page, _SCAN_USUAL)
    if (own := artwork(page).pixels) is None or max(own) < _SCAN_LEAST:
        return usual
    width, height = own if (own[0] > own[1]) == (usual[0] > usual[1]) else own[::-1]
    if abs(width * usual[1] / (height * usual[0]) - 1) > 0.01:
        return usual
    step = math.ceil(max(own) / _SCAN_MOST)
    return max(1, width // step), max(1, height // step)


def _with_typed_lines(read: Sequence[Line], typed: Sequence[Line]) -> tuple[Line, ...]:
    """The text layer's lines in place of what OCR made of them."""

    def is_typed(line: Line) -> bool:
        x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
        return any(other.left <= x <= other.right and other.top <= y <= other.bottom for other in typed)

    lines = [line for line in read if not is_typed(line)]
    for line in typed:
        position = next((index for index, other in enumerate(lines) if other.top > line.top), len(lines))
        lines.insert(position, line._replace(typeface=""))
    return tuple(lines)


def _drawn_small(page: pdfium.PdfPage, is_scan: bool) -> Grey:
    """The page at the size of a thumbnail, on white paper."""
    if not is_scan:
        return render_grey(page, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT)
    thumbnail = scan_thumbnail(page)
    paper = max(float(np.percentile(thumbnail, 85)), 1)
    return np.minimum(thumbnail * (255 / paper) + 0.5, 255).astype(np.uint8)


def _barcodes(page: pdfium.PdfPage, read: Page) -> tuple[str, ...]:
    """OpenCV and zxing are loaded only when they are needed."""
    from pdfio.reader.barcodes import read_barcodes

    return read_barcodes(page, read)
