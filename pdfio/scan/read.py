"""A page's picture as a `Page`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from pdfio.backends.pdfium import Box, Grey
from pdfio.options import ReadOptions
from pdfio.page import Line, Page, Readings
from pdfio.scan.blanks import written_sheet
from pdfio.scan.cleanup import CleanScan, level_sheet
from pdfio.scan.ocr_budget import choose_excerpts
from pdfio.scan.orientation import Layout, upright_layout
from pdfio.scan.recogniser import Recogniser, load_recogniser
from pdfio.scan.segments import Segment
from pdfio.separators import is_separator

# In ems.
_LONGEST_DIRT = 2.5


def read_scan(
    pixels: Grey,
    size: tuple[float, float],
    options: ReadOptions,
    facing: Iterable[Grey] = (),
    on_layout: Callable[[Layout], None] | None = None,
    readings: Readings | None = None,
) -> Page:
    """`size` is the picture's width and height in points. `facing` gives the pages that may be its other side."""

    def recogniser() -> Recogniser:
        return replace(load_recogniser(options.ocr_model), readings=readings)

    sheet = level_sheet(pixels)
    if (written := written_sheet(sheet, recogniser, facing)) is None:
        return Page(*size, (), sheet.thumbnail(), scanned=True, blank=True)
    layout = upright_layout(written, recogniser())
    if on_layout:
        on_layout(layout)
    reader = layout.reader
    if options.whole_page:
        texts = {segment: reader.text(segment, None) for segment in layout.segments}
    else:
        excerpts = layout.excerpts
        if options.closely and layout.segments:
            rows, columns = reader.sheet.level.shape
            excerpts = choose_excerpts(layout.segments, columns, rows, closely=True)
        texts = {segment: reader.text(segment, part) for segment, part in excerpts.items()}
    # A short mark that was read and says nothing is dirt.
    kept = [segment for segment in layout.segments if texts.get(segment) != "" or segment.length > _LONGEST_DIRT]
    lines = tuple(_line(segment, texts.get(segment, ""), reader.sheet.level.shape) for segment in kept)
    thumbnail = reader.sheet.thumbnail()
    separator = is_separator(
        lines, lambda: thumbnail, options.separator_barcodes, partial(_region, reader.sheet), max(pixels.shape)
    )
    width, height = size[::-1] if layout.quarters % 2 else size
    return Page(width, height, lines, thumbnail, rotation=90 * layout.quarters, scanned=True, separator=separator)


def _region(sheet: CleanScan, box: Box) -> Grey:
    return sheet.crop(*np.multiply(box, sheet.level.shape[::-1] * 2))


def _line(segment: Segment, text: str, shape: tuple[int, ...]) -> Line:
    """The box is that of the type, as in a text layer, so its height does not depend on which letters occur."""
    height, width = shape
    top, bottom = segment.baseline - 0.9 * segment.size, segment.baseline + 0.2 * segment.size
    return Line(text, segment.left / width, max(top / height, 0), segment.right / width, min(bottom / height, 1))
