"""The thumbnail of a searchable scan, for which pdfium would decode millions of pixels to give three thousand."""

import io
from contextlib import suppress

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, JpegImagePlugin

from pdfio.backends.pdfium import Grey, render_grey
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

# The picture is drawn before the hidden text or after it.
_OBJECTS_AT_EACH_END = 3
_LEAST_COVERAGE = 0.9
# JPEG stores the mean of each block of 8 by 8 pixels, so this size needs next to no arithmetic.
_REDUCTION = 8
_LEAST_SIDE = 1000
# Grey levels. A darker picture may be a negative, or a layer of colour that is seen only through a mask.
_DARKEST_PAPER = 160


def scan_thumbnail(page: pdfium.PdfPage) -> Grey:
    """A JPEG that fills the page is drawn from a small copy. Fax and JBIG2 data cannot be decoded in part."""
    count = raw.FPDFPage_CountObjects(page)
    ends = {*range(count)[:_OBJECTS_AT_EACH_END], *range(count)[-_OBJECTS_AT_EACH_END:]}
    for index in sorted(ends):
        handle = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(handle) == raw.FPDF_PAGEOBJ_IMAGE:
            scan = pdfium.PdfImage(handle, page=page)
            if small := _small_copy(page, scan):
                return _drawn_with(page, index, scan, small)
            break
    return render_grey(page, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT)


def _small_copy(page: pdfium.PdfPage, scan: pdfium.PdfImage) -> Image.Image | None:
    matrix, size = scan.get_matrix(), scan.get_px_size()
    covers = abs(matrix.a * matrix.d - matrix.b * matrix.c) > _LEAST_COVERAGE * page.get_width() * page.get_height()
    if not covers or max(size) < _LEAST_SIDE or scan.get_filters(skip_simple=True) != ["DCTDecode"]:
        return None
    # pdfium reads some damaged files that Pillow does not.
    with suppress(OSError, SyntaxError, ValueError):
        jpeg = JpegImagePlugin.JpegImageFile(io.BytesIO(scan.get_data(decode_simple=True)))
        if jpeg.size == size and jpeg.mode in ("L", "RGB"):
            jpeg.draft("L", (max(size[0] // _REDUCTION, 1), max(size[1] // _REDUCTION, 1)))
            small = jpeg.convert("L")
            return small if np.median(np.asarray(small)[::4, ::4]) >= _DARKEST_PAPER else None
    return None


def _drawn_with(page: pdfium.PdfPage, index: int, scan: pdfium.PdfImage, small: Image.Image) -> Grey:
    """The copy takes the scan's place among the page's objects, so that stamps still lie over it."""
    stand_in = pdfium.PdfImage(raw.FPDFPageObj_NewImageObj(page.pdf), page=page)
    raw.FPDFPage_InsertObjectAtIndex(page, stand_in, index)
    raw.FPDFPageObj_SetIsActive(scan, False)
    try:
        stand_in.set_bitmap(pdfium.PdfBitmap.from_pil(small))
        stand_in.set_matrix(scan.get_matrix())
        return render_grey(page, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT)
    finally:
        raw.FPDFPageObj_SetIsActive(scan, True)
        page.remove_obj(stand_in)
        stand_in.close()
