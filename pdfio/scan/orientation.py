"""Which way up a scan is."""

from dataclasses import dataclass

from pdfio.scan.cleanup import CleanScan
from pdfio.scan.line_reader import LineReader, Readings
from pdfio.scan.ocr_budget import LineEnd, choose_excerpts
from pdfio.scan.recogniser import Recognised, Recogniser
from pdfio.scan.segments import Segment, find_segments, runs_sideways, text_ink

_MOST_PROBES = 7
_DECISIVE = 2.0
# Evidence is counted in clearly read lines. With less than this, the page stays as it lies.
_LEAST_TO_TURN = 0.7
_CLEARLY_READ = 0.9
# The recogniser's confidence when it guesses, and how much higher it is when certain.
_GUESSING, _TO_CERTAINTY = 0.7, 0.27
# A line that reads with this confidence needs only a glance the other way up.
_PROBABLY_READ = 0.9


@dataclass(frozen=True)
class Layout:
    """A sheet after `quarters` clockwise turns, with its segments and the parts of them worth reading."""

    quarters: int
    segments: list[Segment]
    excerpts: dict[Segment, LineEnd]
    reader: LineReader


def upright_layout(sheet: CleanScan, recogniser: Recogniser, readings: dict[int, Readings] | None = None) -> Layout:
    """The shapes of the letters suggest the direction of the lines; the recogniser's confidence confirms it.

    `readings` gains what is read at each turn, and lines that it holds already are not read again.
    """
    ink, known = text_ink(sheet.level), {} if readings is None else readings

    def layout(quarters: int) -> Layout:
        turned = sheet.turned(quarters)
        segments = find_segments(text_ink(turned.level) if quarters else ink, sheet.speck_share > 0)
        height, width = turned.level.shape
        excerpts = choose_excerpts(segments, width, height) if segments else {}
        return Layout(quarters, segments, excerpts, LineReader(turned, recogniser, known.setdefault(quarters, {})))

    candidates, evidence = {}, dict[int, float]()
    for quarters in (1, 0) if runs_sideways(ink) else (0, 1):
        candidates[quarters] = layout(quarters)
        evidence[quarters] = _evidence_upright(candidates[quarters])
        if abs(evidence[quarters]) >= _DECISIVE:
            break
    quarters = max(evidence, key=lambda quarters: abs(evidence[quarters]))
    if abs(evidence[quarters]) < _LEAST_TO_TURN:
        quarters = 0
    elif evidence[quarters] < 0:
        quarters += 2
    return candidates.get(quarters) or layout(quarters)


def _evidence_upright(layout: Layout) -> float:
    """Positive if lines read better as they lie than upside down, negative if worse, near zero if neither reads."""
    reader, middle = layout.reader, len(layout.reader.sheet.level) / 2
    # A fax line or a stamp in the margin may lie the other way up from the page.
    probes = sorted(layout.excerpts, key=lambda line: abs(line.baseline - middle) / middle - min(line.length, 6) / 3)
    evidence = 0.0
    for segment in probes[:_MOST_PROBES]:
        lying = reader.read(segment, layout.excerpts[segment])
        if (legible := _legibility(lying)) < _CLEARLY_READ:
            read = reader.recogniser.glance if lying.confidence >= _PROBABLY_READ else reader.recogniser.read
            legible -= _legibility(read(reader.picture(segment, layout.excerpts[segment])[::-1, ::-1]))
        evidence += legible
        if abs(evidence) >= _DECISIVE:
            break
    return evidence


def _legibility(reading: Recognised) -> float:
    """From 0 for a guess to 1 for several characters read with certainty."""
    return min(max((reading.confidence - _GUESSING) / _TO_CERTAINTY, 0), 1) * min(
        len(reading.text.replace(" ", "")) / 6, 1
    )
