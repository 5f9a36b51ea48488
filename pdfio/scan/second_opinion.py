"""A closer look at which way up a scan is, for when its part is to be turned or given text."""

from dataclasses import replace

from pdfio.scan.ocr_budget import LineEnd
from pdfio.scan.orientation import Layout, upright_layout
from pdfio.scan.recogniser import Recognised

_MOST_LINES = 10
# In characters that were read with certainty.
_ENOUGH, _LEAST = 30, 8
_LEAST_RATIO = 2.0
_GUESSING = 0.75


def checked_layout(layout: Layout) -> tuple[Layout, bool]:
    """The layout, turned over if it reads far better that way, and whether it is now upright beyond doubt."""
    lying, inverted = _legible_both_ways(layout)
    if inverted < max(_LEAST, _LEAST_RATIO * lying):
        return layout, lying >= max(_LEAST, _LEAST_RATIO * inverted)
    turned = upright_layout(layout.reader.sheet.turned(2), layout.reader.recogniser)
    if turned.quarters:
        return layout, False
    return replace(turned, quarters=(layout.quarters + 2) % 4), True


def _legible_both_ways(layout: Layout) -> tuple[float, float]:
    reader, lying, inverted = layout.reader, 0.0, 0.0
    for segment in sorted(layout.segments, key=lambda segment: -segment.marks)[:_MOST_LINES]:
        lying += _certain_characters(reader.read(segment, LineEnd.START))
        inverted += _certain_characters(reader.recogniser.read(reader.picture(segment, LineEnd.START)[::-1, ::-1]))
        if lying >= _ENOUGH + _LEAST_RATIO * inverted:
            break
    return lying, inverted


def _certain_characters(reading: Recognised) -> float:
    return sum(map(str.isalnum, reading.text)) * max(reading.confidence - _GUESSING, 0) / (1 - _GUESSING)
