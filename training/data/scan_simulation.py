"""Print a PDF and scan it again, in simulation."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium
from numpy.typing import NDArray
from PIL import Image

from training.data.wear import Wear, worn

_RESOLUTIONS = (150, 200, 240, 300)
_RESOLUTION_SHARES = (0.3, 0.5, 0.1, 0.1)
_PAPERS = ((595.3, 841.9), (612.0, 792.0))
_NOISE_TILE = 512


@dataclass(frozen=True)
class Scanner:
    """One scanner's settings. `threshold` is None for grey JPEG; `skew` is a standard deviation in degrees."""

    dpi: int
    paper: tuple[float, float]
    brightness: float
    blur: float
    noise: float
    specks: int
    skew: float
    threshold: int | None
    quality: int
    wear: Wear

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        dpi = int(rng.choice(_RESOLUTIONS, p=_RESOLUTION_SHARES))
        wear = Wear.draw(rng)
        return cls(
            dpi=dpi,
            paper=_PAPERS[rng.integers(len(_PAPERS))],
            brightness=rng.uniform(0.9, 1),
            blur=rng.uniform(0.3, 0.7) * dpi / 200,
            noise=rng.uniform(1, 7),
            specks=int(rng.integers(0, 300)),
            skew=rng.uniform(0.2, 1),
            threshold=int(rng.integers(150, 190)) if rng.random() < 0.5 and wear.is_clear else None,
            quality=int(rng.integers(40, 80)),
            wear=wear,
        )


def scan_pdf(source: Path, target: Path, seed: int) -> None:
    """Write `source` as images only, all from one scanner that `seed` chooses."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng(seed)
    scanner = Scanner.draw(rng)
    noise = (rng.standard_normal((_NOISE_TILE, _NOISE_TILE), np.float32) * scanner.noise).round().astype(np.int8)
    with pdfium.PdfDocument(source) as printed, pikepdf.new() as scanned:
        printed.init_forms()
        for page in printed:
            _append(scanned, _scan(page, scanner, noise, rng), scanner)
            page.close()
        scanned.save(target, deterministic_id=True)


def _scan(page: pdfium.PdfPage, scanner: Scanner, noise: NDArray[np.int8], rng: np.random.Generator) -> np.ndarray:
    width, height = (round(side * scanner.dpi / 72) for side in scanner.paper)
    short, long = sorted(page.get_size())
    # A landscape sheet goes through the feeder sideways.
    rotation = int(rng.choice((90, 270))) if page.get_width() > page.get_height() else 0
    front = page.render(scale=min(width / short, height / long), rotation=rotation, grayscale=True).to_numpy()
    rows, columns = front.shape[:2]
    motion = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.normal(0, scanner.skew), 1)
    motion[:, 2] += ((width - columns) / 2, (height - rows) / 2) + rng.uniform(-0.07, 0.07, 2) * scanner.dpi
    front = worn(front.reshape(rows, columns), scanner.wear, rng)
    sheet = cv2.warpAffine(front, motion, (width, height), borderValue=255)
    sheet = cv2.convertScaleAbs(cv2.GaussianBlur(sheet, (0, 0), scanner.blur), alpha=scanner.brightness)
    tile = np.roll(noise, rng.integers(_NOISE_TILE, size=2), (0, 1))
    sheet = cv2.add(sheet, np.pad(tile, ((0, height - len(tile)), (0, width - len(tile))), "wrap"), dtype=cv2.CV_8U)
    sheet[rng.integers(height, size=scanner.specks), rng.integers(width, size=scanner.specks)] = 40
    return sheet


def _append(pdf: pikepdf.Pdf, sheet: np.ndarray, scanner: Scanner) -> None:
    height, width = sheet.shape
    name = pikepdf.Name
    image = pdf.make_stream(b"", Subtype=name.Image, Width=width, Height=height, ColorSpace=name.DeviceGray)
    if scanner.threshold is None:
        Image.fromarray(sheet).save(jpeg := BytesIO(), "JPEG", quality=scanner.quality)
        image.write(jpeg.getvalue(), filter=name.DCTDecode)
    else:
        image.write(np.packbits(sheet > scanner.threshold, axis=1).tobytes())
    image.BitsPerComponent = 8 if scanner.threshold is None else 1
    page = pdf.add_blank_page(page_size=scanner.paper)
    page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(Scan=image))
    page.Contents = pdf.make_stream(b"%.1f 0 0 %.1f 0 0 cm /Scan Do" % scanner.paper)
