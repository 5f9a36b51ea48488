"""Lines and their boxes from a page's text layer."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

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
# The places of a box's sides in pdfium's FS_RECTF.
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)
# For each quarter turn of the page: the sides of a character's box at which reading enters and leaves it.
_READING_EDGES = ((_LEFT, _RIGHT), (_BOTTOM, _TOP), (_RIGHT, _LEFT), (_TOP, _BOTTOM))


def _unchecked(function: Any) -> Callable[..., int]:
    """For a function called at every word: ctypes' type checks and releasing the GIL cost more than it does."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(ctypes.c_int))


_character_box, _font_info = _unchecked(raw.FPDFText_GetLooseCharBox), _unchecked(raw.FPDFText_GetFontInfo)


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
    across, down = page.get_size() if turns else (width, height)
    handle, box, name = text.raw, (ctypes.c_float * 4)(), ctypes.create_string_buffer(128)
    name_size, typefaces = ctypes.c_ulong(len(name)), dict[bytes, str]()
    lines = []
    for words, start, end in _runs(text):
        _character_box(handle, start, box)
        # The first character alone gives the height: a run may end in a superscript or in another cell.
        left, top, right, bottom = box[:]
        _character_box(handle, end, box)
        if turns % 2:
            top, bottom = max(top, box[_TOP]), min(bottom, box[_BOTTOM])
        else:
            left, right = min(left, box[_LEFT]), max(right, box[_RIGHT])
        left, right = (left - page_left) / width, (right - page_left) / width
        top, bottom = (page_top - top) / height, (page_top - bottom) / height
        if right < 0 or left > 1 or bottom < 0 or top > 1:
            continue
        for _ in range(turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        font = name.value if 0 < _font_info(handle, start, name, name_size, None) <= len(name) else b""
        if font not in typefaces:
            typefaces[font] = _SUBSET_TAG.sub(b"", font).decode("latin-1")
        cells: tuple[Cell, ...] = ()
        if " " in words:
            line_height = (bottom - top) * down
            spread_out = (right - left) * across > _CROWDED_CHARACTER * line_height * len(words)
            if spread_out or len(words) < _SHORT_LINE_CHARACTERS:
                cells = _cells(handle, box, words, start, turns, _WIDEST_SPACE * line_height, left, across)
        lines.append(Line(words, left, top, right, bottom, typefaces[font], cells))
    return tuple(lines)


def _cells(
    handle: Any, box: Any, words: str, start: int, turns: int, gap: float, indent: float, across: float
) -> tuple[Cell, ...]:
    """A line's cells, or none if it has no `gap`, in points. It starts at `indent` of a page `across` points wide."""
    near, far = _READING_EDGES[turns]
    direction, gaps = 1 if turns < 2 else -1, []
    for space in _SPACES.finditer(words):
        stop, following = space.span()
        _character_box(handle, start + stop - 1, box)
        before = box[far]
        _character_box(handle, start + following, box)
        if abs(box[near] - before) > gap:
            gaps.append((stop, following, direction * before, direction * box[near]))
    if not gaps:
        return ()
    _character_box(handle, start, box)
    cells, offset, left = [], 0, direction * box[near]
    _character_box(handle, start + len(words) - 1, box)
    # Some programs write a line's cells from right to left, so its first character need not be its leftmost.
    origin = min(left, direction * box[near]) - indent * across
    for stop, following, right, after in [*gaps, (len(words), 0, direction * box[far], 0.0)]:
        if right < left:
            left, right = right, left
        cells.append(Cell(words[offset:stop], (left - origin) / across, (right - origin) / across))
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
        words, (start, stop) = run[0], run.span()
        yield (words[:-1] + "-" if words[-1] in "\x02\ufffe" else words), start, stop - 1
