"""What every cue is given: the bundle's pages, and the comparisons between them that several cues share."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.cues.heading_styles import HeadingStyles
from model.cues.similarity import Likeness, cosines, overlaps
from model.keys.decisive import Settled, settle
from model.keys.places import Places, compare_places
from model.keys.tracks import Track, follow
from model.page.profile import MEASURES, EdgeRow, Profile

ZONES = ("header", "body", "footer")

# One value for each boundary under a name, or a block of columns under a tuple of names.
Columns = Mapping[Any, Any]


class Margins(NamedTuple):
    """How many rows at the top and at the bottom of a page are running heads or page numbers."""

    top: int
    bottom: int


class Evidence:
    """`vectors` is pages x zones x embedding; `projection` is zones x embedding x a few directions."""

    def __init__(self, pages: Sequence[Profile], vectors: Floats, projection: Floats) -> None:
        self.pages, self.vectors, self.projection = pages, vectors, projection
        self.pairs = list(pairwise(pages))
        self.measures = np.stack([page.measures for page in pages])
        self.overlap = overlaps(pages)

    def each_pair(self, describe: Callable[[Profile, Profile], Mapping[str, float]]) -> Columns:
        return as_block([describe(left, right) for left, right in self.pairs])

    def measure(self, name: str) -> Floats:
        return self.measures[:, MEASURES.index(name)]

    @cached_property
    def tracks(self) -> list[Track]:
        return follow(self.pages)

    @cached_property
    def places(self) -> list[Places]:
        return [compare_places(left, right) for left, right in self.pairs]

    @cached_property
    def settled(self) -> Settled:
        return settle(self.pages, self.tracks, self.places)

    @cached_property
    def pictures(self) -> dict[str, Likeness]:
        ink = np.sqrt(255 - np.stack([page.thumbnail for page in self.pages]), dtype=np.float32)
        bands: dict[str, NDArray[np.float32]] = {
            "page": ink,
            "top": ink[:, :8],
            "upper": ink[:, :24],
            "middle": ink[:, 20:52],
            "bottom": ink[:, -8:],
            "columns": ink[:, 8:-8].mean(axis=1),
        }
        flat = {name: band.reshape(len(ink), -1) for name, band in bands.items()}
        return {name: cosines(band - band.mean(axis=1, keepdims=True)) for name, band in flat.items()}

    @cached_property
    def meanings(self) -> dict[str, Likeness]:
        return {zone: cosines(self.vectors[:, index]) for index, zone in enumerate(ZONES)}

    @cached_property
    def margins(self) -> list[Margins]:
        keys = [{row.key for row in page.first_rows + page.last_rows} for page in self.pages]
        found = []
        for index, page in enumerate(self.pages):
            near = set().union(*keys[max(index - 2, 0) : index], *keys[index + 1 : index + 3])
            found.append(Margins(_running(page.first_rows, near), _running(page.last_rows, near)))
        return found

    @cached_property
    def heading_styles(self) -> HeadingStyles:
        return HeadingStyles(self.pages, [margins.top for margins in self.margins])

    @cached_property
    def headings(self) -> dict[str, Likeness]:
        return self.heading_styles.likenesses()


def _running(rows: Sequence[EdgeRow], near: set[int]) -> int:
    return next((index for index, row in enumerate(rows) if not (row.key in near or row.page_number)), len(rows))


def as_block(rows: Sequence[Mapping[str, float]]) -> Columns:
    return {tuple(rows[0]): np.array([list(row.values()) for row in rows], np.float32)}


def named(prefix: str, columns: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}_{name}": values for name, values in columns.items()}
