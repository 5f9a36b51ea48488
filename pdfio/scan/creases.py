"""Folds, creases and scanner streaks: thin lines, whole or in dashes, that run in from a sheet's edge."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pdfio.scan.cleanup import components

Mask = NDArray[np.bool_]

# More lines than this are ruled paper, a table or a drawing.
_MOST_CREASES = 10
# In black and white, a crease may fade before it reaches the edge. A slanted one counts double.
_MOST_FADING = 3
_MOST_MISSES, _FEWEST_GRAINS = 4, 50
# Pixels of a sheet.
_CORRIDOR, _COURSE, _CLUMP = 20, 6, 14
_HAIRLINE, _WIDEST_SHADOW, _SHADOW_LENGTH = 5.5, 18, 41
_LETTER_HEIGHT, _THINNEST_PRINT = 7.5, 2.2
_LEAST_INK, _SHORTEST_FADING = 20, 150
_WIDEST_GAP, _NO_GAP = 60, 5
# Shares of a line.
_LEAST_PLAIN, _LEAST_ON_COURSE, _UNBROKEN = 0.75, 0.7, 0.95
_LEAST_CHOPPINESS = 0.3
_MOST_SLANT, _LEAST_CROSSING_SLANT, _MOST_PRINT_SLANT = np.sin(np.radians((4, 12, 15)))


@dataclass(frozen=True)
class _Line:
    """The ink near a straight line: each pixel's place on the sheet, `along` the line, and `across` it."""

    places: NDArray[np.intp]
    along: NDArray[np.intp]
    across: NDArray[np.float64]
    direction: NDArray[np.float64]
    normal: NDArray[np.float64]
    distance: float


def without_creases(ink: Mask, paper: Mask) -> Mask:
    """The ink less its creases. What is written across or beside one stays. `paper` is where ink can be seen."""
    left, unseen = ink.copy(), ink.copy()
    creases: list[_Line] = []
    fading = misses = 0
    while misses < _MOST_MISSES and (line := _strongest_line(left, unseen)):
        marks = components(left)[0][tuple(line.places.T)]
        plain = _is_plain(line, marks)
        for other in creases:
            plain |= _at_crossing(line, other)
        near = abs(line.across) <= _COURSE
        cost = _fading_cost(line, plain, paper) if plain[near].mean() >= _LEAST_PLAIN else None
        if cost is None:
            misses += 1
        else:
            creases.append(line)
            fading += cost
            if len(creases) > _MOST_CREASES or fading > _MOST_FADING:
                return ink
            if len(np.unique(marks)) >= _FEWEST_GRAINS:
                plain |= _in_clump(line, ~plain)
            # A line that stops short may be a broken underline, and the specks beside it pale print.
            left[tuple(line.places[plain & near if cost else plain].T)] = False
        unseen[tuple(line.places[near].T)] = False
        unseen &= left
    return left


