"""A multi-page TIFF as a PDF, with the scanner's own compressed data wherever PDF has the same codec."""

import io
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageChops, TiffImagePlugin

from pdfio.backends.qpdf import damaged
from pdfio.backends.writer import Entries, Value, string
from pdfio.errors import PdfError
from pdfio.intake.files import File, Pages, reading, size_of
from pdfio.intake.jpeg_strips import join_strips
from pdfio.intake.pictures import COLOUR_SPACES, Picture, Scan, decoding, write_scans
from pdfio.intake.signature import incomplete
from pdfio.intake.tiff_pixels import Tag, Tags, page_pixels, palette, places
from pdfio.limits import Limits

_RAW, _HUFFMAN, _GROUP_3, _GROUP_4, _LZW, _JPEG, _DEFLATE, _OLD_DEFLATE = 1, 2, 3, 4, 5, 7, 8, 32946
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_CHANNELS = {_WHITE_IS_ZERO: 1, _BLACK_IS_ZERO: 1, _PALETTE: 1, _RGB: 3, _YCBCR: 3, _CMYK: 4}
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_ASSUMED_DPI = 200.0
# JBIG, JPEG 2000 and JPEG XL.
_UNSUPPORTED_CODECS = {9, 10, 34661, 33003, 33005, 34712, 50002, 52546}


def convert_tiff(source: File, target: Path, limits: Limits) -> Pages:
    with reading(source) as tiff, closing(_pages(tiff, size_of(source), limits)) as scans:
        return write_scans(scans, source, target, limits)


def _pages(file: BinaryIO, length: int, limits: Limits) -> Generator[Scan, None, None]:
    with decoding("a page of the TIFF"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Pillow only warns of a directory that was cut off, and takes the page before it for the last.
        warnings.filterwarnings("error", "(Possibly c|C)orrupt EXIF data|Truncated File Read")
        try:
            image = TiffImagePlugin.TiffImageFile(file)
            frames = list(_frames(image, length, limits))
            unpacked = 0
            for frame in frames:
                image.seek(frame)
                tags = image.tag_v2
                size, orientation = _size(tags), tags.get(Tag.Orientation, 1)
                if picture := _original(tags, file):
                    yield Scan(picture, size, orientation)
                else:
                    limits.check_decompressed(unpacked := unpacked + image.width * image.height * len(image.getbands()))
                    upright = size[::-1] if orientation in (5, 6, 7, 8) else size
                    yield Scan(repacked(page_pixels(image, file)), upright, 1)
        except UserWarning:
            raise incomplete() from None
        except (SyntaxError, KeyError) as error:
            if str(error) != "unknown pixel mode" and str(error) not in map(str, _UNSUPPORTED_CODECS):
                raise
            remedy = "Save it as a PDF, or as a TIFF with Group 4, LZW or JPEG compression."
            raise PdfError("unsupported_file", f"The TIFF stores its pixels in an unusual way. {remedy}") from error


def _frames(image: TiffImagePlugin.TiffImageFile, length: int, limits: Limits) -> Iterator[int]:
    """The frames that are pages and not previews, checked before any is converted."""
    previews = 0
    for frame in count():
        image.seek(frame)
        tags = image.tag_v2
        limits.check_image(*image.size)
        pieces = places(tags) + places(tags, tiles=True)
        if any(offset + max(size, 1) > length for offset, size in pieces):
            raise incomplete()
        if not all(offset for offset, _ in pieces):
            raise damaged("a page of the TIFF was never written")
        if tags.get(Tag.NewSubfileType, 0) & 1:
            previews += 1
        else:
            yield frame
        limits.check_pages(max(previews, frame + 1 - previews))
        if not tags.next:
            return
        if tags.next >= length:
            raise incomplete()


def _size(tags: Tags) -> tuple[float, float]:
    """The stored image's size in points. A fax has oblong pixels."""
    unit = tags.get(Tag.ResolutionUnit, 2)
    across, down = (float(tags.get(tag, 0)) * (2.54 if unit == 3 else 1) for tag in (Tag.XResolution, Tag.YResolution))
    if not (across > 0 and down > 0 and 0.1 < across / down < 10):
        across = down = _ASSUMED_DPI
    elif unit == 1 or not 20 < across < 10_000:
        across, down = _ASSUMED_DPI, _ASSUMED_DPI * down / across
    return tags[Tag.ImageWidth] * 72 / across, tags[Tag.ImageLength] * 72 / down


def _original(tags: Tags, file: BinaryIO) -> Picture | None:
    """The page's data as it is, if a PDF image can hold it."""
    compression, photometric = tags.get(Tag.Compression, _RAW), tags.get(Tag.PhotometricInterpretation, _WHITE_IS_ZERO)
    channels, bits = tags.get(Tag.SamplesPerPixel, 1), tags.get(Tag.BitsPerSample, (1,))[0]
    width, height, pieces = tags[Tag.ImageWidth], tags[Tag.ImageLength], places(tags)
    if (
        channels != _CHANNELS.get(photometric)
        or bits not in (1, 2, 4, 8)
        or tags.get(Tag.SampleFormat, (1,))[0] != 1
        or (channels > 1 and tags.get(Tag.PlanarConfiguration, 1) != 1)
        or (photometric == _YCBCR and compression != _JPEG)
        or (len(pieces) != 1 and not (pieces and compression == _JPEG))
        # A writer that cannot seek back leaves the sizes at 0, and libtiff works them out.
        or not all(size for _, size in pieces)
    ):
        return None
    strips = [(file.seek(offset), file.read(size))[1] for offset, size in pieces]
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
        "/ColorSpace": _indexed(palette(tags)) if photometric == _PALETTE else COLOUR_SPACES[channels],
        "/Decode": [1, 0] if photometric == _WHITE_IS_ZERO else None,
        "/Filter": codec,
        "/DecodeParms": parameters,
    }
    if codec == b"/CCITTFaxDecode" and photometric == _WHITE_IS_ZERO and isinstance(parameters, dict):
        # The plainest form of the same image, which every reader has a fast path for.
        entries |= {"/Decode": None, "/DecodeParms": parameters | {"/BlackIs1": None}}
    return Picture(entries, data)


def _indexed(colours: bytes) -> Value:
    return [b"/Indexed", b"/DeviceRGB", len(colours) // 3 - 1, string(colours)]


def repacked(image: Image.Image) -> Picture:
    """The same pixels, on white, packed without loss as one strip."""
    if image.has_transparency_data:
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
