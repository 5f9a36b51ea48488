"""First pages sketched as text, in layouts and languages that the corpus lacks. `sketches.txt` describes its format."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from model.fields.meanings import is_unspaced
from model.fields.paper import Paper
from model.page.profile import EMPTY_PAGE, profile_page
from pdfio.page import Line
from training.fields.labels import Truth

# As shares of the page.
_MARGIN, _LINE_HEIGHT, _LETTER_WIDTH, _LEADING = 0.07, 0.012, 0.0075, 0.004
_SIZES = {"^": 1.7, "+": 1.2, "_": 0.75}
_LABELLED = ("kind", "issuer", "date", "reference")
_ITEMS = ("1 | 12.50 | 12.50", "4 | 80.00 | 320.00", "2 | 7.25 | 14.50")


def sketches() -> Iterator[tuple[Paper, Truth]]:
    for sketch in files("training.fields").joinpath("sketches.txt").read_text("utf-8").split("\n== ")[1:]:
        heading, _, rows = sketch.partition("\n")
        stated = zip(_LABELLED, heading.split(" | "), strict=True)
        truth = {name: None if value == "-" else value for name, value in stated if value != "?"}
        page = replace(EMPTY_PAGE, lines=tuple(_lines(rows.replace("\n...\n", "\n{}\n".format("\n".join(_ITEMS))))))
        yield Paper([profile_page(page)], 1), truth


def _lines(rows: str) -> Iterator[Line]:
    top = 0.04
    for row in rows.split("\n"):
        if row.startswith("@"):
            top = int(row[1:]) / 100
            continue
        cells, tallest = [cell.strip() for cell in row.split("|")], 1.0
        for column, cell in enumerate(cells):
            text = cell.lstrip("~^+_").replace("¦", "|")
            size = _SIZES.get(cell[: len(cell) - len(text)][-1:], 1.0)
            room = (1 - 2 * _MARGIN) / len(cells)
            width = min(len(text) * size * _LETTER_WIDTH * (2 if is_unspaced(text) else 1), room - 0.02)
            left = _MARGIN + room * column + (room - width) / 2 * cell.startswith("~")
            tallest = max(tallest, size)
            if text:
                yield Line(text, left, top, left + width, top + size * _LINE_HEIGHT)
        top += tallest * _LINE_HEIGHT + _LEADING
