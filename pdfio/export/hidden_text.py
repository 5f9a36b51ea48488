"""Invisible text under a scan, so that it can be searched."""

import io
import zlib
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pikepdf import Object, Stream

from pdfio.backends.qpdf import decoded, each
from pdfio.backends.writer import Entries, PdfWriter

# Every character is one empty glyph of this size, in thousandths of the type size.
_ADVANCE, _ASCENT, _DESCENT = 500, 800, -200
_FONT_NAME = "UnbundleHidden"
_OPENING, _CLOSING = b"q BT 3 Tr %b 1 Tf\n", b"ET Q\n"
_TO_UNICODE = (
    b"/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
    b"/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
    b"/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
    b"1 begincodespacerange <0000> <FFFF> endcodespacerange\n"
    b"1 beginbfrange <0000> <FFFF> <0000> endbfrange\n"
    b"endcmap CMapName currentdict /CMap defineresource pop end end"
)


class Word(NamedTuple):
    """In the page's own coordinates. Its baseline starts at `x` and `y`, and runs along the unit vector `direction`."""

    text: str
    x: float
    y: float
    direction: tuple[int, int]
    length: float
    size: float


def text_layer(words: Iterable[Word]) -> bytes:
    """The operators that set these words, each stretched over its picture."""
    operators = []
    for text, x, y, (across, up), length, size in words:
        codes = "".join(char if char <= "\uffff" else "\ufffd" for char in text + " ").encode("utf-16-be")
        stretch = 100 * length / (len(text) * size * _ADVANCE / 1000)
        matrix = b"%.2f %.2f %.2f %.2f %.2f %.2f" % (across * size, up * size, -up * size, across * size, x, y)
        operators.append(b"%b Tm %.1f Tz<%b>Tj\n" % (matrix, stretch, codes.hex().encode()))
    return b"".join(operators)


def free_font_name(taken: set[bytes]) -> bytes:
    name = b"/" + _FONT_NAME.encode()
    while name in taken:
        name += b"_"
    return name


def write_layer(writer: PdfWriter, layer: bytes, font_name: bytes) -> bytes:
    """A content stream that goes before the page's own, where nothing has yet changed the graphics state."""
    return _add_packed(writer, {}, _OPENING % font_name + layer + _CLOSING)


def written_layer(page: Object) -> bytes:
    """The layer of a page to which `write_layer` gave one."""
    stream = each(page.get("/Contents"))[0]
    assert isinstance(stream, Stream)
    return decoded(stream).partition(b"\n")[2].removesuffix(_CLOSING)


def write_font(writer: PdfWriter) -> bytes:
    """It is the same in every part, so it says nothing about the text of any other."""
    name, program = b"/" + _FONT_NAME.encode(), _font_program()
    descriptor: Entries = {
        "/Type": b"/FontDescriptor",
        "/FontName": name,
        "/Flags": 5,
        "/FontBBox": [0, _DESCENT, _ADVANCE, _ASCENT],
        "/ItalicAngle": 0,
        "/Ascent": _ASCENT,
        "/Descent": _DESCENT,
        "/CapHeight": _ASCENT,
        "/StemV": 80,
        "/FontFile2": _add_packed(writer, {"/Length1": len(program)}, program),
    }
    glyphs: Entries = {
        "/Type": b"/Font",
        "/Subtype": b"/CIDFontType2",
        "/BaseFont": name,
        "/CIDSystemInfo": {"/Registry": b"(Adobe)", "/Ordering": b"(Identity)", "/Supplement": 0},
        "/FontDescriptor": writer.add(descriptor),
        "/DW": _ADVANCE,
        "/CIDToGIDMap": writer.add_stream({"/Filter": b"/FlateDecode"}, _packed_glyph_map()),
    }
    return writer.add(
        {
            "/Type": b"/Font",
            "/Subtype": b"/Type0",
            "/BaseFont": name,
            "/Encoding": b"/Identity-H",
            "/DescendantFonts": [writer.add(glyphs)],
            "/ToUnicode": writer.add_stream({}, _TO_UNICODE),
        }
    )


def _add_packed(writer: PdfWriter, entries: Entries, data: bytes) -> bytes:
    return writer.add_stream(entries | {"/Filter": b"/FlateDecode"}, zlib.compress(data))


@cache
def _packed_glyph_map() -> bytes:
    return zlib.compress(b"\0\1" * 0x10000)


@cache
def _font_program() -> bytes:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    # Viewers measure a character by its outline, so the glyph has a contour that spans its box and encloses nothing.
    pen = TTGlyphPen(None)
    pen.moveTo((0, _DESCENT))
    pen.lineTo((_ADVANCE, _ASCENT))
    pen.closePath()
    glyphs = dict.fromkeys((".notdef", "hidden"), pen.glyph())
    font = FontBuilder(1000)
    font.updateHead(created=0, modified=0)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (_ADVANCE, 0)))
    font.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    font.setupNameTable({"familyName": _FONT_NAME, "styleName": "Regular", "psName": _FONT_NAME})
    font.setupPost()
    font.save(program := io.BytesIO())
    return program.getvalue()
