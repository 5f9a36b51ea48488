"""Pictures as the pages of a PDF."""

import errno
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from PIL import Image

from pdfio.backends.qpdf import damaged
from pdfio.backends.writer import Entries, PdfWriter, serial
from pdfio.errors import PdfError
from pdfio.intake.files import File, Pages, made_from
from pdfio.intake.signature import incomplete
from pdfio.limits import Limits

COLOUR_SPACES = {1: b"/DeviceGray", 3: b"/DeviceRGB", 4: b"/DeviceCMYK"}
# For each orientation of TIFF and EXIF, where the image's unit square goes on the upright page's.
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


@dataclass(frozen=True)
class Picture:
    """A PDF image."""

    entries: Entries
    data: bytes


class Scan(NamedTuple):
    """`size` is that of the picture as it is stored, in points."""

    picture: Picture
    size: tuple[float, float]
    orientation: int


def write_scans(scans: Iterable[Scan], source: File, target: Path, limits: Limits) -> Pages:
    """The PDF of the scans in `source`, written a page at a time."""
    pages: list[bytes] = []

    def write(file: BinaryIO) -> None:
        writer = PdfWriter(file, "1.5")
        tree = writer.reserve()
        for scan in scans:
            pages.append(_write_page(writer, tree, scan))
            limits.check_output(writer.size)
        if not pages:
            raise PdfError("no_pages", "The file has no pages. Scan it again.")
        writer.write(tree, {"/Type": b"/Pages", "/Kids": pages, "/Count": len(pages)})
        writer.finish({"/Pages": tree})

    return Pages(made_from(source, target, write), len(pages))


def _write_page(writer: PdfWriter, tree: bytes, scan: Scan) -> bytes:
    placement = _PLACEMENTS.get(scan.orientation, _PLACEMENTS[1])
    width, height = scan.size if placement[0] else scan.size[::-1]
    matrix = b" ".join(serial(unit * side) for unit, side in zip(placement, (width, height) * 3, strict=True))
    image = writer.add_stream({"/Type": b"/XObject", "/Subtype": b"/Image"} | scan.picture.entries, scan.picture.data)
    return writer.add(
        {
            "/Type": b"/Page",
            "/Parent": tree,
            "/MediaBox": [0, 0, width, height],
            "/Resources": {"/XObject": {"/Scan": image}},
            "/Contents": writer.add_stream({}, b"%b cm /Scan Do" % matrix),
        }
    )


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Pillow has no one error for a malformed file."""
    try:
        yield
    except Image.DecompressionBombError:
        raise PdfError("content_too_large", "A page has too many pixels. Scan it at a lower resolution.") from None
    except (OSError, EOFError, SyntaxError, ValueError, TypeError, LookupError, ArithmeticError, struct.error) as error:
        # A wild offset in the file gives EINVAL. Any other number is the disk's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise incomplete() if "truncated" in str(error).lower() else damaged(f"{what} cannot be decoded") from error
