"""A page's barcodes. Searching a whole page costs several times as much as reading it, so only dark patches are."""

import re
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np
import pypdfium2 as pdfium
import zxingcpp

from pdfio.backends.pdfium import Box, Grey, fitted_size, render_grey
from pdfio.page import Line, Page

# Pixels along the longer side: 200 dpi on A4 to read a code, and half a millimetre each to find one.
_READING_SIDE, _FINDING_SIDE = 2340, 585
# In the latter. A patch is as large as the smallest codes, and its margin holds their quiet zone.
_PATCHES, _MARGIN = ((7, 7), (20, 4), (4, 20)), 14
# Half of a code is ink. This grey level leaves room for coloured ink.
_LIGHTEST_PATCH = 190
_TWO_WORDS = re.compile(r"[^\W\d_]{2} [^\W\d_]{2}")


def read_barcodes(page: pdfium.PdfPage, read: Page) -> tuple[str, ...]:
    """From the top of the page down. A scan may be faded or uneven, so all of it is searched."""
    size = fitted_size(page, _READING_SIDE)
    boxes = [(0.0, 0.0, 1.0, 1.0)] if read.scanned else _dark_bands(_without_text(page, read.lines))
    return tuple(found.text for box in boxes for found in zxingcpp.read_barcodes(render_grey(page, *size, box)))


def _without_text(page: pdfium.PdfPage, lines: Sequence[Line]) -> Grey:
    """A code may be set in a font, so only typefaces that set several lines of words are cleared."""
    small = render_grey(page, *(size := fitted_size(page, _FINDING_SIDE)))
    worded = Counter(line.typeface for line in lines if line.typeface and _TWO_WORDS.search(line.text))
    for cell in (cell for line in lines if worded[line.typeface] > 1 for cell in line.in_cells()):
        left, top, right, bottom = (max(round(edge * side), 0) for edge, side in zip(cell[1:5], size * 2, strict=True))
        small[top:bottom, left:right] = 255
    return small


def _dark_bands(small: Grey) -> list[Box]:
    dark = np.logical_or.reduce([cv2.blur(small, patch) < _LIGHTEST_PATCH for patch in _PATCHES])
    (height, width), rows = small.shape, np.flatnonzero(dark.any(axis=1))
    boxes: list[Box] = []
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 2 * _MARGIN) + 1) if len(rows) else ():
        columns = np.flatnonzero(dark[band].any(axis=0))
        corners = np.array([columns[0] - _MARGIN, band[0] - _MARGIN, columns[-1] + _MARGIN, band[-1] + _MARGIN])
        boxes.append(tuple((corners / (width, height, width, height)).clip(0, 1).tolist()))
    return boxes
