"""A page's picture as a `Page`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from pdfio.backends.pdfium import Box, Grey
from pdfio.options import ReadOptions
from pdfio.page import Line, Page
from pdfio.scan.blanks import written_sheet
from pdfio.scan.cleanup import CleanScan, level_sheet
from pdfio.scan.line_reader import LineReader
from pdfio.scan.notes import ScanNotes, Survey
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
    notes: ScanNotes | None = None,
) -> Page:
    """`size` is the picture's width and height in points. `facing` gives the pages that may be its other side.

    What is found is added to `notes`, and what they hold already is not sought again.
    """
    notes, recogniser = notes or ScanNotes(), partial(load_recogniser, options.ocr_model)

    def full_recogniser() -> Recogniser:
        """The quick network has never seen pale or mirrored print."""
        return replace(recogniser(), quick=None)

    if survey := notes.survey:
        # Lines are cut from the original, so of the cleaned picture only the size matters.
        sheet = CleanScan(pixels, np.broadcast_to(np.uint8(255), survey.shape), survey.to_pixels, 0, 0)
        reader, excerpts = LineReader(sheet, recogniser(), notes.readings[survey.quarters]), None
    else:
        sheet = level_sheet(pixels)
        if (written := written_sheet(sheet, full_recogniser, facing)) is None:
            return Page(*size, (), sheet.thumbnail(), scanned=True, blank=True)
        layout = upright_layout(written, recogniser(), notes.readings)
        if on_layout:
            on_layout(layout)
        reader, sheet, excerpts = layout.reader, layout.reader.sheet, layout.excerpts
        survey = Survey(layout.quarters, layout.segments, sheet.level.shape, sheet.to_pixels, sheet.thumbnail())
        # Lines of very pale ink are cut from a developed copy, which is not kept.
        notes.survey = survey if sheet.pixels is pixels else None
    reader = replace(reader, checks_numbers=options.closely or options.whole_page)
    if options.whole_page or not survey.segments:
        texts = {segment: reader.text(segment, None) for segment in survey.segments}
    else:
        if options.closely or excerpts is None:
            excerpts = choose_excerpts(survey.segments, survey.shape[1], survey.shape[0], options.closely)
        texts = {segment: reader.text(segment, part) for segment, part in excerpts.items()}
    # A short mark that was read and says nothing is dirt.
    kept = [segment for segment in survey.segments if texts.get(segment) != "" or segment.length > _LONGEST_DIRT]
    lines = tuple(_line(segment, texts.get(segment, ""), survey.shape) for segment in kept)
    separator = is_separator(
        lines, lambda: survey.thumbnail, options.separator_barcodes, partial(_region, sheet), max(pixels.shape)
    )
    width, height = size[::-1] if survey.quarters % 2 else size
    return Page(width, height, lines, survey.thumbnail, 90 * survey.quarters, scanned=True, separator=separator)


def _region(sheet: CleanScan, box: Box) -> Grey:
    return sheet.crop(*np.multiply(box, sheet.level.shape[::-1] * 2))


def _line(segment: Segment, text: str, shape: tuple[int, ...]) -> Line:
    """The box is that of the type, as in a text layer, so its height does not depend on which letters occur."""
    height, width = shape
    top, bottom = segment.baseline - 0.9 * segment.size, segment.baseline + 0.2 * segment.size
    return Line(text, segment.left / width, max(top / height, 0), segment.right / width, min(bottom / height, 1))
