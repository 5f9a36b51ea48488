"""Lines and their boxes from a page's text layer."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.page import Line

# pdfium writes U+FFFE or U+0002, and no line break, for a hyphen that ends a line.
_LINE = re.compile(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?[\x02\ufffe]?")
_SUBSET_TAG = re.compile(rb"^[A-Z]{6}\+")
_SAMPLES = 15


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
        lines.append(Line(words, left, top, right, bottom, typefaces[font]))
    return tuple(lines)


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
