"""Writing so faint that no single stroke stands out from the paper's grain, though a whole word does.

A word is a patch that is a little darker than the paper round it, with edges in every direction. Grain is not darker,
shading has no edges, and a crease has them in one direction only.
"""

import cv2
import numpy as np

from pdfio.backends.pdfium import Grey
from pdfio.scan.blemishes import Darkness, Surface

# Pixels of a sheet.
_CELL, _HALO = 4, 9
# Cells.
_LETTER, _WORD, _SURROUNDINGS = 3, 9, 15
_SMALLEST_WORD_AREA = 28
# Darkness, and for a slope its change from one pixel to the next.
DARKEST_FAINT_INK, _DEVELOPED_RANGE = 0.12, 0.03
_LEAST_SHADE, _LEAST_SLOPE, _LEAST_ACCOUNTED = 0.003, 0.0025, 0.012
# Multiples of the grain's own.
_GRAIN_SHADES, _GRAIN_SLOPES, _DEVELOPED_GRAIN = 3, 1.2, 2
# The squared slope along a patch's weakest direction, as a share of that along its strongest.
_LEAST_VARIETY = 0.45
# Of the grain's squared slope, the share that is sure to lie along any one direction.
_GRAIN_IN_ANY_DIRECTION = 0.4


def has_faint_writing(surface: Surface, rest: Darkness | None = None) -> bool:
    """`rest` is the sheet's darkness less what has been accounted for. Firm marks are judged elsewhere."""
    darkness = surface.darkness
    hidden = (darkness > max(DARKEST_FAINT_INK, surface.floor)) | ~surface.paper
    if rest is not None:
        hidden |= cv2.blur(darkness - rest, (_HALO, _HALO)) > _LEAST_ACCOUNTED
    seen = _cells(cv2.dilate(hidden * np.uint8(255), np.ones((_HALO, _HALO), np.uint8))) == 0
    if not seen.any():
        return False
    shaded = _shaded(darkness, seen)
    if not _holds_a_word(shaded):
        return False
    return _holds_a_word(shaded & _stroked(darkness, seen))


def developed(surface: Surface, shape: tuple[int, ...]) -> Grey:
    """The sheet at this size, with its faint writing black and most of its grain white, for OCR."""
    soft = cv2.GaussianBlur(surface.darkness, (0, 0), 0.5)
    grain = -_DEVELOPED_GRAIN * float(np.percentile(soft[::7, ::7], 16))
    ink = (cv2.resize(soft, shape[::-1], interpolation=cv2.INTER_CUBIC) - grain) / _DEVELOPED_RANGE
    return (255 * (1 - ink.clip(0, 1))).astype(np.uint8)


def _cells(pixels: np.ndarray) -> np.ndarray:
    rows, columns = (side // _CELL for side in pixels.shape)
    return cv2.resize(pixels[: rows * _CELL, : columns * _CELL], (columns, rows), interpolation=cv2.INTER_AREA)


def _holds_a_word(cells: np.ndarray) -> bool:
    """Its letters may lie a little apart."""
    words = cv2.connectedComponents(cv2.dilate(cells.view(np.uint8), np.ones((_LETTER, _LETTER), np.uint8)))[1]
    return bool(np.bincount(words[cells], minlength=1).max() >= _SMALLEST_WORD_AREA)


def _shaded(darkness: Darkness, seen: np.ndarray) -> np.ndarray:
    shade = cv2.blur(_cells(darkness) * seen, (_LETTER, _LETTER))
    surroundings = np.ones((_SURROUNDINGS, _SURROUNDINGS), np.uint8)
    shade -= cv2.morphologyEx(cv2.blur(shade, (_LETTER, _LETTER)), cv2.MORPH_OPEN, surroundings)
    lighter, usual = np.percentile(shade[seen][::7], (16, 50))
    return seen & (shade > usual + max(_LEAST_SHADE, _GRAIN_SHADES * (usual - lighter)))


def _stroked(darkness: Darkness, seen: np.ndarray) -> np.ndarray:
    """Where there are more edges than in the grain, and they run in all directions: by the structure tensor."""
    soft = cv2.GaussianBlur(darkness, (5, 5), 0.8)
    across, down = (cv2.Sobel(soft, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    xx, yy, xy = (_cells(product) * seen for product in (across * across, down * down, across * down))
    slopes = cv2.blur(xx + yy, (_LETTER, _LETTER))
    grain = np.median(slopes[seen][::7])
    xx, yy, xy = (cv2.blur(product, (_WORD, _WORD)) for product in (xx, yy, xy))
    middle, spread = (xx + yy) / 2 - _GRAIN_IN_ANY_DIRECTION * grain, np.hypot((xx - yy) / 2, xy)
    is_varied = middle - spread > _LEAST_VARIETY * (middle + spread)
    return is_varied & (slopes > _GRAIN_SLOPES**2 * grain + _LEAST_SLOPE**2)
