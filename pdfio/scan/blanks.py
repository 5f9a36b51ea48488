"""Whether anyone wrote or printed on a scanned sheet.

Blank pages may be dropped, so a sheet is blank only when every mark on it is accounted for. That OCR reads nothing
is no evidence.
"""

from collections.abc import Callable, Iterable

import numpy as np

from pdfio.backends.pdfium import Grey
from pdfio.scan.blemishes import Darkness, Surface
from pdfio.scan.cleanup import INK_LEVEL, CleanScan, components, level_sheet
from pdfio.scan.faint_writing import DARKEST_FAINT_INK, developed, has_faint_writing
from pdfio.scan.recogniser import Recogniser
from pdfio.scan.show_through import DARKEST_SHOW_THROUGH, less_facing_page, less_mirror_writing

# A grey level, from 0 for black.
_FIRM_INK = 150
# Pixels of a sheet.
_MARGIN = 30
_PLENTY_OF_INK, _ONE_LETTER = 20_000, 12
_MOST_DUST_MARKS, _LARGEST_DUST = 40, 20
# So much darkness or speckle may have been a picture.
_MOST_EDGE_SHARE, _MOST_SPECK_SHARE = 0.35, 0.03


def written_sheet(sheet: CleanScan, recogniser: Callable[[], Recogniser], facing: Iterable[Grey]) -> CleanScan | None:
    """The sheet to read, with more contrast if its writing is pale, or None if it is blank.

    `facing` gives the pages that may be its other side. They and the recogniser are needed only for pale marks.
    """
    if sheet.edge_share > _MOST_EDGE_SHARE or sheet.speck_share > _MOST_SPECK_SHARE:
        return sheet
    if np.count_nonzero(sheet.level[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] < _FIRM_INK) > _PLENTY_OF_INK:
        return sheet
    surface = Surface.of(sheet.pixels)
    if not surface.can_be_judged:
        return sheet
    marks = surface.darkness[surface.unexplained()]
    is_faint = not (marks > DARKEST_FAINT_INK).any() and has_faint_writing(surface)
    if not len(marks) and not is_faint:
        return None
    if np.count_nonzero(marks > DARKEST_SHOW_THROUGH) >= _ONE_LETTER:
        return sheet

    def is_clear(rest: Darkness | None) -> bool:
        return rest is not None and not surface.unexplained(rest).any() and not has_faint_writing(surface, rest)

    if any(is_clear(rest) for page in facing for rest in less_facing_page(surface, page)):
        return None
    if is_faint:
        stronger = level_sheet(developed(surface, sheet.pixels.shape))
    else:
        stronger = level_sheet(sheet.pixels, _gain(sheet))
    if is_clear(less_mirror_writing(surface, stronger, recogniser)):
        return None
    return sheet if _has_firm_marks(sheet) else stronger


def _has_firm_marks(sheet: CleanScan) -> bool:
    _, _, wide, tall, area = components(sheet.level[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] < _FIRM_INK)[1].T
    lengths = np.maximum(wide, tall)[area >= _ONE_LETTER]
    return len(lengths) > _MOST_DUST_MARKS or bool((lengths >= _LARGEST_DUST).any())


def _gain(sheet: CleanScan) -> float:
    """How much contrast can be added before the paper's grain becomes ink."""
    low, middle = np.percentile(sheet.level[::7, ::7], (16, 50))
    return max((255 - INK_LEVEL) / (255 - middle + max(18, 4 * (middle - low))), 1)
