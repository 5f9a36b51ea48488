"""The pixels of a TIFF page, in the layouts that Pillow misreads or cannot read."""

from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

Tag = ExifTags.Base
Tags = TiffImagePlugin.ImageFileDirectory_v2

_OLD_JPEG, _WEBP = 6, 50001
# Writers put samples of fewer bits in wider ones, and floats on any of these scales, without saying so.
_FULL_SCALES = (255, 1023, 4095, 65_535, 2**31 - 1, 2**32 - 1)
_BRIGHTEST_FRACTION = 2


def places(tags: Tags, tiles: bool = False) -> list[tuple[int, int]]:
    """The offset and size of each strip, or of each tile."""
    offsets, sizes = (Tag.TileOffsets, Tag.TileByteCounts) if tiles else (Tag.StripOffsets, Tag.StripByteCounts)
    return list(zip(tags.get(offsets, ()), tags.get(sizes, ()), strict=False))


def palette(tags: Tags) -> bytes:
    """Red, green and blue for each index. The entries should have 16 bits, but some writers give them 8."""
    colours = np.array(tags[Tag.ColorMap]).reshape(3, -1).T
    return (colours >> (8 if colours.max() > 255 else 0)).astype(np.uint8).tobytes()


def page_pixels(image: TiffImagePlugin.TiffImageFile, file: BinaryIO) -> Image.Image:
    """The current page, upright."""
    tags = image.tag_v2
    compression = tags.get(Tag.Compression)
    white_is_zero = tags.get(Tag.PhotometricInterpretation) == 0
    if compression == _WEBP:
        return _webp_page(tags, file)
    if compression == _OLD_JPEG and tags.get(Tag.SamplesPerPixel) == 1:
        # Pillow takes every old-style JPEG for a colour one.
        (tile,) = image.tile
        assert isinstance(tile.args, tuple)
        image._mode, image.tile = "L", [tile._replace(args=("L;I" if white_is_zero else "L", *tile.args[1:]))]
    image.load()
    if image.mode in ("P", "PA"):
        page = image.copy()
        page.putpalette(palette(tags))
        return page
    if image.mode[0] in "IF":
        return _eight_bits(np.asarray(image), tags, white_is_zero)
    return image


def _eight_bits(samples: np.ndarray, tags: Tags, white_is_zero: bool) -> Image.Image:
    if samples.dtype == np.int32 and tags.get(Tag.SampleFormat, (1,))[0] == 1:
        samples = samples.view(np.uint32)
    levels = np.nan_to_num(samples.astype(np.float32), copy=False)
    if samples.dtype.kind == "f" and levels.max() < _BRIGHTEST_FRACTION:
        full = 1
    elif samples.dtype.kind != "f" and white_is_zero:
        full = 2 ** tags[Tag.BitsPerSample][0] - 1
    else:
        full = next((scale for scale in _FULL_SCALES if levels.max() <= scale), _FULL_SCALES[-1])
    levels *= 255 / full
    page = Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))
    return ImageOps.invert(page) if white_is_zero else page


def _webp_page(tags: Tags, file: BinaryIO) -> Image.Image:
    """Pillow's libtiff is built without WebP, but each strip or tile is a WebP file of its own."""
    width, height = tags[Tag.ImageWidth], tags[Tag.ImageLength]
    across, down = tags.get(Tag.TileWidth, width), tags.get(Tag.TileLength) or tags.get(Tag.RowsPerStrip, height)
    corners = ((left, top) for top in range(0, height, down) for left in range(0, width, across))
    page = Image.new("RGB", (width, height), "white")
    for corner, (offset, size) in zip(corners, places(tags) or places(tags, tiles=True), strict=True):
        file.seek(offset)
        piece = Image.open(BytesIO(file.read(size)), formats=["WEBP"])
        if piece.width > across or piece.height > down:
            raise ValueError("A piece is larger than its place.")
        page.paste(piece, corner, piece if piece.mode == "RGBA" else None)
    page.getexif()[Tag.Orientation] = tags.get(Tag.Orientation, 1)
    return ImageOps.exif_transpose(page)
