"""A multi-page TIFF as a PDF, with the scanner's own compressed data wherever PDF has the same codec."""

import io
import struct
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags, Image, ImageChops, TiffImagePlugin

from pdfio.atomic import whole_file
from pdfio.backends.qpdf import damaged
from pdfio.backends.writer import Entries, PdfWriter, Value, serial, string
from pdfio.errors import PdfError
from pdfio.intake.jpeg_strips import join_strips
from pdfio.intake.signature import incomplete
from pdfio.limits import Limits

Tag = ExifTags.Base
Tags = TiffImagePlugin.ImageFileDirectory_v2

_RAW, _HUFFMAN, _GROUP_3, _GROUP_4, _LZW, _JPEG, _DEFLATE, _OLD_DEFLATE = 1, 2, 3, 4, 5, 7, 8, 32946
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_CHANNELS = {_WHITE_IS_ZERO: 1, _BLACK_IS_ZERO: 1, _PALETTE: 1, _RGB: 3, _YCBCR: 3, _CMYK: 4}
_SPACES = {1: b"/DeviceGray", 3: b"/DeviceRGB", 4: b"/DeviceCMYK"}
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
# For each orientation, where the image's unit square goes on the upright page's.
_PLACEMENTS = {
    1: (1, 0, 0, 1, 0, 0),
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}
_ASSUMED_DPI = 200.0


@dataclass(frozen=True)
class _Picture:
    entries: Entries
    data: bytes


_Scan = tuple[_Picture, tuple[float, float], int]
"""A picture, its size in points and its orientation."""


def convert_tiff(source: Path, target: Path, limits: Limits) -> int:
    """Write the PDF, a page at a time, and return how many pages it has."""
    with (
        source.open("rb") as tiff,
        closing(_pages(tiff, source.stat().st_size, limits)) as scans,
        whole_file(target) as file,
    ):
        writer = PdfWriter(file, "1.5")
        tree, pages = writer.reserve(), []
        for picture, size, orientation in scans:
            pages.append(_write_page(writer, tree, picture, size, orientation))
            limits.check_output(writer.size)
        if not pages:
            raise PdfError("no_pages", "The TIFF has no pages. Scan it again.")
        writer.write(tree, {"/Type": b"/Pages", "/Kids": pages, "/Count": len(pages)})
        writer.finish({"/Pages": tree})
    return len(pages)


