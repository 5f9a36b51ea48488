"""Refuse a PDF that would unpack to more than the limits allow, before any page is drawn."""

import math
import re
from bisect import bisect_right

import pikepdf
from pikepdf import Object, Stream

from pdfio.backends.qpdf import each, name_at, over_limit
from pdfio.intake.files import File, mapped
from pdfio.limits import Limits

# The most that a filter can make of one byte. Image codecs are bounded by the image's size instead.
_EXPANSION = {
    b"/FlateDecode": 1032,
    b"/Fl": 1032,
    b"/LZWDecode": 2731,
    b"/LZW": 2731,
    b"/RunLengthDecode": 64,
    b"/RL": 64,
}
_STREAM = re.compile(rb"stream(?<!endstream)")


def check_expansion(pdf: pikepdf.Pdf, file: File, limits: Limits) -> None:
    """Bound what the streams decompress to, decompressing only those whose packed size leaves a doubt."""
    bounds = []
    for stream in _streams(pdf, file):
        filters = each(stream.get("/Filter"))
        if name_at(stream, "/Subtype") == b"/Image":
            limits.check_image(stream.get_int("/Width", 0, coerce=True), stream.get_int("/Height", 0, coerce=True))
            # pdfium decodes an image's last filter row by row, and stops at the last row.
            filters = filters[:-1]
        if (expansion := math.prod(_EXPANSION.get(item.unparse(True), 1) for item in filters)) > 1:
            bounds.append((len(stream.get_raw_stream_buffer()) * expansion, stream))
    total, measured = sum(bound for bound, _ in bounds), 0
    for bound, stream in sorted(bounds, key=lambda pair: -pair[0]):
        if bound <= limits.stream_bytes and total <= limits.decompressed_bytes:
            break
        size = _unpacked_size(stream)
        if size is None or size > limits.stream_bytes:
            raise limits.stream_error()
        total += size - bound
        limits.check_decompressed(measured := measured + size)


def _unpacked_size(stream: Stream) -> int | None:
    """A stream's size short of any image codec, or None if that is past the limit."""
    filters = each(stream.get("/Filter"))
    while filters[-1].unparse(True) not in _EXPANSION:
        filters.pop()
    with pikepdf.new() as scratch:
        # A copy, since qpdf decodes all of a stream's filters or none.
        packed = scratch.make_stream(
            stream.read_raw_bytes(), Filter=[Object.parse(item.unparse(True)) for item in filters]
        )
        try:
            return len(packed.get_stream_buffer(pikepdf.StreamDecodeLevel.specialized))
        except pikepdf.PdfError as error:
            return None if over_limit(error) else 0


def _streams(pdf: pikepdf.Pdf, file: File) -> list[Stream]:
    """Every stream, found by its keyword: parsing all the other objects would take several times as long."""
    places = sorted(
        (entry.offset or 0, identity) for identity, entry in pdf.get_xref_table().items() if entry.type == 1
    )
    offsets = [offset for offset, _ in places]
    with mapped(file) as data:
        # Offsets count from the header.
        header = data.find(b"%PDF-")
        indices = {bisect_right(offsets, keyword.start() - header) - 1 for keyword in _STREAM.finditer(data)}
    objects = (pdf.get_object(places[index][1]) for index in sorted(indices) if index >= 0)
    return [stream for stream in objects if isinstance(stream, Stream)]
