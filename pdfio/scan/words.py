"""Every word of a scan, with its place in the picture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pdfio.scan.cleanup import INK_LEVEL
from pdfio.scan.orientation import Layout

# A word's width for each character, against that of its line, beyond which a gap was not the space that was read.
_MOST_PITCH_RATIO = 2.2


class ScannedWord(NamedTuple):
    """The two ends of its baseline and its type size, in pixels of the picture as it was before it was levelled."""

    text: str
    start: tuple[float, float]
    end: tuple[float, float]
    size: float


def scanned_words(layout: Layout) -> Iterator[ScannedWord]:
    """In reading order."""
    sheet = layout.reader.sheet
    scale = float(np.hypot(*sheet.to_pixels[:2, 0]))
    for segment in layout.segments:
        if not (words := layout.reader.text(segment, None).split()):
            continue
        darkest = sheet.level[segment.top : segment.bottom, segment.left : segment.right].min(axis=0)
        for word, span in zip(words, _spans(words, darkest < INK_LEVEL), strict=True):
            start, end = (sheet.to_pixels[:2] @ (segment.left + x, segment.baseline, 1) for x in span)
            yield ScannedWord(word, (start[0], start[1]), (end[0], end[1]), scale * segment.size)


def _spans(words: Sequence[str], inked: np.ndarray) -> list[tuple[float, float]]:
    """Where each word starts and ends: at the widest gaps between inked columns, or else in step with its length."""
    columns = np.flatnonzero(inked)
    gaps = np.diff(columns)
    lengths = np.array([len(word) for word in words])
    pitch = len(inked) / (lengths.sum() + len(words) - 1)
    if len(columns) and np.count_nonzero(gaps > 1) >= len(words) - 1:
        spaces = np.sort(np.argsort(-gaps, kind="stable")[: len(words) - 1])
        starts, ends = columns[np.append(0, spaces + 1)], columns[np.append(spaces, -1)] + 1
        # One character more on both sides, since a lone "i" or "W" is far from any average.
        ratios = (ends - starts + pitch) / (pitch * (lengths + 1))
        if (np.maximum(ratios, 1 / ratios) < _MOST_PITCH_RATIO).all():
            return list(zip(starts.tolist(), ends.tolist(), strict=True))
    ends = pitch * ((lengths + 1).cumsum() - 1)
    return list(zip((ends - pitch * lengths).tolist(), ends.tolist(), strict=True))
