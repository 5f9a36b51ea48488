"""A scanned page made level, with white paper and without the scanner's dark edges or punch holes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from pdfio.backends.pdfium import Grey
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

# The service runs one process on each core.
cv2.setNumThreads(1)

# Sizes in pixels, here and in the modules that take a sheet, are at this length: 120 dpi on A4.
LONG_SIDE = 1400
INK_LEVEL = 200
_MOST_SKEW = 15.0
_MOST_SKEW_POINTS = 1500
_MANY_SPECKS = 2500
_BORDER = 24
_STRIP = 350
_PAPER_CELL = 8
_TOUCHING = 3
_SIDE_SHADOW_HEIGHT, _END_SHADOW_WIDTH = 80, 200
SMALLEST_HOLE, LARGEST_HOLE, HOLE_MARGIN = 18, 50, 170
# A disc fills 79% of its box.
_DISC_FILL = (0.68, 0.88)
_SPECK_AREA = 6
_LEAST_SPECK_SHARE = 0.55
_MOST_SPECK_ALIGNMENT = 1.2
_FEWEST_LETTERS = 8
# Grey levels, from 0 for black.
_STROKE_LEVEL = 100
_SOLID_LEVEL = 70
_SHORTEST_STROKE, _LEAST_SOLID_SHARE = 6, 0.12
# Shrinking by more than this skips pixels, unless they are blurred first.
_MOST_PLAIN_SHRINK = 1.9


@dataclass(frozen=True)
class CleanScan:
    """`level` is small, clean and deskewed; `to_pixels` maps its coordinates to those of the original `pixels`.

    `edge_share` and `speck_share` are the parts of the page that were cleared as dark edge and as heavy speckle.
    """

    pixels: Grey
    level: Grey
    to_pixels: NDArray[np.float64]
    edge_share: float
    speck_share: float

    def turned(self, quarters: int) -> "CleanScan":
        """Turn clockwise."""
        level, to_pixels = self.level, self.to_pixels
        for _ in range(quarters % 4):
            to_pixels = to_pixels @ np.array([[0, 1, 0], [-1, 0, len(level) - 1], [0, 0, 1]])
            level = np.asarray(cv2.rotate(level, cv2.ROTATE_90_CLOCKWISE), np.uint8)
        return replace(self, level=level, to_pixels=to_pixels)

    def crop(self, left: float, top: float, right: float, bottom: float) -> Grey:
        """A box of `level`, at the original resolution."""
        scale = float(np.hypot(*self.to_pixels[:2, 0]))
        corner = 0.5 / scale - 0.5
        to_level = np.array([[1 / scale, 0, left + corner], [0, 1 / scale, top + corner], [0, 0, 1]])
        size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(self.pixels, (self.to_pixels @ to_level)[:2], size, None, flags, cv2.BORDER_REPLICATE)
        return np.asarray(crop, np.uint8)

    def thumbnail(self) -> Grey:
        # Shrinking by a whole factor is several times faster.
        sampled = cv2.resize(self.level, (THUMBNAIL_WIDTH * 16, THUMBNAIL_HEIGHT * 16))
        printed = cv2.LUT(sampled, np.interp(np.arange(256), (0, 225, 240), (0, 225, 255)).astype(np.uint8))
        return np.asarray(
            cv2.resize(printed, (THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT), None, 0, 0, cv2.INTER_AREA), np.uint8
        )


def level_sheet(pixels: Grey, gain: float = 1) -> CleanScan:
    """`gain` multiplies the contrast, for faint ink."""
    scale = max(pixels.shape) / LONG_SIDE
    height, width = (max(1, round(side / scale)) for side in pixels.shape)
    source = cv2.blur(pixels, (3, 3)) if scale > _MOST_PLAIN_SHRINK else pixels
    flat = _whiten_paper(cv2.resize(source, (width, height)))
    if gain > 1:
        flat = cv2.addWeighted(flat, gain, flat, 0, 255 * (1 - gain))
    labels, marks = components(flat < INK_LEVEL)
    speck_share = 0.0
    if _is_speckled(marks):
        speck_share = float(marks[:, 4].sum() / flat.size)
        flat = _despeckled(flat)
        labels, marks = components(flat < INK_LEVEL)
        speck_share -= marks[:, 4].sum() / flat.size
    edge_share = _clear_edges_and_holes(flat, labels, marks)
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), _skew(marks), 1)
    level = np.asarray(cv2.warpAffine(flat, motion, (width, height), borderValue=255), np.uint8)
    x_scale, y_scale = pixels.shape[1] / width, pixels.shape[0] / height
    enlarge = np.array([[x_scale, 0, (x_scale - 1) / 2], [0, y_scale, (y_scale - 1) / 2], [0, 0, 1]])
    return CleanScan(
        pixels, level, enlarge @ np.vstack([cv2.invertAffineTransform(motion), (0, 0, 1)]), edge_share, speck_share
    )


def components(mask: np.ndarray) -> tuple[np.ndarray, NDArray[np.int32]]:
    """Connected marks: labels from 1, and each one's left, top, width, height and area."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    # Measuring runs of ink takes a third of the time of OpenCV's own statistics.
    ends = np.flatnonzero(np.diff(np.pad(mask.view(bool), ((0, 0), (1, 1))).ravel()))
    rows, starts = np.divmod(ends[::2], mask.shape[1] + 2)
    lengths, owners = ends[1::2] - ends[::2], labels[rows, starts].astype(np.intp) - 1
    left, top = np.full((2, count - 1), max(mask.shape))
    right, bottom, area = np.zeros((3, count - 1), np.int64)
    np.minimum.at(left, owners, starts)
    np.minimum.at(top, owners, rows)
    np.maximum.at(right, owners, starts + lengths)
    np.maximum.at(bottom, owners, rows + 1)
    np.add.at(area, owners, lengths)
    return labels, np.column_stack([left, top, right - left, bottom - top, area]).astype(np.int32)


