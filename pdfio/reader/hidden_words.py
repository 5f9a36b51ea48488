"""The words that a page shows only as a picture, in the page's own coordinates."""

import math
from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.export.hidden_text import Word
from pdfio.reader.needs_ocr import is_garbage
from pdfio.reader.text_layer import text_lines
from pdfio.scan.orientation import Layout
from pdfio.scan.words import scanned_words

Rectangle = tuple[float, float, float, float]
_COVERS = (raw.FPDF_ANNOT_REDACT, raw.FPDF_ANNOT_SQUARE)


def hidden_words(page: pdfium.PdfPage, layout: Layout) -> Iterator[Word]:
    """`layout` is that of the page under its present rotation. Words that are text already are left out."""
    to_page = _from_pixels(page, layout.reader.sheet.pixels.shape)
    scale = math.sqrt(abs(np.linalg.det(to_page[:, :2])))
    left, bottom, right, top = np.array([*_typed(page), *_blacked_out(page)]).reshape(-1, 4).T
    for word in scanned_words(layout):
        start, end = to_page @ (*word.start, 1), to_page @ (*word.end, 1)
        run, size = end - start, scale * word.size
        # Each word is set level: on a slant, pdftotext breaks it into pieces.
        across, up = (int(np.sign(run[0])), 0) if abs(run[0]) > abs(run[1]) else (0, int(np.sign(run[1])))
        x, y = (start + end) / 2 + 0.3 * size * np.array([-up, across])
        if not ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).any():
            yield Word(word.text, start[0], start[1], (across, up), math.hypot(*run), size)


def _from_pixels(page: pdfium.PdfPage, shape: tuple[int, ...]) -> np.ndarray:
    rows, columns = shape
    convert = pdfium.PdfPosConv(page, (0, 0, columns, rows, 0)).to_page
    origin, right, below = (np.array(convert(*corner)) for corner in ((0, 0), (columns, 0), (0, rows)))
    return np.column_stack([(right - origin) / columns, (below - origin) / rows, origin])


def _typed(page: pdfium.PdfPage) -> list[Rectangle]:
    text = page.get_textpage()
    if not (lines := text_lines(page, text)) or is_garbage(text, lines):
        return []
    return [text.get_rect(index) for index in range(text.count_rects())]


def _blacked_out(page: pdfium.PdfPage) -> list[Rectangle]:
    """What someone covered or marked for redaction must not be found by a search."""
    covers, box = [], raw.FS_RECTF()
    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, position)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in _COVERS and (kind == raw.FPDF_ANNOT_REDACT or raw.FPDFAnnot_HasKey(annotation, b"IC")):
            raw.FPDFAnnot_GetRect(annotation, box)
            (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
            covers.append((left, bottom, right, top))
        raw.FPDFPage_CloseAnnot(annotation)
    return covers
