"""Cut segments out of a sheet and read them."""

import re
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from pdfio.backends.pdfium import Grey
from pdfio.scan.cleanup import CleanScan
from pdfio.scan.ocr_budget import END_LENGTH, START_LENGTH, LineEnd, is_read_whole
from pdfio.scan.recogniser import Recognised, Recogniser
from pdfio.scan.segments import Segment

_LEAST_CONFIDENCE = 0.6
_LEAST_CONFIDENCE_IF_SHORT = 0.85
# A grey level, from 0 for black.
_INK = 150
# Four digits or more, but not a year.
_LONG_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4}")

# None stands for the whole segment.
Readings = dict[tuple[Segment, LineEnd | None], Recognised]


@dataclass(frozen=True)
class LineReader:
    """Remembers its readings, so the lines that settle a page's orientation are not read twice.

    With `checks_numbers`, the full network reads every long number: the quick one can lose a digit that repeats.
    """

    sheet: CleanScan
    recogniser: Recogniser
    readings: Readings = field(default_factory=dict)
    checks_numbers: bool = False

    def text(self, segment: Segment, part: LineEnd | None) -> str:
        """What the part says, or nothing where the recogniser is guessing."""
        reading = self.read(segment, part)
        if len(reading.text) <= 2:
            # Dirt readily passes for a character or two.
            return (
                reading.text
                if reading.confidence >= _LEAST_CONFIDENCE_IF_SHORT and any(map(str.isalnum, reading.text))
                else ""
            )
        return reading.text if reading.confidence >= _LEAST_CONFIDENCE else ""

    def read(self, segment: Segment, part: LineEnd | None) -> Recognised:
        if part is not None and is_read_whole(segment, part):
            part = None
        if (segment, part) not in self.readings:
            self.readings[segment, part] = self.recogniser.read(self.picture(segment, part))
        reading = self.readings[segment, part]
        if self.checks_numbers and reading.quickly and _LONG_NUMBER.search(reading.text):
            self.readings[segment, part] = replace(self.recogniser, quick=None).read(self.picture(segment, part))
        return self.readings[segment, part]

    def picture(self, segment: Segment, part: LineEnd | None) -> Grey:
        """The segment as black on white; of a long one, only the words in `part`."""
        crop = self.sheet.crop(segment.left - 1, segment.top - 1, segment.right + 1, segment.bottom + 1)
        dark, middle, light = np.searchsorted(
            np.bincount(crop.ravel()).cumsum(), np.array([0.02, 0.5, 0.9]) * crop.size
        ).tolist()
        border = (float(crop[0].mean()) + float(crop[-1].mean())) / 2
        if max(border, middle) < dark + 0.35 * (light - dark):
            crop, dark, light = 255 - crop, 255 - light, 255 - middle
        stretch = np.interp(np.arange(256), (dark, max(light, dark + 30)), (0, 255)).astype(np.uint8)
        picture = _trimmed(np.asarray(cv2.LUT(crop, stretch), np.uint8))
        if part is None or is_read_whole(segment, part):
            return picture
        unit = picture.shape[1] / segment.length
        pieces = []
        if LineEnd.START in part:
            pieces.append(_first_words(picture, round(START_LENGTH * unit)))
        if LineEnd.END in part:
            pieces.append(_first_words(picture[:, ::-1], round(END_LENGTH * unit))[:, ::-1])
        return np.hstack([np.pad(piece, ((0, 0), (0, len(piece) // 3)), constant_values=255) for piece in pieces])


def _trimmed(picture: Grey) -> Grey:
    inked = np.flatnonzero(picture.min(axis=1) < _INK)
    return picture[inked[0] : inked[-1] + 1] if len(inked) >= 5 else picture


def _first_words(picture: Grey, width: int) -> Grey:
    """Cut at the last space between words near `width`."""
    space = max(2, len(picture) // 4)
    start = width * 2 // 3
    ink = np.convolve((picture[:, start : width + width // 8] < _INK).sum(axis=0), np.ones(space), "valid")
    return picture[:, : start + len(ink) - int(ink[::-1].argmin()) + space // 2]
