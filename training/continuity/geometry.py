"""A real document's paragraphs and tables, recovered by rule from where its words lie."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from model.continuity.text_cues import list_marker
from pdfio.backends.pdfium import open_document
from pdfio.reader.needs_ocr import is_garbage
from pdfio.reader.text_layer import text_lines, upright_text
from training.continuity.content import Content, Grid, Lines

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_LINE_END_HYPHEN = str.maketrans("\x02\ufffe", "--")
_LABEL = re.compile(r"[^\W\d]\.? ?:(?:\s|$)")
_MOST_PAGES = 12
_FEWEST_COLUMNS = _FEWEST_ROWS = 3
_SHORTEST_WRAPPED = 15  # In line heights: about 40 characters.
_LONGEST_CELLS = 35  # Characters, on average.
_CONTEXT = 6


@dataclass(eq=False)
class Run:
    """Words on one baseline with no wide gap between them. Positions are points from the top left corner."""

    text: str
    left: float
    top: float
    right: float
    height: float
    first_word: float


def read_content(path: Path, family: str) -> Content:
    """Only upright pages with a text layer count."""
    flows: list[tuple[Lines, ...]] = []
    grids: list[Grid] = []
    with open_document(path) as pdf:
        for index in range(min(len(pdf), _MOST_PAGES)):
            text = upright_text(page := pdf[index])
            if page.get_rotation() == 0 and (lines := text_lines(page, text)) and not is_garbage(text, lines):
                runs = _runs(text, page.get_bbox()[3])
                grids += _grids(_rows([run for run in runs if _is_cell(run)]), page.get_height())
                flows += _flows(runs, _outside_tables(_rows(runs)))
            page.close()
    return Content(family, tuple(flows), tuple(grids))


def _runs(text: pdfium.PdfTextPage, page_top: float) -> list[Run]:
    content, runs, first, last = text.get_text_range(), list[Run](), raw.FS_RECTF(), raw.FS_RECTF()
    for word in _WORD.finditer(content if len(content) == text.count_chars() else ""):
        raw.FPDFText_GetLooseCharBox(text.raw, word.start(), first)
        raw.FPDFText_GetLooseCharBox(text.raw, word.end() - 1, last)
        spelt, top, height = word[0].translate(_LINE_END_HYPHEN), page_top - last.top, last.top - last.bottom
        run = runs[-1] if runs else None
        if run and abs(top - run.top) < 0.6 * height:
            hangs = len(run.text) < 8 and list_marker(f"{run.text} ") and first.left - run.right < 4 * height
            if -height < first.left - run.right < 0.9 * height or (hangs and spelt[0].isalpha()):
                run.top, run.height = (top, height) if len(spelt) > len(run.text) else (run.top, run.height)
                run.text, run.right = f"{run.text} {spelt}", last.right
                continue
        if height > 1:
            runs.append(Run(spelt, first.left, top, last.right, height, last.right - first.left))
    return runs


def _rows(runs: Sequence[Run]) -> list[list[Run]]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.top):
        if not rows or run.top - rows[-1][0].top > 0.5 * run.height:
            rows.append([])
        rows[-1].append(run)
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _is_cell(run: Run) -> bool:
    """Leaders, rules and colons are set between cells."""
    return bool(run.text.strip(" .,:_|"))


def _outside_tables(rows: Sequence[list[Run]]) -> set[Run]:
    """Runs that are alone on their baseline, or in one of two columns of text."""
    prose = (row for row in rows if len(row) == 1 or (len(row) == 2 and min(len(run.text) for run in row) > 35))
    return {run for row in prose for run in row}


def _flows(lines: Sequence[Run], prose: set[Run]) -> Iterator[tuple[Lines, ...]]:
    """A flow ends wherever the layout does not show whether a paragraph goes on."""
    wide = [b.top - a.top for a, b in pairwise(lines) if _is_wide(a) and a.height * 0.7 < b.top - a.top < a.height * 3]
    if len(wide) < 3:
        return
    leading = sorted(wide)[len(wide) // 3]
    page_margin = 0.92 * max(line.right for line in lines)
    flow: list[list[str]] = [[lines[0].text]]
    for index, (above, below) in enumerate(pairwise(lines)):
        near = lines[max(0, index - _CONTEXT) : index + _CONTEXT]
        margin = max(line.right for line in near if abs(line.left - above.left) < 4 * above.height)
        runs_on = _runs_on(above, below, leading, margin, len(flow[-1]) == 1) if {above, below} <= prose else None
        # The longest of some short lines only looks full: a real margin is reached by several, or is the page's.
        if runs_on and margin < page_margin and sum(abs(margin - line.right) < 4 * above.height for line in near) < 3:
            runs_on = None
        if runs_on is None:
            yield tuple(map(tuple, flow))
            flow = []
        if not runs_on:
            flow.append([])
        flow[-1].append(below.text)
    yield tuple(map(tuple, flow))


def _is_wide(line: Run) -> bool:
    return line.right - line.left > _SHORTEST_WRAPPED * line.height


def _runs_on(above: Run, below: Run, leading: float, margin: float, starts: bool) -> bool | None:
    """By spacing, size, indent and the room left on the line. Wording plays no part, but for a list's markers."""
    pitch, size, indent = below.top - above.top, above.height, below.left - above.left
    if not 0.6 * size < pitch < 4 * leading or below.left > above.right or below.right < above.left:
        return None
    first_word = below.first_word if below.text.isascii() else min(below.first_word, 6 * size)
    room = margin - above.right - first_word
    if pitch > 1.35 * leading or (room > 6 * size and abs(indent) < 4 * size):
        return False
    hangs = starts and list_marker(above.text)
    aligned = abs(indent) < 0.5 * size or (starts and indent < 0) or (hangs and indent < 4 * size)
    alike = pitch < 1.15 * leading and abs(below.height - size) < 0.15 * size
    if not (aligned and alike and room < size and _is_wide(above)):
        return None
    return (
        None if list_marker(below.text) and starts and not indent > 0.5 * size else list_marker(below.text) != "bullet"
    )


