"""Ink, and strips of it that can be stacked. Lengths are in points, from the top left corner."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from reportlab.pdfbase.pdfmetrics import stringWidth

Colour = tuple[float, float, float]
BLACK: Colour = (0, 0, 0)
GREY: Colour = (0.45, 0.45, 0.45)
WHITE: Colour = (1, 1, 1)
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

# A text that starts with this names a page number, which is known only once the pages are broken.
PAGE_OF = "\0"
THIS_PAGE = PAGE_OF


@dataclass(frozen=True, slots=True)
class Pen:
    font: str
    size: float
    colour: Colour = BLACK

    def width(self, text: str) -> float:
        return _unit_width(text, self.font) * self.size


@dataclass(frozen=True, slots=True)
class Text:
    x: float
    baseline: float
    text: str
    pen: Pen
    align: float = LEFT
    word_space: float = 0
    angle: float = 0


@dataclass(frozen=True, slots=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: Colour | None = None
    stroke: Colour | None = None
    radius: float = 0


@dataclass(frozen=True, slots=True)
class Stroke:
    points: tuple[tuple[float, float], ...]
    colour: Colour = BLACK


@dataclass(frozen=True, slots=True)
class Placed:
    x: float
    y: float
    strip: "Strip"


Mark = Text | Box | Stroke | Placed


@dataclass(frozen=True, slots=True)
class Strip:
    """What a page break cannot divide.

    A break just before it prints `before_break` on the old page and `after_break` on the new. It starts a new page
    when more than the share `breaks_past` of the old one is used, and with `sinks` it stands at the foot.
    """

    height: float
    marks: tuple[Mark, ...] = ()
    keep_with_next: bool = False
    before_break: "Strip | None" = None
    after_break: "Strip | None" = None
    footnote: "Strip | None" = None
    breaks_past: float = 1
    sinks: bool = False
    heading: str = ""


def stack(*strips: Strip) -> Strip:
    marks, y = [], 0.0
    for strip in strips:
        marks.append(Placed(0, y, strip))
        y += strip.height
    return Strip(y, tuple(marks))


def beside(*columns: tuple[float, Strip]) -> Strip:
    return Strip(max(strip.height for _, strip in columns), tuple(Placed(x, 0, strip) for x, strip in columns))


def rule(width: float, colour: Colour = BLACK, height: float = 6) -> Strip:
    return Strip(height, (Stroke(((0, height / 2), (width, height / 2)), colour),))


def lines(texts: Iterable[str], pen: Pen, width: float, align: float = LEFT) -> Strip:
    leading = pen.size * 1.25
    wrapped = [line for text in texts for line in wrap(text, pen, width)]
    marks = tuple(Text(width * align, n * leading + pen.size, line, pen, align) for n, line in enumerate(wrapped))
    return Strip(len(marks) * leading, marks)


def wrap(text: str, pen: Pen, width: float, indent: float = 0) -> list[str]:
    if text.startswith(PAGE_OF):
        return [text]
    wrapped = []
    space = pen.width(" ")
    for part in text.split("\n"):
        words: list[str] = []
        used = indent
        for word in part.split(" "):
            needed = pen.width(word)
            if words and used + needed > width:
                wrapped.append(" ".join(words))
                words, used = [], 0
            words.append(word)
            used += needed + space
        wrapped.append(" ".join(words))
    return wrapped


@lru_cache(maxsize=2**16)
def _unit_width(text: str, font: str) -> float:
    return stringWidth(text, font, 1)
