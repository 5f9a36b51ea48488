"""Open a file in pdfium and draw its pages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from pdfio.backends.qpdf import spellings
from pdfio.errors import PdfError

Grey = NDArray[np.uint8]
# Left, top, right and bottom, as fractions of the page.
Box = tuple[float, float, float, float]

# pypdfium2 asks for a rebuild at every XFA form; the form's static pages are all that is needed.
logging.getLogger("pypdfium2._helpers.document").setLevel(logging.ERROR)


@contextmanager
def open_document(file: Path | bytes, password: str | None = None) -> Iterator[pdfium.PdfDocument]:
    """The file with its forms loaded. Any pdfium failure while it is open becomes a `PdfError`."""
    try:
        with unlocked(file, password) as pdf:
            pdf.init_forms()
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise PdfError("password_required", "The file is encrypted. Give its password.") from error
        raise PdfError("damaged_file", f"The file is damaged: {error} Save or scan it again.") from error


def unlocked(file: Path | bytes, password: str | None) -> pdfium.PdfDocument:
    """pdfium tries a password as UTF-8 and as Latin-1, so other spellings are handed to it as Latin-1."""
    *earlier, last = [password or None, *(spelling.decode("latin-1") for spelling in spellings(password or "")[1:])]
    for attempt in earlier:
        try:
            return pdfium.PdfDocument(file, password=attempt)
        except pdfium.PdfiumError as error:
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise
    return pdfium.PdfDocument(file, password=last)


def render_grey(page: pdfium.PdfPage, width: int, height: int, box: Box = (0, 0, 1, 1)) -> Grey:
    """A part of the page's content, when the whole is stretched to exactly this many pixels."""
    left, top, right, bottom = (round(edge * side) for edge, side in zip(box, (width, height) * 2, strict=True))
    columns, rows = max(right - left, 1), max(bottom - top, 1)
    bitmap = pdfium.PdfBitmap.new_native(columns, rows, raw.FPDFBitmap_Gray)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, columns, rows)
    raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, width, height, 0, 0)
    return bitmap.to_numpy().reshape(rows, columns)


def fitted_size(page: pdfium.PdfPage, long_side: int) -> tuple[int, int]:
    """The page's shape in pixels, with this many along its longer side."""
    width, height = page.get_size()
    scale = long_side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))
