"""Print that shows through from a sheet's other side. Being pale or unreadable does not make it so: it must match
the facing page in a mirror, or read as mirror writing."""

import re
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from pdfio.backends.pdfium import Grey
from pdfio.scan.blemishes import Darkness, Surface
from pdfio.scan.cleanup import CleanScan
from pdfio.scan.line_reader import LineReader
from pdfio.scan.ocr_budget import LineEnd
from pdfio.scan.recogniser import Recognised, Recogniser
from pdfio.scan.segments import Segment, find_segments, runs_sideways, text_ink

# Darkness, and its share of that of the print itself.
DARKEST_SHOW_THROUGH = 0.45
_HEADROOM = 1.5
# Correlations of the pattern of words.
_LEAST_MATCH, _LEAST_LEAD = 0.45, 0.2
_MOST_TURN = 3.0
_SHRINK = 4
_PROBES = 4
# The recogniser's confidence.
_LEGIBLE, _CLEAR, _CLEAR_LEAD = 0.85, 0.95, 0.1
# Characters.
_SHORTEST_WORD, _SHORTEST_PROOF = 3, 8
_WORD = re.compile(r"\b[A-Z]?[a-zß-ÿ]{3,}\b")


def less_facing_page(back: Surface, facing: Grey) -> Iterator[Darkness]:
    """The back's darkness less what `facing` accounts for, for each way of turning the sheet over that matches."""
    size = back.darkness.shape[::-1]
    front = Surface.of(facing).darkness
    if (front.shape[0] > front.shape[1]) != (size[1] > size[0]):
        front = np.ascontiguousarray(np.rot90(front))
    front, seen = cv2.resize(front, size).clip(0), back.darkness.clip(0, DARKEST_SHOW_THROUGH) * back.paper
    words = _pattern(seen)
    for flip in (1, 0):
        mirrored = cv2.flip(front, flip)
        match, motion = _fitted(words, _pattern(mirrored * back.paper))
        # A pale copy of a symmetrical page matches its mirror image too.
        if match < _LEAST_MATCH or match < _fitted(words, _pattern(front * back.paper))[0] + _LEAST_LEAD:
            continue
        motion[:, 2] *= _SHRINK
        expected = cv2.GaussianBlur(cv2.warpAffine(mirrored, motion, size) * back.paper, (0, 0), 1)
        share = float(np.sum(seen * expected) / np.sum(expected**2))
        if share < DARKEST_SHOW_THROUGH:
            # Sharp print is darker than its blurred likeness, and the two sides never lie quite alike.
            yield back.darkness - 1.5 * _HEADROOM * share * cv2.dilate(expected, np.ones((7, 7), np.uint8))


def _pattern(darkness: np.ndarray) -> np.ndarray:
    """The words in small, without the rows and rules that any two pages share."""
    small = cv2.pyrDown(cv2.pyrDown(darkness))
    across = small - cv2.blur(small, (13, 1))
    return across - cv2.blur(across, (1, 13))


def _fitted(target: np.ndarray, source: np.ndarray) -> tuple[float, np.ndarray]:
    """The turn and shift that best lay `source` on `target`, and their correlation then."""
    size, scale = target.shape[::-1], float(np.linalg.norm(target) * np.linalg.norm(source)) + 1e-9
    padded = [cv2.getOptimalDFTSize(side) for side in target.shape]

    def spectrum(picture: np.ndarray) -> np.ndarray:
        return cv2.dft(np.pad(picture, [(0, full - side) for full, side in zip(padded, picture.shape, strict=True)]))

    wanted = spectrum(target)

    def turned(degrees: float) -> tuple[float, float, np.ndarray]:
        motion = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
        product = cv2.mulSpectrums(wanted, spectrum(cv2.warpAffine(source, motion, size)), 0, conjB=True)
        _, peak, _, shift = cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT))
        motion[:, 2] += [(step + full // 2) % full - full // 2 for step, full in zip(shift, padded[::-1], strict=True)]
        return peak / scale, degrees, motion

    best = max(map(turned, np.arange(-_MOST_TURN, _MOST_TURN + 0.1, 0.75)), key=lambda fit: fit[0])
    for step in (0.35, 0.15):
        best = max(best, turned(best[1] - step), turned(best[1] + step), key=lambda fit: fit[0])
    return best[0], best[2]


def less_mirror_writing(back: Surface, sheet: CleanScan, recogniser: Callable[[], Recogniser]) -> Darkness | None:
    """The back's darkness less the lines that read better in a mirror, or None if it has none.

    `sheet` is the same scan, cleaned, with its contrast raised.
    """
    sheet = sheet.turned(runs_sideways(text_ink(sheet.level)))
    segments = find_segments(text_ink(sheet.level), sheet.speck_share > 0)
    segments.sort(key=lambda segment: (segment.top - segment.bottom) * min(segment.length, 8))
    scale = len(back.darkness) / len(sheet.pixels)
    covered, proven = np.zeros_like(back.darkness), False
    for number, segment in enumerate(segments):
        if number == _PROBES and not proven:
            break
        picture = LineReader(sheet, recogniser()).picture(segment, LineEnd.START)
        direct, mirrored = (_best_reading(side, recogniser()) for side in (picture, picture[:, ::-1]))
        lead = mirrored.confidence - direct.confidence
        if direct.confidence >= _CLEAR and lead < 0 and len(direct.text) >= _SHORTEST_WORD:
            return None
        if mirrored.confidence >= _LEGIBLE and lead > 0:
            proven |= mirrored.confidence >= _CLEAR and lead >= _CLEAR_LEAD and _is_prose(mirrored.text)
            corners = np.rint(_corners(sheet, segment) * scale).astype(np.int32)
            line = cv2.fillConvexPoly(np.zeros(covered.shape, np.uint8), corners, (1,)) > 0
            covered[line] = np.maximum(covered[line], _HEADROOM * np.percentile(back.darkness[line], 97))
    if not proven:
        return None
    # Paper blurs what shows through it, so on such a sheet only sharp strokes can have been written on this side.
    darkness = back.darkness
    sharp = np.minimum(_HEADROOM * (darkness - cv2.GaussianBlur(darkness, (0, 0), 1.5)).clip(0), darkness)
    return np.select([darkness < covered, darkness < covered.max()], [darkness - covered, sharp], darkness)


def _is_prose(text: str) -> bool:
    """Cyrillic in a mirror reads as Latin capitals, with confidence."""
    return sum(map(len, _WORD.findall(text))) >= max(_SHORTEST_PROOF, len(text) / 2)


def _best_reading(picture: Grey, recogniser: Recogniser) -> Recognised:
    """Either way up."""
    upright = recogniser.read(picture)
    if upright.confidence >= _CLEAR:
        return upright
    return max(upright, recogniser.read(picture[::-1, ::-1]), key=lambda reading: reading.confidence)


def _corners(sheet: CleanScan, segment: Segment) -> np.ndarray:
    """The line's box, with room for its stops, accents and last letters, in the scan's own pixels."""
    left, top, right, bottom = segment[:4] + segment.size * np.array([-1.5, -0.4, 1.5, 0.4])
    return np.array([(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1)]) @ sheet.to_pixels[:2].T
