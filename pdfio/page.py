"""What a reader can see on a page."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT = 48, 64


class Cell(NamedTuple):
    """Words of a line with no wide gap between them, such as one column's."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    """A run of text on one baseline. Positions are fractions of the upright page, from its top left corner.

    On a scan, a line that was found but not read has its box and no text, and no line has a typeface.
    `cells` is empty unless wide gaps divide the line.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    typeface: str = ""
    cells: tuple[Cell, ...] = ()

    def in_cells(self) -> "list[Line]":
        """One line for each cell."""
        if not self.cells:
            return [self]
        _, _, top, _, bottom, typeface, cells = self
        return [Line(text, left, top, right, bottom, typeface) for text, left, right in cells]


@dataclass(frozen=True, slots=True)
class Page:
    """One page, turned upright.

    `width` and `height` are in points. `rotation` is the clockwise turn, in degrees, that makes the page upright
    from the way a viewer shows it. `thumbnail` is grey, 255 for paper, squeezed to the thumbnail size.
    That of a page with a text layer shows only where its lines are.
    `barcodes` are read only when asked for.
    """

    width: float
    height: float
    lines: tuple[Line, ...]
    thumbnail: NDArray[np.uint8]
    rotation: int = 0
    scanned: bool = False
    blank: bool = False
    separator: bool = False
    barcodes: tuple[str, ...] = ()
