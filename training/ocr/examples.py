"""Strips from real and simulated scans, with their text."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from pdfio.backends.pdfium import Grey
from pdfio.reader import page_picture
from pdfio.reader.needs_ocr import SCAN_COVERAGE, artwork
from pdfio.reader.text_layer import text_lines, upright_text
from pdfio.scan.cleanup import level_sheet
from pdfio.scan.ocr_budget import LineEnd
from pdfio.scan.orientation import upright_layout
from pdfio.scan.recogniser import bundled_model, load_recogniser
from training.data.scan_simulation import scan_pdf
from training.data.sources import LabelledFile
from training.ocr.matching import PrintedText

_LINES_A_PAGE = 40
# In ems. Tables would give little but short lines, so those under the first length are chosen less often.
_SHORT_LINE, _LONGEST_LINE = 8, 20
_FIGURES_WEIGHT = 3
_UPSIDE_DOWN_SHARE = 0.02
_ONE_PUBLISHER_IN = 8


class Example(NamedTuple):
    """`certainties` has a probability for each character of `text`."""

    strip: Grey
    text: str
    certainties: np.ndarray


def is_held_out(file: LabelledFile) -> bool:
    """Some publishers' typefaces are left unseen, so that thresholds can be chosen on them."""
    return not file.stream and zlib.crc32(file.held_out_with.encode()) % _ONE_PUBLISHER_IN == 0


def chosen_files(files: Sequence[LabelledFile], count: int) -> list[Path]:
    """A publisher counts by the square root of its number of files. A file may come several times."""
    files = [file for file in files if not is_held_out(file)]
    sizes = Counter(file.stream or file.held_out_with for file in files)
    weights = np.array([sizes[file.stream or file.held_out_with] for file in files]) ** -0.5
    return [
        files[index].path for index in np.random.default_rng(0).choice(len(files), count, p=weights / weights.sum())
    ]


def examples_in(path: Path, seed: int) -> Iterator[Example]:
    """From one page of the file.

    A page with a text layer is scanned in simulation, and the full network's readings are corrected by that layer.
    A real scan is read by PP-OCR as it was published, which is slower and makes fewer mistakes.
    """
    rng, recogniser = np.random.default_rng(seed), replace(load_recogniser(), quick=None)
    pixels, printed = _scanned_page(path, rng)
    teacher = recogniser if printed else load_recogniser(bundled_model())
    layout = upright_layout(level_sheet(pixels), recogniser)
    weights = [min(line.length, _SHORT_LINE) * (_FIGURES_WEIGHT if line.figures else 1) for line in layout.segments]
    for index in np.argsort(rng.exponential(size=len(weights)) / weights)[:_LINES_A_PAGE]:
        segment = layout.segments[index]
        part = None if segment.length < _LONGEST_LINE else (LineEnd.START, LineEnd.END)[rng.integers(2)]
        picture = layout.reader.picture(segment, part)
        if rng.random() < _UPSIDE_DOWN_SHARE:
            picture = picture[::-1, ::-1]
        text, _, certainties, _ = teacher.full.characters(teacher.strip(picture))
        if printed and (right := printed.closest(text)):
            text, certainties = right, np.ones(len(right), np.float32)
        yield Example(recogniser.strip(picture), text, certainties)


def _scanned_page(path: Path, rng: np.random.Generator) -> tuple[Grey, PrintedText | None]:
    with pdfium.PdfDocument(path) as pdf, pdfium.PdfDocument.new() as single, TemporaryDirectory() as folder:
        page = pdf[index := int(rng.integers(len(pdf)))]
        if artwork(page).coverage > SCAN_COVERAGE:
            return page_picture(page), None
        single.import_pages(pdf, [index])
        single.save(printed := Path(folder, "printed.pdf"))
        scan_pdf(printed, scanned := Path(folder, "scanned.pdf"), int(rng.integers(1 << 30)))
        text = " ".join(line.text for line in text_lines(page, upright_text(page)))
        with pdfium.PdfDocument(scanned) as scan:
            return page_picture(scan[0]), PrintedText(text)
