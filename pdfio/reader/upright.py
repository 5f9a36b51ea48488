"""Whether a page's text shows beyond doubt which way up it is."""

import math
import re
from collections import Counter

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.page import Page

_SAMPLES = 200
_LEAST_CHARACTERS, _LEAST_SHARE = 8, 0.7
# In degrees. A watermark across the page lies nearer to one side than to another, but says nothing.
_MOST_SLANT = 20
# OCR of a page that lies the wrong way up yields none of these words, amounts or years.
_COMMON_WORDS = re.compile(
    r"\b(?:the|and|for|with|this|that|from|der|die|und|für|mit|von|les|des|pour|une|que|los|del|por|para|che|per|della"
    r"|het|een|van|voor|não|\d+[.,]\d\d|(?:19|20)\d\d)\b"
)
_LEAST_COMMON_WORDS = 3


def hides_real_words(read: Page) -> bool:
    """Whether a scan's hidden text was made of it the right way up."""
    return (
        len({word for line in read.lines for word in _COMMON_WORDS.findall(line.text.lower())}) >= _LEAST_COMMON_WORDS
    )


def is_set_upright(page: pdfium.PdfPage) -> bool:
    """Whether most of the text is upright under the page's present rotation."""
    text, turns = page.get_textpage(), Counter[int]()
    count = text.count_chars()
    for index in range(0, count, 1 + count // _SAMPLES):
        if not raw.FPDFText_IsGenerated(text.raw, index):
            degrees = -math.degrees(raw.FPDFText_GetCharAngle(text.raw, index))
            if abs(degrees - (nearest := 90 * round(degrees / 90))) < _MOST_SLANT:
                turns[nearest % 360] += 1
    return turns[page.get_rotation()] >= max(_LEAST_CHARACTERS, _LEAST_SHARE * turns.total())
