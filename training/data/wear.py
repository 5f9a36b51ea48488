"""What happens to paper before it is scanned: dim copies, folds, rubber stamps, and a camera in place of a scanner."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

_PAPER = 250
_STAMPS = ("RECEIVED", "PAID", "COPY", "EINGANG", "BEZAHLT", "PAGADO", "ZAPLACENO")


@dataclass(frozen=True)
class Wear:
    """`contrast` is 1 for an original. `stamp_share` is the share of pages that carry a stamp."""

    contrast: float
    folded: bool
    stamp_share: float
    photographed: bool

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        contrast = rng.uniform(0.4, 0.7) if rng.random() < 0.1 else 1.0
        return cls(contrast, bool(rng.random() < 0.2), 0.3 * (rng.random() < 0.2), bool(rng.random() < 0.07))

    @property
    def is_clear(self) -> bool:
        """Whether the page would survive a scan in black and white."""
        return self.contrast == 1 and not self.photographed


def worn(page: np.ndarray, wear: Wear, rng: np.random.Generator) -> np.ndarray:
    height, width = page.shape
    page = cv2.addWeighted(page, wear.contrast, page, 0, 255 * (1 - wear.contrast))
    if rng.random() < wear.stamp_share:
        stamp = _stamp(width, height, rng)
        # Nobody stamps a blank back.
        page = np.minimum(page, stamp) if page.min() < _PAPER else page
    for third in (1, 2) if wear.folded else ():
        row = round(height * (third / 3 + rng.normal(0, 0.01)))
        shade = np.interp(np.arange(width), np.linspace(0, width, 40), rng.uniform(0.6, 1.05, 40)).clip(max=1)
        page[row : row + 2] = page[row : row + 2] * shade
    return _photographed(page, rng) if wear.photographed else page


def _stamp(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    layer, scale = np.full((height, width), 255, np.uint8), width / 900
    x, y, grey = int(rng.uniform(0.1, 0.7) * width), int(rng.uniform(0.08, 0.9) * height), int(rng.integers(60, 150))
    words = f"{rng.choice(_STAMPS)} {rng.integers(1, 29):02}.{rng.integers(1, 13):02}."
    cv2.putText(layer, words, (x, y), cv2.FONT_HERSHEY_DUPLEX, 0.8 * scale, grey, round(2 * scale))
    cv2.rectangle(layer, (x - 10, y - round(40 * scale)), (x + round(250 * scale), y + 20), grey, 2)
    turn = cv2.getRotationMatrix2D((x, y), rng.normal(0, 8), 1)
    return cv2.warpAffine(layer, turn, (width, height), borderValue=255)


def _photographed(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Seen a little askew on a darker desk, in uneven light."""
    height, width = page.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    seen = corners + (corners.mean(axis=0) - corners) * rng.uniform(0.02, 0.05, (4, 2)).astype(np.float32)
    page = cv2.warpPerspective(page, cv2.getPerspectiveTransform(corners, seen), (width, height), borderValue=90)
    light = cv2.resize(rng.uniform(175, 250, (3, 2)).astype(np.uint8), (width, height))
    return cv2.multiply(page, light, scale=1 / 255)
