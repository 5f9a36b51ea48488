"""Recognise the separator sheets that offices print, and make one."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial, reduce
from io import BytesIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pdfio.backends.pdfium import Box, Grey
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, Line

_PAPERLESS = "PATCHT"
_STIRLING = (
    "https://github.com/Stirling-Tools/Stirling-PDF",
    "https://github.com/Frooodle/Stirling-PDF",
    "https://stirlingpdf.com",
)
# Widths in inches of the four bars and the spaces between them, from Kodak's specification.
_PATCH_T = np.array([0.08, 0.08, 0.2, 0.08, 0.08, 0.08, 0.2])
_NAMES_ITSELF = re.compile(r"\bpatch[ -]?(?:t\b|code)|separator (?:sheet|page)|divider|trennblatt|trennseite", re.I)
# Standard Patch T sheets carry about 1,000 characters of small print.
_FEW_CHARACTERS, _MOST_CHARACTERS = 500, 2000
# A sheet that is used again and again has few numbers in its instructions, unlike a bill or a form.
_MOST_NUMBERS = 11
_NUMBER = re.compile(r"\d+")
# Grey levels of the thumbnail, from 0 for black, and its pixels.
_SMALL_CODE_LEVEL, _BARS_LEVEL = 205, 190
_BAND_GAP, _TEXT_REACH = 9, 3
_BLOCKS = ((2, 6), (6, 2), (3, 3))
_MOST_DARK_SHARE = 0.5
_PAGE_INCHES = 11.3
_BANDS_AN_INCH = 8
_LEAST_BANDS = 6
# Two rows must cross a barcode, so a clean one is found if it is a fifteenth of an inch high.
_TYPED_ROWS_AN_INCH = 30


def is_separator(
    lines: Sequence[Line],
    thumbnail: Callable[[], Grey],
    values: Collection[str],
    picture: Callable[[Box], Grey],
    long_side: int,
) -> bool:
    """`values` are the user's own barcodes, which may be anywhere. Other codes are sought only where they could be.

    `picture` cuts a region from the level page, which has `long_side` pixels along its longer side.
    """
    characters = sum(map(_characters, lines))
    if characters >= _MOST_CHARACTERS and not values:
        return False
    bare = characters < _FEW_CHARACTERS or any(_NAMES_ITSELF.search(line.text) for line in lines)
    if not (bare or values) and len(set(_NUMBER.findall(" ".join(line.text for line in lines)))) > _MOST_NUMBERS:
        return False
    # A letter may well link to Stirling-PDF, but nothing else says PATCHT.
    wanted = {_PAPERLESS, *values, *(_STIRLING if bare else ())}
    boxes = [(0.0, 0.0, 1.0, 1.0)] if values else _inked_box(thumbnail()) if bare else _dark_blocks(thumbnail(), lines)
    inch = long_side / _PAGE_INCHES
    # On a scan, skew and dirt may leave few rows that can be read.
    row_step = int(inch / _TYPED_ROWS_AN_INCH) if any(line.typeface for line in lines) else 1
    return any(
        _has_patch_t(region, inch)
        or _has_patch_t(region.T, inch)
        or _has_barcode(region, wanted, bool(values), row_step)
        for region in map(picture, boxes)
    )


def _characters(line: Line) -> float:
    """A scanned line is read only in part, or not at all, so it counts by its shape."""
    return len(line.text) if line.typeface else 1.6 * (line.right - line.left) / (line.bottom - line.top + 1e-6)


def _inked_box(thumbnail: Grey) -> list[Box]:
    """Round everything dark on a sheet with little text, where a code may be small."""
    rows, columns = np.nonzero(_darker_throughout(thumbnail, (2, 2), _SMALL_CODE_LEVEL))
    return [_box(rows, columns, 3, 5)] if 0 < len(rows) < _MOST_DARK_SHARE * thumbnail.size else []


def _dark_blocks(thumbnail: Grey, lines: Sequence[Line]) -> list[Box]:
    """Round each dark patch that stands clear of typed text, and so may be bars. Few pages of text have one."""
    if not _blocks(thumbnail).size or np.mean(thumbnail < _BARS_LEVEL) > _MOST_DARK_SHARE:
        return []
    clear = thumbnail.copy()
    for line in lines:
        if line.typeface:
            left, right = int(line.left * THUMBNAIL_WIDTH), int(line.right * THUMBNAIL_WIDTH)
            top, bottom = int(line.top * THUMBNAIL_HEIGHT), int(line.bottom * THUMBNAIL_HEIGHT)
            # A heading's band or a table's row runs on beside its text.
            clear[top : bottom + 1, max(left - _TEXT_REACH, 0) : right + _TEXT_REACH] = 255
    rows, columns = _blocks(clear)
    bands = np.split(order := np.argsort(rows), np.flatnonzero(np.diff(rows[order]) > _BAND_GAP) + 1)
    return [_box(rows[band], columns[band], 3, 8) for band in bands if len(band)]


def _blocks(thumbnail: Grey) -> np.ndarray:
    return np.hstack([np.nonzero(_darker_throughout(thumbnail, shape, _BARS_LEVEL)) for shape in _BLOCKS])


def _darker_throughout(thumbnail: np.ndarray, shape: tuple[int, int], level: int) -> np.ndarray:
    """For each window of this shape, at its top left corner."""
    dark = thumbnail < level
    for side in shape:
        dark = reduce(np.logical_and, (dark[step : len(dark) - side + 1 + step] for step in range(side))).T
    return dark


def _box(rows: np.ndarray, columns: np.ndarray, before: int, after: int) -> Box:
    left, right = max(columns.min() - before, 0), min(columns.max() + after, THUMBNAIL_WIDTH)
    top, bottom = max(rows.min() - before, 0), min(rows.max() + after, THUMBNAIL_HEIGHT)
    return left / THUMBNAIL_WIDTH, top / THUMBNAIL_HEIGHT, right / THUMBNAIL_WIDTH, bottom / THUMBNAIL_HEIGHT


def _has_barcode(pixels: Grey, wanted: Collection[str], any_kind: bool, row_step: int) -> bool:
    import zxingcpp

    kinds, read = zxingcpp.BarcodeFormat, partial(zxingcpp.read_barcodes, try_invert=False)
    bars = [kinds.Code39, kinds.Code128]
    if any_kind or row_step <= 1:
        found = read(pixels, zxingcpp.BarcodeFormats([kinds.All] if any_kind else [*bars, kinds.QRCode]))
    else:
        found = read(pixels, zxingcpp.BarcodeFormats([kinds.QRCode]))
        for side in (pixels, pixels.T):
            found += read(np.ascontiguousarray(side[::row_step]), zxingcpp.BarcodeFormats(bars), try_rotate=False)
    return any(barcode.text in wanted for barcode in found)


def _has_patch_t(pixels: Grey, inch: float) -> bool:
    """Whether the bars of Patch T run down the picture for most of an inch, either way round."""
    margin = round(inch)
    bands = np.pad(pixels[:: max(1, round(inch / _BANDS_AN_INCH))] < 128, ((0, 0), (margin, margin)))
    edges = np.flatnonzero(np.diff(bands.ravel()))
    if len(edges) < 8:
        return False
    # Each window is the space before, the seven widths, and the space after.
    windows = sliding_window_view(np.diff(edges, prepend=0, append=bands.size), 9)[::2]
    total = windows[:, 1:8].sum(axis=1)
    shape = windows[:, 1:8] / total[:, None] * _PATCH_T.sum()
    error = np.minimum(abs(shape - _PATCH_T).max(axis=1), abs(shape - _PATCH_T[::-1]).max(axis=1))
    stands_alone = windows[:, [0, 8]].min(axis=1) > 0.15 * total
    found = (error < 0.03) & stands_alone & (total > 0.45 * inch) & (total < 1.7 * inch)
    band, start = np.divmod(edges[::2][: len(found)][found], bands.shape[1])
    return any(
        np.count_nonzero((abs(start - x) < 0.1 * inch) & (band >= y) & (band < y + _LEAST_BANDS)) >= _LEAST_BANDS
        for y, x in zip(band, start, strict=True)
    )


def separator_sheet() -> bytes:
    """A one-page PDF that fits A4 and Letter, with Patch T bars and the `PATCHT` barcode."""
    from reportlab.graphics.barcode.code128 import Code128
    from reportlab.lib.pagesizes import A4
    from reportlab.lib.units import inch
    from reportlab.pdfgen.canvas import Canvas

    width, height = A4
    canvas = Canvas(pdf := BytesIO(), A4, invariant=True)
    canvas.setTitle("Separator sheet")
    starts = (np.cumsum(_PATCH_T) - _PATCH_T) * inch
    for start, thickness in zip(starts[::2], _PATCH_T[::2] * inch, strict=True):
        canvas.rect(inch, height - inch - start - thickness, width - 2 * inch, thickness, stroke=0, fill=1)
        canvas.rect(inch, inch + start, width - 2 * inch, thickness, stroke=0, fill=1)
    barcode = Code128(_PAPERLESS, barWidth=3, barHeight=1.2 * inch)
    barcode.drawOn(canvas, (width - barcode.width) / 2, height / 2 - 1.5 * inch)
    canvas.setFont("Helvetica-Bold", 32)
    canvas.drawCentredString(width / 2, height / 2 + inch, "Separator sheet")
    canvas.setFont("Helvetica", 14)
    canvas.drawCentredString(width / 2, height / 2 + 0.5 * inch, "Put one between documents. It can be used again.")
    canvas.drawCentredString(width / 2, height / 2 - 1.8 * inch, _PAPERLESS)
    canvas.save()
    return pdf.getvalue()
