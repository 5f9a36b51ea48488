"""What is on a scanned sheet that no dust, punch hole, staple, crease or scanner's edge accounts for.

This starts from the scan itself. Cleaning for OCR wipes out speckle and shading, and pale print can go with them.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from pdfio.backends.pdfium import Grey
from pdfio.scan.cleanup import HOLE_MARGIN, LARGEST_HOLE, LONG_SIDE, SMALLEST_HOLE, components
from pdfio.scan.creases import Mask, without_creases

Darkness = NDArray[np.float32]
"""For each pixel of a sheet, from 0 for its paper to 1 for black."""

# Darkness.
_FAINTEST_INK = 0.06
_MOST_GRAIN = 0.15
_GRAIN_DEVIATIONS = 4.5
# Shares of the paper's brightness.
_SPECK_LEVEL, _DARKEST_PAPER = 0.7, 0.7
# Grey levels, from 0 for black.
_DIMMEST_SHEET, _BACKING_SLACK = 90, 40
# Pixels of a sheet.
_CELL = 4
_MARGIN, _CORNER, _STAPLE_CORNER = 30, 75, 170
_LARGEST_SPECK_AREA = 1.5
_LONGEST_SPECK, _LONGEST_SPOT = 6, 13
_STAPLE_LENGTH, _STAPLE_THICKNESS = (30, 75), 6
_LONGEST_FIBRE, _FIBRE_THICKNESS = 40, 4
_WORD = (41, 13)
_PATCH = 100
_MOST_BLEMISH_AREA = 60_000
_FEWEST_IN_A_WORD, _PLENTY_OF_LETTERS = 6, 150
# Shares.
_MOST_BACKING, _MOST_BACKING_DETAIL = 0.35, 0.002
_LEAST_SPOT_FILL, _LEAST_ROUNDNESS = 0.62, 0.55


@dataclass(frozen=True)
class Surface:
    """A sheet's `darkness` without its single `specks`. Ink is darker than `floor`, and lies on `paper`, which
    leaves out the margins and the scanner's backing."""

    darkness: Darkness
    specks: NDArray[np.intp]
    paper: Mask
    floor: float

    @classmethod
    def of(cls, pixels: Grey) -> Self:
        scale = max(pixels.shape) / LONG_SIDE
        height, width = (max(1, round(side / scale)) for side in pixels.shape)
        white = max(float(np.percentile(pixels[::16, ::16], 75)), 1)
        labels, marks = components(pixels < _SPECK_LEVEL * white)
        is_speck = marks[:, 4] <= _LARGEST_SPECK_AREA * scale**2
        swept, specked = pixels.copy(), _only(labels, is_speck)
        # A speck that became lighter than the paper round it would make that paper look dark.
        swept[specked] = np.minimum(cv2.dilate(pixels, _square(3))[specked], white)
        grey = cv2.resize(swept, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
        cells = cv2.resize(grey, (max(1, width // _CELL), max(1, height // _CELL)), interpolation=cv2.INTER_AREA)
        shade = cv2.morphologyEx(cells, cv2.MORPH_CLOSE, _square(11))
        # Widening the light areas leaves an outline round any pale patch too large to count as a stroke.
        light = np.maximum(cv2.dilate(shade, _square(3)), _DARKEST_PAPER * white)
        darkness = 1 - cv2.GaussianBlur(grey, (3, 3), 0.6) / cv2.resize(light, (width, height))
        lighter, usual = np.percentile(darkness[::7, ::7], (16, 50))
        floor = max(_FAINTEST_INK, _GRAIN_DEVIATIONS * float(usual - lighter)) if white > _DIMMEST_SHEET else 1
        paper = _inside_margins(height, width)
        paper &= ~_backing(grey, shade < (_DARKEST_PAPER + 0.05) * white, paper)
        specks = (marks[is_speck, 1::-1] / scale).astype(np.intp).clip(0, (height - 1, width - 1))
        return cls((darkness - usual).astype(np.float32), specks, paper, floor)

    @property
    def can_be_judged(self) -> bool:
        """On a very dark or grainy sheet, or one that is mostly hidden, print could be missed."""
        return self.floor < _MOST_GRAIN and self.paper.mean() > 0.5

    def unexplained(self, darkness: Darkness | None = None) -> Mask:
        """The ink that is no blemish. `darkness` is the sheet's own, less whatever else has been accounted for."""
        darkness = self.darkness if darkness is None else darkness
        # Each mark is cut at half its own depth, so that dark ones are no fatter than pale ones.
        ink = (darkness > np.maximum(cv2.dilate(darkness, _square(5)) / 2, self.floor)) & self.paper
        labels, marks = components(ink)
        ink = _without_holes_and_staples(labels, marks)
        letters = np.count_nonzero(marks[:, 2:4].min(axis=1) >= _LONGEST_SPECK)
        if letters > _PLENTY_OF_LETTERS or marks[:, 4].sum() > _MOST_BLEMISH_AREA:
            return ink
        specks = np.zeros_like(ink)
        specks[tuple(self.specks.T)] = True
        ink = _without_dust(ink, specks & self.paper & (self.darkness - darkness < self.floor / 2), darkness)
        if not ink.any():
            return ink
        if not (rest := without_creases(ink, self.paper)).any():
            return rest
        # A crease may have run through a hole or past a spot.
        rest = _without_fibres(_without_holes_and_staples(*components(rest)), self.paper & (rest | ~ink))
        return _without_dust(rest, np.zeros_like(ink), darkness)


def _square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)


def _only(labels: np.ndarray, chosen: Mask) -> Mask:
    """The pixels of the chosen marks. A blank sheet has little ink, so only that is looked up."""
    mask = labels > 0
    inked = np.flatnonzero(mask)
    mask.flat[inked] = chosen[labels.flat[inked] - 1]
    return mask


def _inside_margins(height: int, width: int) -> Mask:
    from_end, from_side = (np.minimum(np.arange(side), np.arange(side)[::-1]) for side in (height, width))
    inside = np.outer(from_end >= _MARGIN, from_side >= _MARGIN)
    return inside & ~np.outer(from_end < _CORNER, from_side < _CORNER)


def _backing(grey: np.ndarray, dark_cells: Mask, inside: Mask) -> Mask:
    """Where the scanner shows beside the sheet: plain dark areas at the border. A banner or a photograph has detail."""
    labels = cv2.connectedComponents(dark_cells.view(np.uint8))[1]
    backing = np.zeros(grey.shape, bool)
    for label in set(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]).tolist()) - {0}:
        area = cv2.resize((labels == label).view(np.uint8), grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        # Closing takes in the light letters of a banner.
        closed = cv2.morphologyEx(area, cv2.MORPH_CLOSE, _square(61))
        levels = grey[(cv2.erode(closed, _square(4 * _CELL + 1)) > 0) & inside]
        detail = np.mean(abs(levels - np.median(levels)) > _BACKING_SLACK) if len(levels) else 0
        if detail < _MOST_BACKING_DETAIL and area.mean() < _MOST_BACKING:
            backing |= cv2.dilate(area, _square(6 * _CELL + 1)) > 0
    return backing


def _without_holes_and_staples(labels: np.ndarray, marks: NDArray[np.int32]) -> Mask:
    left, top, wide, tall, _ = marks.T
    from_side, from_end = np.minimum(left + wide, labels.shape[1] - left), np.minimum(top + tall, len(labels) - top)
    length = np.maximum(wide, tall)
    may_be_hole = (length > SMALLEST_HOLE) & (length < LARGEST_HOLE) & (np.minimum(from_side, from_end) < HOLE_MARGIN)
    may_be_staple = (length > SMALLEST_HOLE) & (np.maximum(from_side, from_end) < _STAPLE_CORNER)
    kept = np.ones(len(marks), bool)
    for index in np.flatnonzero(may_be_hole | may_be_staple).tolist():
        mark = _cut_out(labels, marks, index)
        kept[index] = not ((may_be_hole[index] and _is_hole(mark)) or (may_be_staple[index] and _is_staple(mark)))
    return _only(labels, kept)


def _cut_out(labels: np.ndarray, marks: NDArray[np.int32], index: int) -> Mask:
    left, top, wide, tall, _ = marks[index]
    return labels[top : top + tall, left : left + wide] == index + 1


def _is_hole(mark: Mask) -> bool:
    """Whether the outline lies on a circle as large as a punch hole: a disc, or the shadow of its rim."""
    padded = np.pad(mark, 1).view(np.uint8)
    points = np.argwhere(padded > cv2.erode(padded, _square(3)))
    fit = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(axis=1))[0]
    radii = np.hypot(*(points - fit[:2]).T)
    return bool(SMALLEST_HOLE / 2 < radii.mean() < LARGEST_HOLE / 2 and radii.std() < 1.8)


def _is_staple(mark: Mask) -> bool:
    thickness, length = _thickness_and_length(mark)
    return thickness <= _STAPLE_THICKNESS and _STAPLE_LENGTH[0] < length < _STAPLE_LENGTH[1]


def _thickness_and_length(mark: Mask) -> list[float]:
    return sorted(cv2.minAreaRect(np.argwhere(mark).astype(np.int32))[1])


def _without_fibres(ink: Mask, paper: Mask) -> Mask:
    """Fibres and the stubs of creases are short, straight and alone. An upright fibre may be the digit 1.

    A stub is what is left beside the margin or a crease, which are both off `paper`.
    """
    labels, marks = components(ink)
    kept = np.ones(len(marks), bool)
    for index in np.flatnonzero(marks[:, 2:4].max(axis=1) <= _LONGEST_FIBRE).tolist():
        left, top, wide, tall, _ = marks[index]
        near, beside = (
            np.s_[max(top - gap, 0) : top + tall + gap, max(left - gap, 0) : left + wide + gap] for gap in (_WORD[1], 2)
        )
        if np.isin(labels[near], (0, index + 1)).all():
            thickness, length = _thickness_and_length(_cut_out(labels, marks, index))
            is_fibre = thickness <= min(_FIBRE_THICKNESS, length / 4) and tall < 2 * wide
            kept[index] = not (is_fibre or (thickness <= _STAPLE_THICKNESS and not paper[beside].all()))
    return _only(labels, kept)


def _without_dust(ink: Mask, specks: Mask, darkness: Darkness) -> Mask:
    """Dust is specks and round spots that lie apart. Close together, they may be small or broken letters."""
    labels, marks = components(ink)
    left, top, wide, tall, _ = marks.T
    length = np.maximum(wide, tall)
    dust = length <= _LONGEST_SPECK
    for index in np.flatnonzero(~dust & (length <= _LONGEST_SPOT)).tolist():
        box = np.s_[top[index] : top[index] + tall[index], left[index] : left[index] + wide[index]]
        dust[index] = _is_spot(darkness[box] * _cut_out(labels, marks, index))
    middles = (top + tall // 2, left + wide // 2)
    weights = specks.astype(np.float32)
    # A mark as large as a small letter says more than a speck does.
    weights[middles] = np.where(length >= _LONGEST_SPECK - 1, 2, 1)
    crowded = _crowded(weights)
    return _only(labels, ~dust | crowded[middles]) | (specks & crowded)


def _is_spot(mark: np.ndarray) -> bool:
    """Whether it is round and darkest in the middle, as no letter or digit is."""
    _, cores = components(mark > 0.7 * mark.max())
    wide, tall, area = cores[0, 2:]
    is_round = min(mark.shape) >= _LEAST_ROUNDNESS * max(mark.shape)
    return bool(is_round and len(cores) == 1 and area >= max(_LEAST_SPOT_FILL * wide * tall, 0.25 * mark.size))


def _crowded(weights: np.ndarray) -> Mask:
    """Where a word's space holds more marks than chance would put there, judging by the sheet's cleaner patches."""
    patches = (max(1, weights.shape[1] // _PATCH), max(1, len(weights) // _PATCH))
    by_chance = np.percentile(cv2.resize(weights, patches, interpolation=cv2.INTER_AREA), 25) * np.prod(_WORD)
    across, down = (cv2.boxFilter(weights, -1, shape, normalize=False) for shape in (_WORD, _WORD[::-1]))
    return np.maximum(across, down) > by_chance + 6 * np.sqrt(by_chance) + _FEWEST_IN_A_WORD - 0.5
