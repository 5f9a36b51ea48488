"""Whether a page's text layer says what the page shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.page import Line
from pdfio.reader.text_layer import sample_characters

SCAN_COVERAGE = 0.5

# Control codes, private-use characters and the replacement character.
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SYMBOL = re.compile(r"[!\"#$%&'()*+;<=>?@\[\\\]^`{|}~\xa1-\xbf]")
_REPEATS = re.compile(r"([^\w ])(?: ?\1){2,}")
_SAMPLE_LENGTH = 1000
_MOST_STAMP_CHARACTERS = 400
_LEAST_OUTLINED_LETTERS = 300


class Artwork(NamedTuple):
    """`coverage` is the share of the page under images; `pixels` is the size of one that fills it."""

    coverage: float
    pixels: tuple[int, int] | None
    paths: int


def is_garbage(text: pdfium.PdfTextPage, lines: Sequence[Line]) -> bool:
    """Whether most characters are glyph numbers, from fonts that do not say which letters they draw."""
    content = " ".join(line.text for line in lines)
    content = _REPEATS.sub("", " ".join(content.split()[:: 1 + len(content) // _SAMPLE_LENGTH]))
    unmapped, symbols = len(_UNMAPPED.findall(content)), len(_SYMBOL.findall(content))
    if unmapped > 0.25 * len(content) or (len(content) > 40 and unmapped + symbols > 0.4 * len(content)):
        return True
    if unmapped + symbols < 0.05 * len(content):
        return False
    errors = [raw.FPDFText_HasUnicodeMapError(text.raw, index) == 1 for index in sample_characters(text)]
    return sum(errors) > len(errors) / 2


def is_hidden(text: pdfium.PdfTextPage) -> bool:
    """Whether most of the text is invisible, as that which an OCR program lays over a scan is."""
    modes = [
        raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text.raw, index))
        for index in sample_characters(text)
    ]
    return modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2


def is_only_a_stamp(page: pdfium.PdfPage, lines: Sequence[Line], hidden: bool) -> bool:
    """Whether a little text was added to a page whose own words are a picture."""
    characters = sum(len(line.text) for line in lines)
    in_body = sum(len(line.text) for line in lines if 0.12 < line.top < 0.88)
    if characters > _MOST_STAMP_CHARACTERS * 2 or in_body > (40 if hidden else _MOST_STAMP_CHARACTERS / 2):
        return False
    art = artwork(page)
    return art.coverage > SCAN_COVERAGE or (art.paths > _LEAST_OUTLINED_LETTERS and in_body < 40)


def artwork(page: pdfium.PdfPage) -> Artwork:
    width, height = page.get_size()
    coverage, pixels, paths = 0.0, None, 0
    for item in page.get_objects(filter=(raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)):
        if not isinstance(item, pdfium.PdfImage):
            paths += 1
            continue
        share, placed = 1 / (width * height), item
        while placed is not None:
            matrix = placed.get_matrix()
            share, placed = share * abs(matrix.a * matrix.d - matrix.b * matrix.c), placed.container
        coverage += share
        if abs(share - 1) < 0.005:
            pixels = max(pixels or (0, 0), item.get_px_size())
    return Artwork(coverage, pixels, paths)
