"""Whether anyone wrote or printed on a scanned sheet. In doubt it is not blank, since blank pages may be dropped."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pdfio.scan.cleanup import HOLE_MARGIN, INK_LEVEL, LARGEST_HOLE, SMALLEST_HOLE, CleanScan, components, level_sheet
from pdfio.scan.ocr_budget import LineEnd
from pdfio.scan.orientation import Layout

_FIRM_INK = 150
_LEGIBLE = 0.85
_MARGIN = 30
_MOST_EDGE_SHARE, _MOST_SPECK_SHARE = 0.35, 0.03
_PLENTY_OF_INK = 20_000
_MOST_DUST_MARKS, _LARGEST_DUST = 40, 20
_LEAST_SHOW_THROUGH_MARKS = 30


def written_layout(sheet: CleanScan, lay_out: Callable[[CleanScan], Layout]) -> Layout | None:
    """The layout of what is on the sheet, or None if it is blank. `lay_out` runs OCR, so plain blanks avoid it."""
    # So much darkness or speckle may have been a picture.
    if sheet.edge_share > _MOST_EDGE_SHARE or sheet.speck_share > _MOST_SPECK_SHARE:
        return lay_out(sheet)
    if np.count_nonzero(sheet.level[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] < _FIRM_INK) > _PLENTY_OF_INK:
        return lay_out(sheet)
    if len(firm := _marks(sheet, _FIRM_INK)):
        layout = lay_out(sheet)
        if not _may_be_dust(firm) or _says_something(layout):
            return layout
    gain = _gain(sheet)
    if not len(faint := _marks(sheet, 255 - (255 - INK_LEVEL) / gain, _FIRM_INK)):
        return None
    # Faint marks are pencil or pale print, or the other side showing through, which reads better in a mirror.
    layout = lay_out(level_sheet(sheet.pixels, gain))
    mirrored = lay_out(level_sheet(np.ascontiguousarray(sheet.pixels[:, ::-1]), gain))
    clarity, mirrored_clarity = _clarity(layout), _clarity(mirrored)
    if clarity >= max(mirrored_clarity - 0.01, _LEGIBLE):
        return layout
    if mirrored_clarity >= _LEGIBLE or len(faint) >= _LEAST_SHOW_THROUGH_MARKS:
        return layout if _has_darker_stroke(sheet, faint) else None
    return layout if not _may_be_dust(faint) or _says_something(layout) else None


def _clarity(layout: Layout) -> float:
    """The recogniser's confidence in the longest lines, weighted by how much it read of each."""
    longest = sorted(layout.segments, key=lambda segment: segment.length)[-6:]
    readings = [layout.reader.read(segment, LineEnd.START) for segment in longest]
    return sum(len(text) * confidence for text, confidence in readings) / (sum(len(text) for text, _ in readings) + 0.5)


def _has_darker_stroke(sheet: CleanScan, faint: NDArray[np.int32]) -> bool:
    """Whether a pen stroke stands out from what shows through."""
    paper = float(np.median(sheet.level[::7, ::7]))
    usual = np.percentile([sheet.level[y : y + tall, x : x + wide].min() for x, y, wide, tall, _ in faint], 25)
    _, _, wide, tall, area = _marks(sheet, paper - 1.4 * (paper - usual)).T
    return bool(((np.minimum(wide, tall) >= _LARGEST_DUST) & (area < 0.3 * wide * tall)).any())


def _gain(sheet: CleanScan) -> float:
    """How much contrast can be added before the paper's grain becomes ink."""
    low, middle = np.percentile(sheet.level[::7, ::7], (16, 50))
    return max((255 - INK_LEVEL) / (255 - middle + max(18, 4 * (middle - low))), 1)


def _marks(sheet: CleanScan, lightest: float, darkest: int = 0) -> NDArray[np.int32]:
    """The marks big enough to be a character, leaving out streaks, staples and holes. None is darker than `darkest`."""
    labels, marks = components(sheet.level < lightest)
    left, top, wide, tall, area = marks.T
    height, width = sheet.level.shape
    from_side, from_end = np.minimum(left + wide, width - left), np.minimum(top + tall, height - top)
    outside = (np.minimum(from_side, from_end) < _MARGIN) | (np.maximum(from_side, from_end) < 2.5 * _MARGIN)
    length = np.maximum(wide, tall)
    streak = (
        ((wide > 0.9 * width) | (tall > 0.9 * height)) & (area < 6 * length) & (np.minimum(wide, tall) < 0.04 * length)
    )
    too_dark = np.bincount(labels[sheet.level < darkest], minlength=len(marks) + 1)[1:] > 0
    kept = (length >= 6) & (area >= 12) & ~outside & ~streak & ~too_dark
    hole_sized = (length > SMALLEST_HOLE) & (length < LARGEST_HOLE)
    for index in np.flatnonzero(kept & hole_sized & (np.minimum(from_side, from_end) < HOLE_MARGIN)):
        x, y = left[index], top[index]
        kept[index] = not _is_rim_of_hole(labels[y : y + tall[index], x : x + wide[index]] == index + 1)
    return marks[kept]


def _is_rim_of_hole(mark: np.ndarray) -> bool:
    """Whether the ink lies on a circle as large as a punch hole."""
    points = np.argwhere(mark)
    fit = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(axis=1))[0]
    radii = np.hypot(*(points - fit[:2]).T)
    return bool(10 < radii.mean() < 24 and radii.std() < 1.8)


def _may_be_dust(marks: NDArray[np.int32]) -> bool:
    return len(marks) <= _MOST_DUST_MARKS and bool((marks[:, 2:4] < _LARGEST_DUST).all())


def _says_something(layout: Layout) -> bool:
    lettering = (segment for segment in layout.segments if segment.bottom - segment.top < _LARGEST_DUST)
    return any(segment.marks >= 3 or layout.reader.text(segment, None) for segment in lettering)