def _grids(rows: Sequence[list[Run]], page_height: float) -> Iterator[Grid]:
    start = 0
    while start < len(rows):
        end, columns = _extent(rows, start)
        cells = _cells(rows[start:end], columns)
        if not _is_table(cells):
            start += 1
            continue
        headed = not any(cell[:1].isdigit() for cell in cells[0]) and any(map(str.isdigit, "".join(cells[1])))
        above, below = (
            tuple(" ".join(_texts(row)) for row in side)
            for side in (rows[max(0, start - _CONTEXT) : start], rows[end : end + _CONTEXT])
        )
        whole = (rows[end - 1][0].top < 0.7 * page_height or len(below) == _CONTEXT) and _ends(rows, start, end)
        yield Grid(cells[0] if headed else (), tuple(cells[headed:]), above, below, whole)
        start = end


def _ends(rows: Sequence[list[Run]], start: int, end: int) -> bool:
    """Where more cells follow at once, one of them has only strayed into a gutter, and the table may go on."""
    if end == len(rows) or len(rows[end]) == 1 or _texts(rows[end]) == _texts(rows[start]):
        return True
    return rows[end][0].top - rows[end - 1][0].top > 2 * rows[end][0].height


def _texts(row: Sequence[Run]) -> list[str]:
    return [run.text for run in row]


def _is_table(cells: Sequence[tuple[str, ...]]) -> bool:
    """Forms, address blocks and columns of prose also keep their gutters clear."""
    columns, filled = len(cells[0]) if cells else 0, [cell for row in cells for cell in row if cell]
    full = sum(sum(map(bool, row)) >= max(_FEWEST_COLUMNS, 0.6 * columns) for row in cells)
    if full < max(_FEWEST_ROWS, 0.6 * len(cells)) or sum(map(len, filled)) > _LONGEST_CELLS * len(filled):
        return False
    is_form = 4 * sum(any(_LABEL.search(cell) for cell in row) for row in cells) > len(cells) + 1
    figures = max(sum(any(map(str.isdigit, cell)) for cell in column) for column in zip(*cells[1:], strict=True))
    return not is_form and (figures >= 0.8 * (len(cells) - 1) or len(filled) >= 0.9 * columns * len(cells))


def _extent(rows: Sequence[list[Run]], start: int) -> tuple[int, list[tuple[float, float]]]:
    """A table lasts while its gutters stay clear, its rows stay close, and its first row does not come again."""
    columns, end = [(run.left, run.right) for run in rows[start]], start + 1
    if len(columns) < _FEWEST_COLUMNS:
        return end, columns
    for index in range(start + 1, len(rows)):
        row = rows[index]
        again = _texts(row) == _texts(rows[start])
        if again or row[0].top - rows[index - 1][0].top > 3.2 * row[0].height:
            break
        touched = [
            [i for i, (left, right) in enumerate(columns) if run.left < right and left < run.right] for run in row
        ]
        if any(len(places) > 1 for places in touched):
            break
        # A heading set to the left may not touch the figures below it, which are set to the right.
        in_step = len(row) == len(columns) and all(places in ([], [i]) for i, places in enumerate(touched))
        for place, (run, places) in enumerate(zip(row, touched, strict=True)):
            for at in [place] if in_step else places:
                columns[at] = min(columns[at][0], run.left), max(columns[at][1], run.right)
            if not (in_step or places):
                columns.append((run.left, run.right))
        columns.sort()
        if len(row) > 1:
            end = index + 1
    return end, columns


def _cells(rows: Sequence[list[Run]], columns: Sequence[tuple[float, float]]) -> list[tuple[str, ...]]:
    """A sparse line close under another holds the rest of its wrapped cells."""
    table: list[list[str]] = []
    pitches = [0.0, *(below[0].top - above[0].top for above, below in pairwise(rows))]
    for row, pitch in zip(rows, pitches, strict=True):
        wrapped = len(row) <= len(columns) / 2 and pitch < 1.25 * row[0].height
        if not (table and wrapped):
            table.append([""] * len(columns))
        for run in row:
            at = max(range(len(columns)), key=lambda i: min(columns[i][1], run.right) - max(columns[i][0], run.left))
            table[-1][at] = f"{table[-1][at]} {run.text}".strip()
    used = [column for column in zip(*table, strict=True) if any(column)]
    return list(zip(*used, strict=True))
