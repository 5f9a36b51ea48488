"""The thumbnail of a page with a text layer, made from its lines' boxes, so that the page need not be drawn."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from pdfio.backends.pdfium import Grey
from pdfio.page import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, Line

# How dark a line of type is on average, in grey levels.
_INK = 80


def sketch(lines: Sequence[Line]) -> Grey:
    boxes = [(part.left, line.top, part.right, line.bottom) for line in lines for part in line.cells or (line,)]
    left, top, right, bottom = np.fromiter(chain.from_iterable(boxes), np.float32).reshape(-1, 4).T
    covered = _covered(top, bottom, THUMBNAIL_HEIGHT).T @ _covered(left, right, THUMBNAIL_WIDTH)
    return (255.5 - _INK * covered.clip(max=1)).astype(np.uint8)


def _covered(starts: np.ndarray, ends: np.ndarray, pixels: int) -> np.ndarray:
    """Boxes x pixels: the share of each pixel along one side of the page that lies within each box."""
    edges = np.arange(pixels, dtype=np.float32)
    shares = np.minimum(ends[:, None] * pixels, edges + 1)
    shares -= np.maximum(starts[:, None] * pixels, edges)
    return np.maximum(shares, 0, out=shares)