def _pages(file: BinaryIO, length: int, limits: Limits) -> Generator[_Scan, None, None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Pillow only warns of a directory that was cut off, and takes the page before it for the last.
            warnings.filterwarnings("error", "(Possibly c|C)orrupt EXIF data|Truncated File Read")
            image = TiffImagePlugin.TiffImageFile(file)
            frames = list(_frames(image, length, limits))
            unpacked = 0
            for frame in frames:
                image.seek(frame)
                tags = image.tag_v2
                size, orientation = _size(tags), tags.get(Tag.Orientation, 1)
                if picture := _original(tags, file):
                    yield picture, size, orientation
                else:
                    limits.check_decompressed(unpacked := unpacked + image.width * image.height * len(image.getbands()))
                    yield _repacked(image), (size[::-1] if orientation in (5, 6, 7, 8) else size), 1
    except UserWarning:
        raise incomplete() from None
    except Image.DecompressionBombError:
        raise PdfError("content_too_large", "A page has too many pixels. Scan it at a lower resolution.") from None
    # Pillow has no one error for a malformed file.
    except (OSError, EOFError, SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, struct.error) as error:
        raise damaged("a page of the TIFF cannot be decoded") from error


def _frames(image: TiffImagePlugin.TiffImageFile, length: int, limits: Limits) -> Iterator[int]:
    """The frames that are pages and not previews, checked before any is converted."""
    previews = 0
    for frame in count():
        image.seek(frame)
        tags = image.tag_v2
        limits.check_image(*image.size)
        if any(offset + size > length for offset, size in _strips(tags) + _strips(tags, tiles=True)):
            raise incomplete()
        if tags.get(Tag.NewSubfileType, 0) & 1:
            previews += 1
        else:
            yield frame
        limits.check_pages(max(previews, frame + 1 - previews))
        if not tags.next:
            return
        if tags.next >= length:
            raise incomplete()


def _strips(tags: Tags, tiles: bool = False) -> list[tuple[int, int]]:
    offsets, sizes = (Tag.TileOffsets, Tag.TileByteCounts) if tiles else (Tag.StripOffsets, Tag.StripByteCounts)
    return list(zip(tags.get(offsets, ()), tags.get(sizes, ()), strict=False))


def _size(tags: Tags) -> tuple[float, float]:
    """The stored image's size in points. A fax has oblong pixels."""
    unit = tags.get(Tag.ResolutionUnit, 2)
    across, down = (float(tags.get(tag, 0)) * (2.54 if unit == 3 else 1) for tag in (Tag.XResolution, Tag.YResolution))
    if not (across > 0 and down > 0 and 0.1 < across / down < 10):
        across = down = _ASSUMED_DPI
    elif unit == 1 or not 20 < across < 10_000:
        across, down = _ASSUMED_DPI, _ASSUMED_DPI * down / across
    return tags[Tag.ImageWidth] * 72 / across, tags[Tag.ImageLength] * 72 / down


def _original(tags: Tags, file: BinaryIO) -> _Picture | None:
    """The page's data as it is, if a PDF image can hold it."""
    compression, photometric = tags.get(Tag.Compression, _RAW), tags.get(Tag.PhotometricInterpretation, _WHITE_IS_ZERO)
    channels, bits = tags.get(Tag.SamplesPerPixel, 1), tags.get(Tag.BitsPerSample, (1,))[0]
    width, height, places = tags[Tag.ImageWidth], tags[Tag.ImageLength], _strips(tags)
    if (
        channels != _CHANNELS.get(photometric)
        or bits not in (1, 2, 4, 8)
        or tags.get(Tag.SampleFormat, (1,))[0] != 1
        or (channels > 1 and tags.get(Tag.PlanarConfiguration, 1) != 1)
        or (photometric == _YCBCR and compression != _JPEG)
        or (len(places) != 1 and not (places and compression == _JPEG))
    ):
        return None
    strips = [(file.seek(offset), file.read(size))[1] for offset, size in places]
    data: bytes | None = strips[0].translate(_REVERSED_BITS) if tags.get(Tag.FillOrder) == 2 else strips[0]
    options, predictor = tags.get(Tag.T4Options, 0), tags.get(Tag.Predictor, 1)
    parameters: Value = None
    if compression in (_HUFFMAN, _GROUP_3, _GROUP_4) and bits == 1 and not options & 2:
        codec = b"/CCITTFaxDecode"
        parameters = {
            "/K": {_HUFFMAN: 0, _GROUP_3: options & 1, _GROUP_4: -1}[compression],
            "/Columns": width,
            "/Rows": height,
            "/BlackIs1": True,
            "/EndOfLine": compression == _GROUP_3,
            "/EncodedByteAlign": compression == _HUFFMAN,
        }
    # An LZW strip that does not begin with a clear code is in the bit order of TIFF 5.
    elif (
        compression in (_DEFLATE, _OLD_DEFLATE) or (compression == _LZW and strips[0][:1] == b"\x80")
    ) and predictor < 3:
        codec = b"/LZWDecode" if compression == _LZW else b"/FlateDecode"
        parameters = {"/Predictor": predictor, "/Colors": channels, "/BitsPerComponent": bits, "/Columns": width}
    elif compression == _JPEG and photometric != _CMYK:
        codec, parameters = b"/DCTDecode", {"/ColorTransform": int(photometric == _YCBCR)}
        data = join_strips(strips, tags.get(Tag.JPEGTables, b""), height)
    else:
        return None
    if data is None:
        return None
    entries: Entries = {
        "/Width": width,
        "/Height": height,
        "/BitsPerComponent": bits,
        "/ColorSpace": _palette(tags[Tag.ColorMap]) if photometric == _PALETTE else _SPACES[channels],
        "/Decode": [1, 0] if photometric == _WHITE_IS_ZERO else None,
        "/Filter": codec,
        "/DecodeParms": parameters,
    }
    if codec == b"/CCITTFaxDecode" and photometric == _WHITE_IS_ZERO and isinstance(parameters, dict):
        # The plainest form of the same image, which every reader has a fast path for.
        entries |= {"/Decode": None, "/DecodeParms": parameters | {"/BlackIs1": None}}
    return _Picture(entries, data)


def _palette(colours: Any) -> Value:
    size = len(colours) // 3
    table = bytes(colours[channel * size + index] >> 8 for index in range(size) for channel in range(3))
    return [b"/Indexed", b"/DeviceRGB", size - 1, string(table)]


def _repacked(image: Image.Image) -> _Picture:
    """The same pixels, upright, packed without loss as one strip."""
    image.load()
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    elif image.mode not in ("1", "L", "P", "RGB", "CMYK"):
        image = image.convert("RGB")
    bilevel, packed = image.mode == "1", io.BytesIO()
    # A fax codec is made for white paper, which Pillow would code as black. Its own inversion takes seconds a page.
    pixels = ImageChops.invert(image) if bilevel else image.copy()
    pixels.save(packed, "TIFF", compression="group4" if bilevel else "tiff_adobe_deflate", strip_size=2**31 - 1)
    packed.seek(0)
    tags = TiffImagePlugin.TiffImageFile(packed).tag_v2
    if bilevel:
        tags[Tag.PhotometricInterpretation] = _WHITE_IS_ZERO
    picture = _original(tags, packed)
    assert picture is not None
    return picture


def _write_page(
    writer: PdfWriter, tree: bytes, picture: _Picture, size: tuple[float, float], orientation: int
) -> bytes:
    placement = _PLACEMENTS.get(orientation, _PLACEMENTS[1])
    width, height = size if placement[0] else size[::-1]
    matrix = b" ".join(serial(unit * side) for unit, side in zip(placement, (width, height) * 3, strict=True))
    image = writer.add_stream({"/Type": b"/XObject", "/Subtype": b"/Image"} | picture.entries, picture.data)
    return writer.add(
        {
            "/Type": b"/Page",
            "/Parent": tree,
            "/MediaBox": [0, 0, width, height],
            "/Resources": {"/XObject": {"/Scan": image}},
            "/Contents": writer.add_stream({}, b"%b cm /Scan Do" % matrix),
        }
    )
