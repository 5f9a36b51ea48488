"""Lines and their boxes from a page's text layer."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.page import Cell, Line

# pdfium writes U+FFFE or U+0002, and no line break, for a hyphen that ends a line.
_LINE = re.compile(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?")
_SUBSET_TAG = re.compile(rb"^[A-Z]{6}\+")
_SAMPLES = 15
_SPACES = re.compile(r"\s+")
# In heights of the line. Running text has narrower characters and spaces than these, and is not searched for gaps.
_CROWDED_CHARACTER, _WIDEST_SPACE = 0.45, 0.75
_SHORT_LINE_CHARACTERS = 60
# For each quarter turn of the page: the sides of a character's box at which reading enters and leaves it.
_READING_EDGES = (("left", "right"), ("bottom", "top"), ("right", "left"), ("top", "bottom"))


def sample_characters(text: pdfium.PdfTextPage) -> list[int]:
    """Indices of a few characters from all over the page, without the spaces and breaks that pdfium adds."""
    count = text.count_chars()
    spread = range(0, count, max(1, count // _SAMPLES))
    return [index for index in spread if not raw.FPDFText_IsGenerated(text.raw, index)]


def upright_text(page: pdfium.PdfPage) -> pdfium.PdfTextPage:
    """Set the page's rotation, in memory, so that most of its text is upright, and load that text."""
    text = page.get_textpage()
    angles = (raw.FPDFText_GetCharAngle(text.raw, index) for index in sample_characters(text))
    turns = Counter(-round(angle / (math.pi / 2)) % 4 for angle in angles)
    if not turns or (rotation := turns.most_common(1)[0][0] * 90) == page.get_rotation():
        return text
    # pdfium orders lines by the page's rotation, so the text is loaded again.
    text.close()
    page.set_rotation(rotation)
    return page.get_textpage()


def text_lines(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> tuple[Line, ...]:
    """The lines that lie on the visible page, in the file's order."""
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    width, height = max(page_right - page_left, 1), max(page_top - page_bottom, 1)
    turns = page.get_rotation() // 90
    handle, first, last = text.raw, raw.FS_RECTF(), raw.FS_RECTF()
    name, typefaces = ctypes.create_string_buffer(128), dict[bytes, str]()
    lines = []
    for words, start, end in _runs(text):
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, end, last)
        left = (min(first.left, last.left) - page_left) / width
        right = (max(first.right, last.right) - page_left) / width
        # The first character alone gives the height: a run may end in a superscript or in another cell.
        ends = (first, last) if turns % 2 else (first,)
        top = (page_top - max(end.top for end in ends)) / height
        bottom = (page_top - min(end.bottom for end in ends)) / height
        if turns % 2:
            left, right = (first.left - page_left) / width, (first.right - page_left) / width
        if right < 0 or left > 1 or bottom < 0 or top > 1:
            continue
        for _ in range(turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        font = name.value if 0 < raw.FPDFText_GetFontInfo(handle, start, name, len(name), None) <= len(name) else b""
        if font not in typefaces:
            typefaces[font] = _SUBSET_TAG.sub(b"", font).decode("latin-1")
        cells: tuple[Cell, ...] = ()
        if " " in words:
            across, down = page.get_size() if turns else (width, height)
            line_height = (bottom - top) * down
            spread_out = (right - left) * across > _CROWDED_CHARACTER * line_height * len(words)
            if spread_out or len(words) < _SHORT_LINE_CHARACTERS:
                cells = _cells(text, words, start, turns, _WIDEST_SPACE * line_height, (left, right), across)
        lines.append(Line(words, left, top, right, bottom, typefaces[font], cells))
    return tuple(lines)


def _cells(
    text: pdfium.PdfTextPage, words: str, start: int, turns: int, gap: float, ends: tuple[float, float], across: float
) -> tuple[Cell, ...]:
    """A line's cells, or none if it has no `gap`, in points. `ends` are its own, on a page `across` points wide."""
    handle, box = text.raw, raw.FS_RECTF()
    near, far = _READING_EDGES[turns]
    direction = 1 if turns < 2 else -1

    def edge(offset: int, side: str) -> float:
        raw.FPDFText_GetLooseCharBox(handle, start + offset, box)
        return direction * getattr(box, side)

    gaps = [
        (space.start(), space.end(), before, after)
        for space in _SPACES.finditer(words)
        if abs((after := edge(space.end(), near)) - (before := edge(space.start() - 1, far))) > gap
    ]
    if not gaps:
        return ()
    # Some programs write a line's cells from right to left, so its first character need not be its leftmost.
    origin = min(edge(0, near), edge(len(words) - 1, near)) - ends[0] * across
    cells, offset, left = [], 0, edge(0, near)
    for stop, following, before, after in [*gaps, (len(words), 0, edge(len(words) - 1, far), 0.0)]:
        cells.append(
            Cell(words[offset:stop], (min(left, before) - origin) / across, (max(left, before) - origin) / across)
        )
        offset, left = following, after
    return tuple(cells)


def _runs(text: pdfium.PdfTextPage) -> Iterator[tuple[str, int, int]]:
    """Each line's text, with the indices of its first and last characters."""
    count = text.count_chars()
    content = text.get_text_range()
    if len(content) != count:
        # The text skips control characters and joins surrogate pairs, so its offsets are not character indices.
        codes = (raw.FPDFText_GetUnicode(text.raw, index) for index in range(count))
        content = "".join(chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else "\ufffd" for code in codes)
    for run in _LINE.finditer(content):
        words = run.group()
        yield (words[:-1] + "-" if words[-1] in "\x02\ufffe" else words), run.start(), run.end() - 1
