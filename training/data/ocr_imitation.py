"""Text pages as OCR would deliver them: sparsely read, misspelt and shifted, at a fiftieth of the cost of a scan."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from pdfio.page import Line, Page
from pdfio.scan.ocr_budget import END_LENGTH, START_LENGTH, LineEnd, choose_excerpts, is_read_whole
from pdfio.scan.segments import Segment

_PAPER = (595.0, 842.0)
_PIXELS_A_POINT = 1.5
_OTHER_SCRIPT_SHARE = 0.08
# Pages beside a doubtful boundary are read again, more closely, and the head must know those too.
_CLOSELY_READ_SHARE = 0.2
_WITH_DIGIT = re.compile(r"\S*\d\S*")
_FIGURES = re.compile(r"[A-Z\d][A-Z\d .,/-]{1,2}[A-Z\d]")
_CONFUSED = dict(zip("oOlI1i0e5SncB8rt", "00Il|1OcS5ue8Bnf", strict=True))


def imitate_scans(pages: Sequence[Page], seed: int) -> list[Page]:
    error_rate, rng = (
        random.Random(seed).choice((0.003, 0.01, 0.02, 0.05)),
        random.Random(f"{seed}{pages[0].lines[:9]}"),
    )
    scans = [page if page.scanned or not page.lines else _imitated(page, error_rate, rng) for page in pages]
    return (
        list(map(_in_another_script, scans))
        if random.Random(f"script {seed}").random() < _OTHER_SCRIPT_SHARE
        else scans
    )


def _in_another_script(page: Page) -> Page:
    """Of a script that OCR does not know, it reads only the figures."""
    lines = (line._replace(text=" ".join(_WITH_DIGIT.findall(line.text))) for line in page.lines)
    return replace(page, lines=tuple(lines))


def _imitated(page: Page, error_rate: float, rng: random.Random) -> Page:
    size = _PAPER if page.height >= page.width else _PAPER[::-1]
    width, height = (round(side * _PIXELS_A_POINT) for side in size)
    across, down = rng.gauss(0, 0.004), rng.gauss(0, 0.003)
    cells, row, floor = {}, -1, -1.0
    for line in sorted((cell for line in page.lines for cell in line.in_cells()), key=lambda line: line.bottom):
        if line.bottom > floor:
            row, floor = row + 1, line.bottom + 0.004
        em = min(max((line.bottom - line.top) * height / 1.1 * rng.gauss(1, 0.06), 4), 100)
        left, right = (round(min(max(edge, 0), 1) * width) for edge in (line.left, line.right))
        baseline = round(min(line.bottom, 1) * height - 0.2 * em)
        segment = Segment(
            left,
            round(baseline - 0.76 * em),
            max(right, left + 1),
            baseline + 1,
            baseline,
            len(line.text),
            row,
            bool(_FIGURES.search(line.text)),
        )
        cells[segment] = line.text
    segments = sorted(cells, key=lambda segment: (segment.row, segment.left))[:600]
    parts = choose_excerpts(segments, width, height, closely=rng.random() < _CLOSELY_READ_SHARE)
    lines = tuple(
        Line(
            _misread(_excerpt(cells[segment], segment, parts[segment]), error_rate, rng) if segment in parts else "",
            segment.left / width + across,
            (segment.baseline - 0.9 * segment.size) / height + down,
            segment.right / width + across,
            (segment.baseline + 0.2 * segment.size) / height + down,
        )
        for segment in segments
    )
    picture = Image.fromarray(page.thumbnail)
    shift: Any = (across * picture.width, down * picture.height)
    thumbnail = np.asarray(picture.rotate(0.01, Image.Resampling.BILINEAR, translate=shift, fillcolor=255))
    return replace(page, width=size[0], height=size[1], lines=lines, thumbnail=thumbnail, scanned=True)


def _excerpt(text: str, segment: Segment, part: LineEnd) -> str:
    if is_read_whole(segment, part):
        return text
    start, end = (max(1, round(len(text) * ems / segment.length)) for ems in (START_LENGTH, END_LENGTH))
    pieces = {LineEnd.START: text[:start].rsplit(" ", 1)[0], LineEnd.END: text[-end:].split(" ", 1)[-1]}
    return " ".join(piece for which, piece in pieces.items() if which in part)


def _misread(text: str, error_rate: float, rng: random.Random) -> str:
    # A lone figure is what OCR most often loses.
    if len(text) < 3 and rng.random() < 8 * error_rate:
        return ""
    return "".join(_CONFUSED.get(character, "") if rng.random() < error_rate else character for character in text)
