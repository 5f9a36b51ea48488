"""The blank backs of letters that were folded, creased, punched and scanned, in simulation at 200 dpi."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from pdfio.backends.pdfium import Grey

WIDTH, HEIGHT = 1654, 2339
# Where folds cross the sheet and run down it, as shares: halves, thirds, DIN 5008's marks, quarters, and none.
_FOLDS = (((0.5,), ()), ((1 / 3, 2 / 3), ()), ((0.293, 0.646), ()), ((0.5,), (0.5,)), ((0.25, 0.5, 0.75), ()), ((), ()))
_GRAIN = np.random.default_rng(0).standard_normal((HEIGHT + 200, WIDTH + 200), np.float32)


def worn_back(rng: np.random.Generator) -> np.ndarray:
    """The sheet before it is scanned, from 0 for black to 1 for clean paper."""
    sheet = np.ones((HEIGHT, WIDTH), np.float32)
    across, down = _FOLDS[rng.integers(len(_FOLDS))]
    for share in across:
        left, right = share * HEIGHT + rng.normal(0, 20) + rng.normal(0, 10, 2)
        _crease(sheet, (0, left), (WIDTH, right), rng)
    for share in down:
        top, bottom = share * WIDTH + rng.normal(0, 10, 2)
        _crease(sheet, (top, 0), (bottom, HEIGHT), rng)
    for _ in range(rng.integers(0, 2) if across else rng.integers(1, 4)):
        side, angle, length = rng.integers(2), rng.uniform(-1.1, 1.1), rng.uniform(300, 1800)
        x, y = side * WIDTH, rng.uniform(200, HEIGHT - 200)
        _crease(sheet, (x, y), (x + (1 - 2 * side) * length * np.cos(angle), y + length * np.sin(angle)), rng)
    if rng.random() < 0.25:
        _crease(sheet, (WIDTH - rng.uniform(100, 300), 0), (WIDTH, rng.uniform(100, 300)), rng)
    if rng.random() < 0.3:
        for y in (855, 1485):
            cv2.circle(sheet, (WIDTH - 95, y), 23, (0.08,), -1)
    if rng.random() < 0.3:
        cv2.fillConvexPoly(sheet, np.array([(0, 0), (rng.integers(5, 60), 0), (5, HEIGHT), (0, HEIGHT)]), (0.08,))
    for x, y, radius in rng.integers((0, 0, 1), (WIDTH, HEIGHT, 5), (rng.integers(25), 3)).tolist():
        cv2.circle(sheet, (x, y), radius, (rng.uniform(0.1, 0.8),), -1)
    return sheet


def _crease(sheet: np.ndarray, start: tuple[float, float], end: tuple[float, float], rng: np.random.Generator) -> None:
    """A wandering shadow of uneven depth and rough grain, beside which the paper is a little dimmer."""
    run = np.subtract(end, start)
    length, reach = round(float(np.hypot(*run))), 60

    def wander(wavelength: int) -> np.ndarray:
        knots = rng.standard_normal((1, length // wavelength + 2), np.float32)
        return cv2.resize(knots, (length, 1), interpolation=cv2.INTER_CUBIC)

    offset = np.arange(-reach, reach)[:, None] - rng.uniform(0, 3) * wander(400) - 0.5 * wander(25)
    depth = rng.uniform(0.15, 0.6) * (1 + 0.3 * wander(300) + 0.3 * wander(30)).clip(0)
    rough = 1 + rng.uniform(0, 0.3) * _grain(rng)[: 2 * reach].repeat(2, axis=1)[:, :length]
    shadow = depth * rough * np.exp(-0.5 * (offset / rng.uniform(0.8, 3)) ** 2)
    shadow += rng.uniform(0, 0.06) * (offset > 0) * (1 - abs(offset) / reach).clip(0)
    x, y = run / length
    motion = np.array([[x, -y, start[0] + reach * y], [y, x, start[1] - reach * x]])
    sheet *= 1 - cv2.warpAffine(shadow.clip(0, 0.9).astype(np.float32), motion, (WIDTH, HEIGHT))


def _grain(rng: np.random.Generator) -> np.ndarray:
    top, left = rng.integers(200, size=2)
    return _GRAIN[top : top + HEIGHT, left : left + WIDTH]


def scan(sheet: np.ndarray, bitonal: bool, rng: np.random.Generator) -> Grey:
    """With grain and specks, in black and white or as a grey JPEG."""
    height, width = sheet.shape
    grain = _grain(rng) if sheet.shape == (HEIGHT, WIDTH) else np.resize(_grain(rng), sheet.shape)
    pixels = cv2.addWeighted(sheet, rng.uniform(230, 255), grain, rng.uniform(1, 6), 0, dtype=cv2.CV_8U)
    specks = rng.integers(300)
    pixels[rng.integers(height, size=specks), rng.integers(width, size=specks)] = 40
    if bitonal:
        return (pixels > rng.integers(150, 195)) * np.uint8(255)
    Image.fromarray(pixels).save(jpeg := BytesIO(), "JPEG", quality=int(rng.integers(45, 85)))
    return np.asarray(Image.open(jpeg))
