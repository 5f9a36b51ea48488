"""Find the runs of text on a level sheet, without reading them."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pdfio.backends.pdfium import Grey
from pdfio.scan.cleanup import INK_LEVEL, components

_RULE_LENGTH = 51
# Each step nearly doubles a window, from one pixel to that length.
_RULE_STEPS = (1, 2, 4, 8, 16, _RULE_LENGTH - 32)
_TALLEST_LETTER = 110
_MOST_SEGMENTS = 2000
# Lengths are in pixels of a cleaned scan, areas in square pixels, and shares from 0 to 1.
_LEAST_BAND_HEIGHT, _LEAST_BAND_FILL = 12, 0.45
_RULE_THICKNESS, _SHORTEST_RULE, _RULE_SLENDERNESS = 3, 20, 9
_LEAST_MARK_AREA = 4
_SHORTEST_LETTER = 5
_SHORTEST_LINE, _LEAST_LINE_AREA = 6, 14
_LEAST_BOX_FILL = 0.07
_LEAST_LETTER_SHARE = 0.35
_FIGURES_INK = 0.4
_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN = 35, 28, 14, 12
_MOST_OFF_CENTRE = 60
_LEAST_BASELINE_SHARE, _LEAST_BASELINE_WIDTH = 0.55, 22
_TWO_LINES_MARKS, _TWO_LINES_HEIGHT = 6, 20
# Shares of the ink in a line's darkest row of pixels.
_GAP_INK = 0.2
_FAINTEST_ROW_INK = 0.03
_BASELINE_INK = 0.4
_WIDEST_FRAGMENT = 32
_FRAGMENT_GAP = 6
# In ems.
_CAPITAL_HEIGHT = 0.76
_BASELINE_SLACK = 0.25
_FIGURES_LENGTH, _SHORTEST_FIGURES = 2.0, 1.3
_WIDEST_SPACE, _MOST_SIZE_RATIO = 1.5, 1.5


class Segment(NamedTuple):
    """Words on one baseline with no wide gap between them, in a sheet's pixels. `row` counts from the top.

    `figures` says that a stretch of it is as tall throughout as digits are, so it may hold a number.
    """

    left: int
    top: int
    right: int
    bottom: int
    baseline: int
    marks: int
    row: int = 0
    figures: bool = False

    @property
    def length(self) -> float:
        """Width in ems, which is what reading costs: about two characters to the unit."""
        return (self.right - self.left) / self.size

    @property
    def size(self) -> float:
        """The type size, of which capitals and ascenders take about three quarters once blurred."""
        return (self.baseline - self.top) / _CAPITAL_HEIGHT


def text_ink(level: Grey) -> NDArray[np.uint8]:
    """The mask of ink without ruled lines, and with light letters in place of the dark bands that hold them."""
    ink = (level < INK_LEVEL).view(np.uint8)
    solid = cv2.morphologyEx(ink[::2, ::2], cv2.MORPH_OPEN, np.ones((1, 35), np.uint8))
    for left, top, wide, tall, area in 2 * components(solid)[1]:
        if tall >= _LEAST_BAND_HEIGHT and 2 * area > _LEAST_BAND_FILL * wide * tall:
            box = np.s_[top : top + tall, left : left + wide]
            ink[box] = _letters_on_band(level[box])
    across, down = _upright_rules(ink.T).T, _upright_rules(ink)
    rules = cv2.bitwise_or(cv2.dilate(across, np.ones((3, 1), np.uint8)), cv2.dilate(down, np.ones((1, 3), np.uint8)))
    return (ink > rules).view(np.uint8)


def _upright_rules(ink: np.ndarray) -> np.ndarray:
    """A morphological opening, in half the time of OpenCV's, which visits every pixel of the window."""
    for combine, outside in ((np.bitwise_and, 1), (np.bitwise_or, 0)):
        ink = np.pad(ink, ((_RULE_LENGTH // 2,) * 2, (0, 0)), constant_values=outside)
        for step in _RULE_STEPS:
            ink = combine(ink[step:], ink[:-step])
    return ink


def _letters_on_band(band: Grey) -> np.ndarray:
    shade = float(np.median(band))
    darker, lighter = band < 0.6 * shade - 10, band > (shade + 255) / 2
    return darker if darker.mean() > 0.01 else lighter


def runs_sideways(ink: NDArray[np.uint8]) -> bool:
    """Letters stand closer to their neighbours in a word than to those in the next line."""
    across, down = (cv2.connectedComponents(cv2.dilate(ink, np.ones(shape, np.uint8)))[0] for shape in ((1, 4), (4, 1)))
    return down < across


def find_segments(ink: NDArray[np.uint8], speckled: bool) -> list[Segment]:
    """Segments in reading order. On a speckled sheet, only marks that share a baseline count as text."""
    marks = components(ink)[1]
    _, _, wide, tall, area = marks.T
    stray_rule = ((tall <= _RULE_THICKNESS) & (wide > _SHORTEST_RULE)) | (
        (tall > _SHORTEST_RULE) & (tall > _RULE_SLENDERNESS * wide)
    )
    marks = marks[(area >= _LEAST_MARK_AREA) & (tall <= _TALLEST_LETTER) & ~stray_rule]
    if not len(marks):
        return []
    groups = _link(marks, ink.shape)
    order = np.lexsort((marks[:, 1] + marks[:, 3], groups))
    marks, starts = marks[order], np.flatnonzero(np.diff(groups[order], prepend=-1))
    left, top, wide, tall, area = marks.T
    boxes = np.column_stack(
        [
            *(np.minimum.reduceat(edge, starts) for edge in (left, top)),
            *(np.maximum.reduceat(edge, starts) for edge in (left + wide, top + tall)),
            np.add.reduceat((tall >= _SHORTEST_LETTER).astype(np.int32), starts),
        ]
    )
    legible = (np.maximum.reduceat(tall, starts) >= _SHORTEST_LINE) & (
        np.add.reduceat(area, starts) >= _LEAST_LINE_AREA
    )
    box_left, box_top, box_right, box_bottom, _ = boxes.T
    # Dirt is sparse, or mostly specks, or hugs the paper's edge.
    letters = np.add.reduceat(area * (tall >= _SHORTEST_LETTER), starts)
    legible &= letters > _LEAST_BOX_FILL * (box_right - box_left) * np.minimum(box_bottom - box_top, 20)
    legible &= letters > _LEAST_LETTER_SHARE * np.add.reduceat(area, starts)
    legible &= (box_right > _LEFT_MARGIN) & (box_left < ink.shape[1] - _RIGHT_MARGIN)
    legible &= (box_bottom > _TOP_MARGIN) & (box_top < len(ink) - _BOTTOM_MARGIN)
    if speckled:
        counts = np.diff(starts, append=len(marks))
        baselines = np.repeat((top + tall)[starts + counts // 2], counts)
        on_baseline = np.add.reduceat(wide * (abs(top + tall - baselines) <= 1) * (tall >= _SHORTEST_LINE), starts)
        centred_number = (counts <= 3) & (abs(box_left + box_right - ink.shape[1]) < 2 * _MOST_OFF_CENTRE)
        legible &= on_baseline > _LEAST_BASELINE_SHARE * np.add.reduceat(wide, starts)
        legible &= (on_baseline > _LEAST_BASELINE_WIDTH) | centred_number
    segments = [found for box in boxes[legible][:_MOST_SEGMENTS].tolist() for found in _lines_in(ink, *box)]
    segments = _joined(_in_rows(_without_fragments(segments)))
    return [segment._replace(figures=_may_hold_figures(ink, segment)) for segment in segments]


def _may_hold_figures(ink: NDArray[np.uint8], segment: Segment) -> bool:
    """Digits and capitals all reach above the small letters, of which only a few have an ascender."""
    stretch = round(_FIGURES_LENGTH * segment.size)
    band = ink[segment.top : segment.top + max(2, (segment.baseline - segment.top) // 5), segment.left : segment.right]
    if band.shape[1] <= stretch:
        return segment.length >= _SHORTEST_FIGURES and bool(band.any(axis=0).mean() > _FIGURES_INK)
    inked = band.any(axis=0).cumsum()
    return bool((inked[stretch:] - inked[:-stretch]).max() > _FIGURES_INK * stretch)


def _link(marks: NDArray[np.int32], shape: tuple[int, ...]) -> np.ndarray:
    """A group for each mark: marks join when bars through their middles, a letter's height longer each way, meet."""
    left, top, wide, tall, _ = marks.T
    middle, reach, half = top + tall // 2, np.clip(tall, 6, 24), np.clip(tall // 6, 1, 6)
    bars = np.zeros((shape[0], shape[1] // 2 + 1), np.uint8)
    corners = np.column_stack([(left - reach) // 2, middle - half, (left + wide + reach) // 2, middle + half])
    for x0, y0, x1, y1 in corners.clip(0).tolist():
        bars[y0 : y1 + 1, x0:x1] = 1
    return cv2.connectedComponents(bars, connectivity=4)[1][middle, left // 2]


def _lines_in(ink: NDArray[np.uint8], left: int, top: int, right: int, bottom: int, marks: int) -> list[Segment]:
    """One segment, or several where a stamp or touching letters have linked one line to the next."""
    profile = ink[top:bottom, left:right].sum(axis=1, dtype=np.int32)
    peak = int(profile.max())
    if marks >= _TWO_LINES_MARKS and bottom - top >= _TWO_LINES_HEIGHT:
        valley = 7 + int(profile[7:-7].argmin())
        if profile[valley] < _GAP_INK * min(profile[:valley].max(), profile[valley:].max()):
            halves = []
            for start, stop in ((top, top + valley), (top + valley + 1, bottom)):
                x, y, wide, tall = cv2.boundingRect(ink[start:stop, left:right])
                halves += _lines_in(ink, left + x, start + y, left + x + wide, start + y + tall, marks // 2)
            return halves
    inked = np.flatnonzero(profile > _FAINTEST_ROW_INK * peak)
    baseline = int(np.flatnonzero(profile >= _BASELINE_INK * peak)[-1]) + 1
    first, last = int(inked[0]), int(inked[-1]) + 1
    if last - first < _SHORTEST_LETTER:
        return []
    baseline = max(baseline, first + round(0.7 * (last - first)))
    # Full stops and commas lie below the bars that link letters.
    beyond = ink[top + baseline - 3 : top + baseline + 1, right : right + min(baseline - first, 16) * 2 // 3]
    right += sum(cv2.boundingRect(beyond)[::2]) if beyond.size else 0
    return [Segment(left, top + first, right, top + last, top + baseline, marks)]


def _without_fragments(segments: list[Segment]) -> list[Segment]:
    """Drop commas, accents and dirt that stand close to a longer segment, and the characters of sideways stamps."""
    if not segments:
        return []
    left, top, right, bottom = np.array(segments)[:, :4].T
    wide, tall = right - left, bottom - top
    keep = np.ones(len(segments), bool)
    for index in np.flatnonzero((wide < 2 * tall) & (wide < _WIDEST_FRAGMENT)):
        across = np.maximum(left - right[index], left[index] - right)
        down = np.maximum(top - bottom[index], top[index] - bottom)
        beside_longer = (across < _FRAGMENT_GAP) & (down < 0) & (wide > 2 * wide[index])
        stacked = (across < 0) & (down < _FRAGMENT_GAP) & (wide > tall) & (wide < _WIDEST_FRAGMENT)
        keep[index] = not beside_longer.any() and not (stacked[index] and stacked.sum() > 1)
    return [segment for segment, kept in zip(segments, keep, strict=True) if kept]


def _in_rows(segments: list[Segment]) -> list[Segment]:
    rows, row, reach = [], -1, -1.0
    for segment in sorted(segments, key=lambda segment: segment.baseline):
        if segment.baseline > reach:
            row, reach = row + 1, segment.baseline + min(0.5 * segment.size, 8)
        rows.append(segment._replace(row=row))
    return sorted(rows, key=lambda segment: (segment.row, segment.left))


def _joined(segments: list[Segment]) -> list[Segment]:
    """Close the wide spaces of typewriters and justified lines, between neighbours of one size."""
    joined = segments[:1]
    for segment in segments[1:]:
        last = joined[-1]
        small, large = sorted((last.size, segment.size))
        level = last.row == segment.row and abs(last.baseline - segment.baseline) <= _BASELINE_SLACK * small
        if level and segment.left - last.right < _WIDEST_SPACE * small and large < _MOST_SIZE_RATIO * small:
            joined[-1] = last._replace(
                top=min(last.top, segment.top),
                right=max(last.right, segment.right),
                bottom=max(last.bottom, segment.bottom),
                marks=last.marks + segment.marks,
            )
        else:
            joined.append(segment)
    return joined
