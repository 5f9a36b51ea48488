"""What reading a scan has found, kept so that a closer look at the same page does none of that work again."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pdfio.scan.line_reader import Readings
    from pdfio.scan.segments import Segment


class Survey(NamedTuple):
    """Where a scan's lines are: on a level sheet of this `shape`, after `quarters` clockwise turns."""

    quarters: int
    segments: "list[Segment]"
    shape: tuple[int, ...]
    to_pixels: NDArray[np.float64]
    thumbnail: NDArray[np.uint8]


@dataclass
class ScanNotes:
    """`readings` has what OCR made of the sheet's lines after each number of quarter turns that was tried."""

    readings: "dict[int, Readings]" = field(default_factory=dict)
    survey: Survey | None = None
