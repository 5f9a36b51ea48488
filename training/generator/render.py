"""Sheets drawn into one PDF."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import pairwise
from math import cos, radians, sin

from reportlab.pdfgen.canvas import Canvas

from training.generator.marks import PAGE_OF, Box, Mark, Placed, Stroke, Text
from training.generator.pages import PrintedPage


def render(sheets: Iterable[PrintedPage]) -> bytes:
    output = BytesIO()
    canvas = Canvas(output, invariant=True)
    for sheet in sheets:
        canvas.setPageSize(sheet.size)
        canvas.setLineWidth(0.6)
        texts = []
        for x, y, mark in _flatten(sheet.marks, 0, sheet.size[1]):
            match mark:
                case Text():
                    texts.append((x, y, mark))
                case Box():
                    _draw_box(canvas, x, y, mark)
                case Stroke():
                    _draw_line(canvas, x, y, mark)
        _draw_texts(canvas, texts, sheet.numbers)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def _flatten(marks: Iterable[Mark], x: float, y: float) -> Iterator[tuple[float, float, Mark]]:
    """Each mark with its strip's top left corner, in PDF coordinates."""
    for mark in marks:
        if isinstance(mark, Placed):
            yield from _flatten(mark.strip.marks, x + mark.x, y - mark.y)
        else:
            yield x, y, mark


def _draw_box(canvas: Canvas, x: float, y: float, box: Box) -> None:
    if box.fill:
        canvas.setFillColor(box.fill)
    if box.stroke:
        canvas.setStrokeColor(box.stroke)
    bounds = (x + box.x, y - box.y - box.height, box.width, box.height)
    if box.radius:
        canvas.roundRect(*bounds, box.radius, stroke=bool(box.stroke), fill=bool(box.fill))
    else:
        canvas.rect(*bounds, stroke=bool(box.stroke), fill=bool(box.fill))


def _draw_line(canvas: Canvas, x: float, y: float, line: Stroke) -> None:
    canvas.setStrokeColor(line.colour)
    points = [(x + across, y - down) for across, down in line.points]
    canvas.lines([(*start, *end) for start, end in pairwise(points)])


def _draw_texts(canvas: Canvas, texts: list[tuple[float, float, Text]], numbers: dict[str, str]) -> None:
    stream = canvas.beginText()
    pen, word_space = None, 0.0
    for x, y, mark in texts:
        text = numbers[mark.text] if mark.text.startswith(PAGE_OF) else mark.text
        if not text:
            continue
        if mark.pen != pen:
            pen = mark.pen
            stream.setFont(pen.font, pen.size)
            stream.setFillColor(pen.colour)
        if mark.word_space != word_space:
            word_space = mark.word_space
            stream.setWordSpace(word_space)
        left = x + mark.x - (mark.align * mark.pen.width(text) if mark.align else 0)
        turn = radians(mark.angle)
        stream.setTextTransform(cos(turn), sin(turn), -sin(turn), cos(turn), left, y - mark.baseline)
        # Unlike textOut, textLine does not measure the text.
        stream.textLine(text)
    canvas.drawText(stream)
