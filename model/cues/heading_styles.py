"""How each page's heading and first rows are set, compared with those of the pages after it, whatever they say."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from model.arrays import Floats
from model.cues.similarity import WINDOW, Likeness
from model.page.profile import MEASURES, ROW_SHAPE, EdgeRow, Profile

_ROWS = 5
_TOP, _LEFT, _CENTRED, _SIZE, _LENGTH, _CAPITALS, _DIGIT, _SENTENCE, _LOWER = map(
    ROW_SHAPE.index,
    ("top", "left", "centred", "size", "length", "capitals", "starts_digit", "ends_sentence", "starts_lower"),
)
_BODY_SIZE = MEASURES.index("setting.size")
# Prominence is the logarithm of a row's size against the body's. These are what other marks of a heading add to it.
_OTHER_TYPEFACE, _IN_CAPITALS, _IN_THE_CENTRE = 0.15, 0.08, 0.08
_PLAINLY_A_HEADING = 0.15
_SHORTEST_HEADING = np.log1p(3.5)
# How far two rows may differ and still look alike: in shares of the page, and in the logarithm of their size.
_TOP_SLACK, _LEFT_SLACK, _SIZE_SLACK = 0.015, 0.02, 0.09


class Setting(NamedTuple):
    """Where and in what type rows are set. Each field has one value for each page, or for each page and row."""

    top: Floats
    left: Floats
    centred: Floats
    size: Floats
    typeface: Floats


class HeadingStyles:
    """A page's heading is the most prominent of its first rows, after its `running` heads."""

    def __init__(self, pages: Sequence[Profile], running: Sequence[int]) -> None:
        own = [page.first_rows[skipped : skipped + _ROWS] for page, skipped in zip(pages, running, strict=True)]
        shapes, faces = _as_arrays(own)
        body_faces = np.array([_body_typeface(page) for page in pages], np.float32)
        body_sizes = np.array([page.measures[_BODY_SIZE] for page in pages], np.float32)[:, None]
        prominence = (
            shapes[..., _SIZE]
            + _OTHER_TYPEFACE * (faces != body_faces[:, None])
            + _IN_CAPITALS * shapes[..., _CAPITALS]
            + _IN_THE_CENTRE * shapes[..., _CENTRED]
        ) * ((shapes[..., _LENGTH] > _SHORTEST_HEADING) & (shapes[..., _SENTENCE] + shapes[..., _LOWER] == 0))
        best = np.arange(len(pages)), prominence.argmax(axis=1)
        self.row, self.prominence = best[1], prominence[best].clip(0)
        self.numbered = shapes[best][:, _DIGIT]
        self.heading = Setting(*(values[best] for values in _setting(shapes, faces, body_sizes)))
        self._first_rows = _setting(*_as_arrays([page.first_rows[:_ROWS] for page in pages]), body_sizes)

    def likenesses(self) -> dict[str, Likeness]:
        """`heading_rank` is near 1 where the later page has the larger heading, and near 0 where it has the smaller."""
        later = np.arange(len(self.row))[:, None] + np.arange(1, WINDOW + 1)
        present, later = later < len(self.row), later.clip(max=len(self.row) - 1)
        stands_out = (self.prominence / _PLAINLY_A_HEADING).clip(max=1)
        both = stands_out[:, None] * stands_out[later]
        style, placed = _alike(self.heading, later)
        compared = {
            "heading_style": style * both,
            "heading_place": placed * both,
            "heading_rank": 0.5 + 0.5 * np.tanh((self.heading.size[later] - self.heading.size[:, None]) / 0.2),
            "first_rows": _alike(self._first_rows, later)[1].mean(axis=2),
        }
        return {name: Likeness((values * present).astype(np.float32)) for name, values in compared.items()}


def _as_arrays(pages: Sequence[Sequence[EdgeRow]]) -> tuple[Floats, Floats]:
    shapes = np.zeros((len(pages), _ROWS, len(ROW_SHAPE)), np.float32)
    faces = np.zeros((len(pages), _ROWS), np.float32)
    for index, rows in enumerate(pages):
        if rows:
            shapes[index, : len(rows)] = [row.shape for row in rows]
            faces[index, : len(rows)] = [crc32(row.typeface.encode()) for row in rows]
    return shapes, faces


def _body_typeface(page: Profile) -> int:
    widths: Counter[str] = Counter()
    for cell in page.cells[:: 1 + len(page.cells) // 30]:
        widths[cell.typeface] += len(cell.text)
    return crc32(max(widths, key=widths.__getitem__, default="").encode())


def _setting(shapes: Floats, faces: Floats, body_sizes: Floats) -> Setting:
    return Setting(shapes[..., _TOP], shapes[..., _LEFT], shapes[..., _CENTRED], shapes[..., _SIZE] + body_sizes, faces)


def _alike(rows: Setting, later: np.ndarray) -> tuple[Floats, Floats]:
    """Pages x window: how alike the rows are in type and alignment, and in their height on the page as well."""

    def near(values: Floats, slack: float) -> Floats:
        return np.exp(-(((values[later] - values[:, None]) / slack) ** 2))

    aligned = np.maximum(near(rows.left, _LEFT_SLACK), rows.centred[later] * rows.centred[:, None])
    same_face = np.where(rows.typeface[later] == rows.typeface[:, None], 1, 0.3)
    style = near(rows.size, _SIZE_SLACK) * aligned * same_face * (rows.top[later] > 0)
    return style, style * near(rows.top, _TOP_SLACK)
