"""How alike each page is to those near it, in time that grows with the page count alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.page.profile import TOKEN_SETS, Profile

WINDOW = 16


@dataclass(frozen=True)
class Likeness:
    """`ahead[i, d - 1]` compares page i with page i + d, and is 0 past the last page.

    The methods give one value for each boundary, whose pages are called `left` and `right`.
    """

    ahead: Floats

    @property
    def behind(self) -> Floats:
        """`behind[i, d - 1]` compares page i with page i - d."""
        earlier = np.arange(len(self.ahead))[:, None] - np.arange(1, WINDOW + 1)
        return self.ahead[earlier.clip(0), np.arange(WINDOW)] * (earlier >= 0)

    @property
    def across(self) -> Floats:
        return self.ahead[:-1, 0]

    def nearby(self) -> dict[str, Floats]:
        """The same comparison at the neighbouring boundaries, and over the page on either side."""
        return {
            "previous": shifted(self.across, 1),
            "next": shifted(self.across, -1),
            "over_left": shifted(self.ahead[:-1, 1], 1),
            "over_right": self.ahead[:-1, 1],
        }

    def further(self) -> dict[str, Floats]:
        """How well either page matches others in the window, and how this boundary stands among those in it."""
        behind = self.behind
        return {
            "right_to_earlier": behind[1:, 1:].max(axis=1),
            "right_to_later": self.ahead[1:, 1:].max(axis=1),
            "left_to_earlier": behind[:-1, 1:].max(axis=1),
            "left_to_later": self.ahead[:-1, 1:].max(axis=1),
            "above_usual": self.across - local_mean(self.across),
        }


def shifted(values: Floats, by: int) -> Floats:
    """Move rows down by `by`, or up if it is negative, and fill with 0."""
    moved = np.zeros_like(values)
    if by > 0:
        moved[by:] = values[:-by]
    else:
        moved[:by] = values[-by:]
    return moved


def local_mean(values: Floats) -> Floats:
    sums, index = np.concatenate([[0], values.cumsum(dtype=np.float64)]), np.arange(len(values))
    low, high = (index - WINDOW).clip(0), np.minimum(index + WINDOW + 1, len(values))
    return ((sums[high] - sums[low]) / (high - low)).astype(np.float32)


def cosines(vectors: Floats) -> Likeness:
    unit = vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6)
    ahead = np.zeros((len(unit), WINDOW), np.float32)
    for start in range(0, len(unit), 64):
        block = unit[start : start + 64] @ unit[start : start + 64 + WINDOW].T
        rows = np.arange(len(block))[:, None]
        later = rows + np.arange(1, WINDOW + 1)
        ahead[start : start + 64] = block[rows, np.minimum(later, block.shape[1] - 1)] * (later < block.shape[1])
    return Likeness(ahead)


@dataclass(frozen=True)
class Overlap:
    """One token set compared between pages.

    `plain` is the cosine of the two sets. `rare` counts each token less the more nearby pages carry it, so that
    the names and numbers of one document stand out from the template that all of them share.
    """

    sizes: Floats
    shared: Floats
    plain: Likeness
    rare: Likeness


def overlaps(profiles: Sequence[Profile]) -> dict[str, Overlap]:
    pages, kinds = len(profiles), len(TOKEN_SETS)
    keys = np.concatenate([profile.tokens << 24 | index for index, profile in enumerate(profiles)])
    keys.sort()
    page = keys & 0xFFFFFF
    slot = (keys >> 56) * pages + page
    # Sorted by token and then page, the occurrences of a token within the window are at most WINDOW places apart.
    firsts, seconds, first = [], [], np.arange(len(keys))
    for step in range(1, WINDOW + 1):
        first = first[first + step < len(keys)]
        first = first[keys[first + step] - keys[first] <= WINDOW]
        firsts.append(first)
        seconds.append(first + step)
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    others = np.bincount(first, minlength=len(keys)) + np.bincount(second, minlength=len(keys))
    weight = 1 / np.maximum(others, 1)
    cell = slot[first] * WINDOW + (page[second] - page[first] - 1)
    later = np.minimum(np.arange(pages)[:, None] + np.arange(1, WINDOW + 1), pages - 1)

    def summed(index: NDArray[np.int64], weights: NDArray[np.float64] | None, *shape: int) -> Floats:
        return np.bincount(index, weights, np.prod(shape)).reshape(shape).astype(np.float32)

    def cosine(shared: Floats, sizes: Floats) -> Floats:
        return np.divide(shared, np.sqrt(sizes[:, :, None] * sizes[:, later] + 1e-6), dtype=np.float32)

    sizes, shared = summed(slot, None, kinds, pages), summed(cell, None, kinds, pages, WINDOW)
    rare_shared = summed(cell, np.minimum(weight[first], weight[second]), kinds, pages, WINDOW)
    plain, rare = cosine(shared, sizes), cosine(rare_shared, summed(slot, weight, kinds, pages))
    return {
        name: Overlap(sizes[kind], shared[kind, :-1, 0], Likeness(plain[kind]), Likeness(rare[kind]))
        for kind, name in enumerate(TOKEN_SETS)
    }
