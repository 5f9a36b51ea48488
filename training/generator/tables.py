"""Tables, label-and-value lists and totals, set as strips."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from training.generator.blocks import Pair, Table, Totals
from training.generator.marks import (
    GREY,
    LEFT,
    RIGHT,
    WHITE,
    Box,
    Colour,
    Mark,
    Pen,
    Strip,
    Stroke,
    Text,
    beside,
    lines,
    rule,
    stack,
    wrap,
)
from training.generator.style import Style


def set_table(table: Table, style: Style, width: float) -> list[Strip]:
    habits = style.issuer.habits
    ruling = habits.pick("ruling", ("none", "none", "rows", "rows", "grid", "columns", "zebra"))
    padding = habits.pick("cell padding", (0.5, 1.5, 2, 3, 4.5))
    total = sum(column.width for column in table.columns)
    edges = [0, *accumulate(column.width * width / total for column in table.columns)]
    size = min(style.body.size, round(width / len(table.columns) / 7.5, 1))

    def row(cells: Sequence[str], pen: Pen, fill: Colour | None, *, ruled: bool) -> Strip:
        marks: list[Mark] = []
        depth = 1
        for cell, column, left, right in zip(cells, table.columns, edges, edges[1:], strict=False):
            wrapped = wrap(cell, pen, right - left - 6)
            x, align = (right - 3, RIGHT) if column.numeric else (left + 3, LEFT)
            marks += [Text(x, padding + size * (0.95 + 1.2 * n), line, pen, align) for n, line in enumerate(wrapped)]
            depth = max(depth, len(wrapped))
        height = depth * size * 1.2 + 2 * padding
        if fill:
            marks.append(Box(0, 0, width, height, fill))
        if ruled:
            marks.append(Stroke(((0, height), (width, height)), GREY))
        if ruling in ("grid", "columns"):
            marks += [Stroke(((x, 0), (x, height)), GREY) for x in edges]
        return Strip(height, tuple(marks))

    fill, ink = habits.pick(
        "table head", ((None, style.accent), (style.tint, style.bold.colour), (style.accent, WHITE))
    )
    head = row([column.title for column in table.columns], Pen(style.bold.font, size, ink), fill, ruled=True)
    repeated = head if habits.chance("repeats table head", 0.7) else Strip(0)
    carries = bool(table.carried) and habits.chance("carries forward", 0.35)
    continues = habits.chance("says continued", 0.15)
    pen = replace(style.body, size=size)
    strips = [replace(head, keep_with_next=True)]
    for n, cells in enumerate(table.rows):
        before, after = None, repeated
        if n and carries:
            before, brought = (
                lines([f"{style.issuer.label(key)}   {table.carried[n - 1]}"], style.bold, width - 3, RIGHT)
                for key in ("carried_forward", "brought_forward")
            )
            after = stack(repeated, brought)
        elif continues:
            before = lines([style.issuer.label("continues")], style.small, width, RIGHT)
        shade = style.tint if ruling == "zebra" and n % 2 else None
        strip = row(cells, pen, shade, ruled=ruling in ("rows", "grid") or n == len(table.rows) - 1)
        strips.append(Strip(strip.height, strip.marks, before_break=before, after_break=after))
    return [*strips, Strip(size)]


def set_pairs(pairs: Sequence[Pair], style: Style, width: float, align: float = LEFT) -> list[Strip]:
    habits = style.issuer.habits
    pen = style.bold if habits.chance("bold labels", 0.5) else style.body
    colon = habits.pick("colon", (":", ":", ""))
    split = min(width * 0.48, max(pen.width(label) for label, _ in pairs) + 16)
    return [
        beside((0, lines([label + colon], pen, split)), (split, lines([value], style.body, width - split, align)))
        for label, value in pairs
    ]


def set_totals(totals: Totals, style: Style, width: float) -> list[Strip]:
    habits = style.issuer.habits
    span = width * habits.pick("totals width", (0.45, 0.5, 0.6, 1))
    rows = set_pairs(totals.pairs, style, span - 3, RIGHT)
    block = stack(*rows[:-1], rule(span, style.accent), rows[-1], Strip(style.body.size))
    return [
        replace(
            beside((width - span, block)),
            breaks_past=habits.pick("totals need room", (1, 1, 0.8, 0.65)),
            sinks=habits.chance("totals at foot", 0.15),
        )
    ]