def _strongest_line(ink: Mask, unseen: Mask) -> _Line | None:
    found = cv2.HoughLines(unseen.view(np.uint8), 4, np.radians(0.5), _LEAST_INK // 2)
    if found is None or not len(found):
        return None
    distance, angle = found.reshape(-1, 2)[0].tolist()
    normal, direction = np.array([np.sin(angle), np.cos(angle)]), np.array([np.cos(angle), -np.sin(angle)])
    places = np.column_stack(np.divmod(np.flatnonzero(ink), ink.shape[1]))
    places = places[abs(places @ normal - distance) <= _CORRIDOR]
    if not (abs(places @ normal - distance) <= _COURSE).any():
        return None
    along = np.rint(places @ direction).astype(np.intp)
    return _Line(places, along - along.min(), places @ normal - distance, direction, normal, distance)


def _is_plain(line: _Line, marks: np.ndarray) -> Mask:
    """For each pixel, whether its mark is there a hairline or an even shadow. Letters are taller, and uneven."""
    mark = np.unique(marks, return_inverse=True)[1]
    tall, long = _extents(mark, line.across)[mark], _extents(mark, line.along)[mark]
    # A cut goes through one mark at one place. Two creases that part slowly are one mark, and get a cut each.
    order = np.lexsort((line.across, line.along, mark))
    parted = (np.diff(line.across[order]) > 2) & (long[order][1:] > 2 * _SHADOW_LENGTH)
    cut = np.zeros(len(order), np.intp)
    cut[order[1:]] = np.cumsum((np.diff(mark[order]) != 0) | (np.diff(line.along[order]) != 0) | parted)
    thickness = _extents(cut, line.across)
    solid = np.bincount(cut) >= thickness - 1.5
    stretches = sliding_window_view(np.pad(np.where(solid, thickness, 0), _SHADOW_LENGTH // 2, "edge"), _SHADOW_LENGTH)
    even = solid & (thickness <= np.minimum(1.25 * np.median(stretches, axis=1) + 2, _WIDEST_SHADOW))
    is_letter = (tall >= _LETTER_HEIGHT) & (long < 2 * tall)
    return ((thickness <= _HAIRLINE) & solid)[cut] & ~is_letter | even[cut] & (long >= _SHADOW_LENGTH)


def _in_clump(line: _Line, rest: Mask) -> Mask:
    """In a crease that is a band of dots, a few run together. A word is longer than such a clump."""
    clump, inked = np.zeros_like(rest), np.unique(line.along[rest])
    if len(inked):
        group = np.searchsorted(inked[1:][np.diff(inked) > _CLUMP], line.along[rest], "right")
        clump[rest] = (np.maximum(_extents(group, line.along[rest]), _extents(group, line.across[rest])) <= _CLUMP)[
            group
        ]
    return clump


def _at_crossing(line: _Line, other: _Line) -> Mask:
    """Where two creases meet, neither is thin."""
    apart = abs(line.places @ other.normal - other.distance)
    return (apart <= _CORRIDOR) & (abs(line.direction @ other.normal) > _LEAST_CROSSING_SLANT)


def _extents(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    least, most = np.full(groups.max() + 1, np.inf), np.full(groups.max() + 1, -np.inf)
    np.minimum.at(least, groups, values.astype(float))
    np.maximum.at(most, groups, values.astype(float))
    return most - least + 1


def _fading_cost(line: _Line, plain: Mask, paper: Mask) -> int | None:
    """0 for a line that reaches the edge, more for a row of dashes that stops short, and None for a drawn line."""
    along, across, places = line.along[plain], line.across[plain], line.places[plain]
    inked = np.unique(along)
    if len(inked) < _LEAST_INK:
        return None
    length = inked[-1] - inked[0] + 1
    slanted = abs(line.direction).min() > _MOST_SLANT

    def ends_at_edge(gap: int) -> int:
        ends = np.rint([places[along.argmin()] - gap * line.direction, places[along.argmax()] + gap * line.direction])
        return int(np.sum(~paper[tuple(ends.astype(np.intp).clip(0, np.subtract(paper.shape, 1)).T)]))

    # A printed rule is level and unbroken, and may come close to the edge.
    fades = ends_at_edge(_WIDEST_GAP) if slanted or len(inked) < _UNBROKEN * length else 0
    if ends_at_edge(_NO_GAP) or fades == 2:
        return 0
    if _may_be_tiny_print(line):
        return None
    if fades:
        return 0
    near = abs(across) <= _COURSE
    broken = np.diff(np.unique(line.along)).max() > _NO_GAP
    if not broken or length < _SHORTEST_FADING or len(np.unique(along[near])) < _LEAST_INK:
        return None
    course = np.polynomial.Polynomial.fit(along[near], across[near], 3)
    if np.mean(abs(across - course(along)) < _HAIRLINE / 2) < _LEAST_ON_COURSE:
        return None
    return 2 if slanted else 1


def _may_be_tiny_print(line: _Line) -> bool:
    """Print of 4 points is as thin as a crease, but its ink comes and goes with every stroke."""
    ink = np.bincount(line.along[abs(line.across) <= _COURSE], minlength=1)
    is_level = abs(line.direction).min() < _MOST_PRINT_SLANT
    is_thick = ink.sum() > _THINNEST_PRINT * np.count_nonzero(ink)
    return bool(is_level and is_thick and abs(np.diff(ink)).sum() > _LEAST_CHOPPINESS * ink.sum())
