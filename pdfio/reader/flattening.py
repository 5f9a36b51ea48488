"""Make what was filled in or written on a page part of its content, in memory."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_WRITTEN_ON = {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP}
_NOTE_SIZE = 10


def flattened_page(pdf: pdfium.PdfDocument, index: int) -> tuple[pdfium.PdfPage, bool]:
    """The page, and whether it has any field or comment."""
    page = pdf[index]
    kinds, undrawn_notes = set(), list[tuple[str, float, float]]()
    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, position)
        kinds.add(kind := raw.FPDFAnnot_GetSubtype(annotation))
        if kind == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
            undrawn_notes += _note_lines(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
    if kinds & _WRITTEN_ON:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = pdf[index]
    # Viewers draw a note that has no appearance; pdfium does not.
    for words, x, y in undrawn_notes:
        item = raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", _NOTE_SIZE)
        encoded = ctypes.create_string_buffer((words + "\0").encode("utf-16-le"))
        raw.FPDFText_SetText(item, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(item, 1, 0, 0, 1, x, y)
        raw.FPDFPage_InsertObject(page, item)
    return page, bool(kinds - {raw.FPDF_ANNOT_LINK})


def _note_lines(annotation: raw.FPDF_ANNOTATION) -> Iterator[tuple[str, float, float]]:
    size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
    contents, box = (ctypes.c_ushort * (size // 2))(), raw.FS_RECTF()
    raw.FPDFAnnot_GetStringValue(annotation, b"Contents", contents, size)
    raw.FPDFAnnot_GetRect(annotation, box)
    for row, words in enumerate(bytes(contents)[:-2].decode("utf-16-le", "replace").splitlines(), 1):
        if words.strip():
            yield words, box.left, max(box.top, box.bottom) - 1.2 * _NOTE_SIZE * row
