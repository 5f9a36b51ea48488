"""A JPEG or a PNG as a PDF of one page, upright by its EXIF."""

import re
from pathlib import Path

from PIL import ExifTags, Image, JpegImagePlugin

from pdfio.intake.files import File, Pages, data_of, reading
from pdfio.intake.pictures import COLOUR_SPACES, Picture, Scan, decoding, write_scans
from pdfio.intake.tiff import repacked
from pdfio.limits import Limits

# Cameras and screenshots state 72 or 96 dpi, which says nothing of the paper.
_SCANNERS_DPI = (99.5, 10_000)
_A4_POINTS = 842
# A frame header of 8 bits for arithmetic coding, which PDF readers do not take.
_ARITHMETIC = re.compile(rb"\xff[\xc9\xca]\x00[\x0b\x11\x14]\x08")


def convert_photo(source: File, target: Path, limits: Limits) -> Pages:
    with decoding("the picture"), reading(source) as file, Image.open(file, formats=["JPEG", "PNG"]) as image:
        limits.check_image(*image.size)
        size = _size(image)
        if isinstance(image, JpegImagePlugin.JpegImageFile) and not _ARITHMETIC.search(data := data_of(source)):
            picture = _as_it_is(image, data)
        else:
            limits.check_decompressed(image.width * image.height * len(image.getbands()))
            picture = repacked(_eight_bits(image))
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return write_scans([Scan(picture, size, orientation)], source, target, limits)


def _size(image: Image.Image) -> tuple[float, float]:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if not all(_SCANNERS_DPI[0] < dpi < _SCANNERS_DPI[1] for dpi in (across, down)):
        across = down = max(image.size) * 72 / _A4_POINTS
    return image.width * 72 / across, image.height * 72 / down


def _as_it_is(image: JpegImagePlugin.JpegImageFile, data: bytes) -> Picture:
    picture = Picture(
        {
            "/Width": image.width,
            "/Height": image.height,
            "/BitsPerComponent": 8,
            "/ColorSpace": COLOUR_SPACES[len(image.getbands())],
            # CMYK JPEGs are stored as negatives.
            "/Decode": [1, 0] * 4 if image.mode == "CMYK" else None,
            "/Filter": b"/DCTDecode",
        },
        data,
    )
    # Decoding it small is quick, and shows whether it is whole.
    image.draft(None, (1, 1))
    image.load()
    return picture


def _eight_bits(image: Image.Image) -> Image.Image:
    return image.convert("I").point(lambda level: level / 257).convert("L") if image.mode.startswith("I") else image