def _whiten_paper(grey: np.ndarray) -> np.ndarray:
    """Divide by the local shade of the paper. Large dark areas stay dark."""
    height, width = grey.shape
    cells = cv2.resize(cv2.blur(grey, (3, 3)), (max(1, width // _PAPER_CELL), max(1, height // _PAPER_CELL)))
    paper = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    paper = np.maximum(paper, np.uint8(max(0.7 * float(np.percentile(paper, 90)), 60)))
    return cv2.divide(grey, cv2.resize(paper, (width, height)), scale=255)


def _despeckled(flat: np.ndarray) -> np.ndarray:
    """Keep only ink that is close to a stroke as firm and as long as a letter's."""
    labels, marks = components(flat < _STROKE_LEVEL)
    solid = np.bincount(labels[cv2.blur(flat, (2, 2)) < _SOLID_LEVEL], minlength=len(marks) + 1)[1:]
    is_stroke = np.append(
        False, (marks[:, 2:4].max(axis=1) >= _SHORTEST_STROKE) & (solid > _LEAST_SOLID_SHARE * marks[:, 4])
    )
    return np.where(cv2.dilate(is_stroke[labels].view(np.uint8), np.ones((3, 3), np.uint8)), flat, np.uint8(255))


def _clear_edges_and_holes(flat: np.ndarray, labels: np.ndarray, marks: NDArray[np.int32]) -> float:
    height, width = flat.shape
    left, top, wide, tall, area = marks.T
    from_side = np.minimum(left, width - left - wide)
    from_end = np.minimum(top, height - top - tall)
    from_border = np.minimum(from_side, from_end)
    edges = (from_border < _TOUCHING) | ((from_side < _BORDER) & (tall > _SIDE_SHADOW_HEIGHT))
    edges |= (from_end < _BORDER) & (wide > _END_SHADOW_WIDTH)
    round_and_solid = (abs(wide - tall) < 0.25 * wide) & (area > _DISC_FILL[0] * wide * tall)
    round_and_solid &= area < _DISC_FILL[1] * wide * tall
    holes = round_and_solid & (wide > SMALLEST_HOLE) & (wide < LARGEST_HOLE) & (from_border < HOLE_MARGIN)
    inside = np.zeros(flat.shape, bool)
    inside[_BORDER:-_BORDER, _BORDER:-_BORDER] = True
    cleared = 0
    for index in np.flatnonzero(edges | holes):
        x, y = max(left[index] - 2, 0), max(top[index] - 2, 0)
        box = np.s_[y : top[index] + tall[index] + 2, x : left[index] + wide[index] + 2]
        mark = labels[box] == index + 1
        if not holes[index] and inside[box].any():
            # A table or a banner may reach the border too, so away from it only plain darkness is cleared.
            darkness = from_border[index] < _TOUCHING and not _holds_letters(mark)
            solid = cv2.morphologyEx(mark.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)) if darkness else 0
            mark &= ~inside[box] | (solid > 0)
        flat[box] |= cv2.dilate(mark * np.uint8(255), np.ones((7, 7), np.uint8))
        cleared += int(np.count_nonzero(mark))
    return cleared / flat.size


def _holds_letters(mark: np.ndarray) -> bool:
    _, _, _, tall, area = components(~mark)[1].T
    return bool(np.count_nonzero((area > 25) & (tall > 6) & (tall < 100)) >= _FEWEST_LETTERS)


def _is_speckled(marks: NDArray[np.int32]) -> bool:
    """Whether most marks are specks that lie anywhere. The fragments of faint print lie in rows."""
    specks = marks[marks[:, 4] < _SPECK_AREA]
    if len(specks) < max(_MANY_SPECKS, _LEAST_SPECK_SHARE * len(marks)):
        return False
    alignment = _alignment(specks, np.arange(-_MOST_SKEW, _MOST_SKEW), 4)
    return bool(alignment.max() < _MOST_SPECK_ALIGNMENT * np.median(alignment))


def _skew(marks: NDArray[np.int32]) -> float:
    """The turn, in degrees, that best lines the letters up."""
    letters = marks[(marks[:, 2:4].max(axis=1) > 4) & (marks[:, 2:4].min(axis=1) < 30)]
    if len(letters) < _FEWEST_LETTERS:
        return 0.0
    letters = letters[:: 1 + len(letters) // _MOST_SKEW_POINTS]

    def best(angles: np.ndarray, step: float) -> float:
        return float(angles[(_alignment(letters, angles, step) * (1 - 0.003 * abs(angles))).argmax()])

    coarse = best(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5), 5)
    return best(coarse + np.arange(-0.5, 0.51, 0.05), 2)


def _alignment(marks: NDArray[np.int32], angles: np.ndarray, step: float) -> np.ndarray:
    """For each angle, how well the marks stand in rows or, as on a sideways page, in columns."""
    x, y = (marks[:, :2] + marks[:, 2:4] / 2).T
    sines, cosines = np.sin(np.radians(angles))[:, None], np.cos(np.radians(angles))[:, None]
    # Neighbouring columns of text need not share baselines, so each strip of the page is judged apart.
    rows = y * cosines - x * sines + x // _STRIP * LONG_SIDE
    columns = x * cosines + y * sines + y // _STRIP * LONG_SIDE
    return _close_pairs(rows / step) + _close_pairs(columns / step)


def _close_pairs(positions: np.ndarray) -> np.ndarray:
    bins = (positions - positions.min()).astype(np.int64)
    length = int(bins.max()) + 2
    counts = np.bincount((bins + np.arange(len(bins))[:, None] * length).ravel(), minlength=len(bins) * length)
    counts = counts.reshape(-1, length)
    return ((counts[:, 1:] + counts[:, :-1]) ** 2).sum(axis=1)
