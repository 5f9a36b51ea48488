"""Recognise the separator sheets that offices print, and make one."""

import re
from collections.abc import Collection, Sequence
from io import BytesIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pdfio.backends.pdfium import Box, Grey
from pdfio.page import Line

_PAPERLESS = "PATCHT"
_STIRLING = (
    "https://github.com/Stirling-Tools/Stirling-PDF",
    "https://github.com/Frooodle/Stirling-PDF",
    "https://stirlingpdf.com",
)
# Widths in inches of the four bars and the spaces between them, from Kodak's specification.
_PATCH_T = np.array([0.08, 0.08, 0.2, 0.08, 0.08, 0.08, 0.2])
_NAMES_ITSELF = re.compile(r"\bpatch[ -]?(?:t\b|code)|separator (?:sheet|page)|divider|trennblatt|trennseite", re.I)
_MOST_CHARACTERS = 500
_PAGE_INCHES = 11.3
_BANDS_AN_INCH = 8
_LEAST_BANDS = 6


def search_box(lines: Sequence[Line], thumbnail: Grey, values: Collection[str]) -> Box | None:
    """Where to look for a code, as fractions of the page, or None: most pages are spared the search.

    A separator has a dark block, and little text or text that names the sheet. A user's own barcode may be anywhere.
    """
    if values:
        return 0, 0, 1, 1
    pairs = np.maximum(thumbnail[:, 1:], thumbnail[:, :-1])
    rows, columns = np.nonzero(np.maximum(pairs[1:], pairs[:-1]) < 205)
    if not 0 < len(rows) < 0.5 * thumbnail.size:
        return None
    # A line that was not read counts by its shape.
    characters = sum(
        len(line.text) or 1.6 * (line.right - line.left) / (line.bottom - line.top + 1e-6) for line in lines
    )
    named = characters < 4 * _MOST_CHARACTERS and any(_NAMES_ITSELF.search(line.text) for line in lines)
    if characters >= _MOST_CHARACTERS and not named:
        return None
    height, width = thumbnail.shape
    left, right = max(columns.min() - 3, 0) / width, min(columns.max() + 5, width) / width
    return left, max(rows.min() - 3, 0) / height, right, min(rows.max() + 5, height) / height


def is_separator(region: Grey, long_side: int, values: Collection[str]) -> bool:
    """`region` is cut from a level page that has `long_side` pixels along its longer side."""
    inch = long_side / _PAGE_INCHES
    return _has_patch_t(region, inch) or _has_patch_t(region.T, inch) or _has_barcode(region, values)


def _has_barcode(pixels: Grey, values: Collection[str]) -> bool:
    """Whether a barcode says one of `values`, or what paperless-ngx's or Stirling-PDF's sheets say."""
    import zxingcpp

    wanted = {_PAPERLESS, *_STIRLING, *values}
    kinds = zxingcpp.BarcodeFormat
    formats = zxingcpp.BarcodeFormats([kinds.All] if values else [kinds.Code39, kinds.Code128, kinds.QRCode])
    return any(barcode.text in wanted for barcode in zxingcpp.read_barcodes(pixels, formats, try_invert=False))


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
