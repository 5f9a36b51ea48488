"""Blocks set as strips of a given width."""

from dataclasses import replace
from random import Random

from training.generator import blocks
from training.generator.marks import (
    BLACK,
    CENTRE,
    GREY,
    LEFT,
    PAGE_OF,
    RIGHT,
    Box,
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
from training.generator.tables import set_pairs, set_table, set_totals


def typeset(block: blocks.Block, style: Style, width: float) -> list[Strip]:
    match block:
        case blocks.Paragraph():
            return _paragraph(block, style, width)
        case blocks.Heading():
            return [_heading(block, style, width)]
        case blocks.Table():
            return set_table(block, style, width)
        case blocks.Totals():
            return set_totals(block, style, width)
        case blocks.Facts():
            return [*set_pairs(block.pairs, style, width), Strip(style.body.size)]
        case blocks.Signatures():
            return [_signatures(block, style, width)]
        case blocks.FormRow():
            return [_form_row(block, style, width)]
        case blocks.Question():
            return [_question(block, style, width)]
        case blocks.Chart():
            return [_chart(block, style, width)]
        case blocks.Contents():
            return [_contents_line(heading, style, width) for heading in block.headings]
        case blocks.Slip():
            return [_slip(block, style, width)]


def _paragraph(paragraph: blocks.Paragraph, style: Style, width: float) -> list[Strip]:
    habits, pen = style.issuer.habits, style.body
    margin = pen.size * 3 if paragraph.marker else 0
    running = "\n" not in paragraph.text
    indent = 0 if margin or not running else habits.pick("indent", (0, 0, 0, 18, 34))
    justified = running and habits.chance("justified", 0.4)
    guards_widows = habits.chance("guards widows", 0.5)
    wrapped = wrap(paragraph.text, pen, width - margin, indent)
    strips = []
    for n, line in enumerate(wrapped):
        x = margin + (0 if n else indent)
        stretched = justified and n < len(wrapped) - 1 and " " in line
        space = (width - x - pen.width(line)) / line.count(" ") if stretched else 0
        marker = (Text(0, pen.size, paragraph.marker, pen),) if margin and not n else ()
        keep = guards_widows and n < len(wrapped) - 1 and n in (0, len(wrapped) - 2)
        strips.append(Strip(pen.size * style.leading, (*marker, Text(x, pen.size, line, pen, word_space=space)), keep))
    if paragraph.footnote:
        note = stack(rule(width / 3), lines([f"* {paragraph.footnote}"], style.small, width))
        strips[-1] = replace(strips[-1], footnote=note)
    return [*strips, Strip(pen.size * habits.between("paragraph gap", 0.4, 1.2))]


def _heading(heading: blocks.Heading, style: Style, width: float) -> Strip:
    habits = style.issuer.habits
    scale = habits.pick("heading size", (1, 1, 1.1, 1.25, 1.5, 1.8))
    size = style.body.size * (max(scale, 1.3), scale, 1)[heading.level]
    pen = Pen(style.display.font, round(size, 1), style.accent)
    text = heading.text.upper() if heading.level < 2 and habits.chance("capital headings", 0.3) else heading.text
    centred = habits.chance("centred headings", (0.6, 0.12, 0)[heading.level])
    strip = lines([text], pen, width, CENTRE if centred else LEFT)
    decoration = habits.pick("heading decoration", ("", "", "", "rule", "band")) if heading.level == 1 else ""
    if decoration == "rule":
        strip = stack(strip, rule(width, style.accent))
    elif decoration == "band":
        strip = Strip(strip.height, (Box(-2, -1, width + 4, strip.height + 2, style.tint), *strip.marks))
    return replace(stack(Strip(size * 0.5), strip, Strip(size * 0.5)), keep_with_next=True, heading=heading.text)


def _signatures(signatures: blocks.Signatures, style: Style, width: float) -> Strip:
    habits = style.issuer.habits
    span = width / 2 - 20
    columns = []
    for n, signer in enumerate(signatures.signers):
        hand = Random(signer[0])
        scrawl = Stroke(tuple((8 + 5 * k + hand.uniform(-8, 8), hand.uniform(8, 30)) for k in range(18)), (0, 0, 0.4))
        space = Strip(34, (scrawl,) if habits.chance("inked", 0.6) else ())
        line = rule(span) if len(signatures.signers) > 1 else Strip(0)
        columns.append((n * width / 2, stack(space, line, lines(signer, style.body, span), Strip(8))))
    strip = stack(Strip(6), lines([signatures.lead], style.body, width), beside(*columns))
    if len(columns) == 1 and habits.chance("closing on the right", 0.2):
        strip = beside((width / 2, strip))
    return replace(strip, breaks_past=habits.pick("signatures need room", (1, 1, 0.75)) if len(columns) > 1 else 1)


def _form_row(row: blocks.FormRow, style: Style, width: float) -> Strip:
    boxed = style.issuer.habits.chance("boxed fields", 0.6)
    span = width / len(row.fields)
    typed = Pen(style.issuer.habits.pick("typed answers", ("Courier", "Helvetica")), style.body.size)
    cells = [
        stack(lines([name], style.small, span - 6), lines([answer], typed, span - 6)) for name, answer in row.fields
    ]
    height = max(cell.height for cell in cells) + 4 + (row.lines - 1) * 14
    frames = tuple(
        Box(x, 0, span, height, stroke=BLACK) if boxed else Stroke(((x, height - 2), (x + span - 8, height - 2)), GREY)
        for x in (n * span for n in range(len(cells)))
    )
    return Strip(height, (*frames, *beside(*((n * span + 3, cell) for n, cell in enumerate(cells))).marks))


def _question(question: blocks.Question, style: Style, width: float) -> Strip:
    text = lines([question.text], style.body, width - 110)
    marks = list(text.marks)
    for n, option in enumerate(question.options):
        x = width - 100 + 50 * n
        marks.append(Box(x, 2, 8, 8, GREY if n == question.ticked else None, BLACK))
        marks.append(Text(x + 12, style.body.size, option, style.body))
    return stack(Strip(4), Strip(text.height + 4, tuple(marks)))


def _chart(chart: blocks.Chart, style: Style, width: float) -> Strip:
    height = width * style.issuer.habits.between("chart height", 0.25, 0.55)
    step = width / len(chart.bars)
    marks: list[Mark] = [Stroke(((0, 0), (0, height), (width, height)))]
    for n, (name, value) in enumerate(chart.bars):
        marks.append(Box(step * (n + 0.2), height * (1 - value), step * 0.6, height * value, style.accent))
        marks.append(Text(step * (n + 0.5), height + 11, name, style.small, CENTRE))
    return stack(Strip(8), Strip(height + 18, tuple(marks)), lines([chart.caption], style.small, width), Strip(10))


def _contents_line(heading: str, style: Style, width: float) -> Strip:
    pen = style.body
    dots = int((width - 30 - pen.width(heading)) / pen.width(".")) if style.issuer.habits.chance("leaders", 0.6) else 0
    entry = Text(0, pen.size, f"{heading} {'.' * dots}", pen)
    return Strip(pen.size * 1.9, (entry, Text(width, pen.size, PAGE_OF + heading, pen, RIGHT)))


def _slip(slip: blocks.Slip, style: Style, width: float) -> Strip:
    inside = stack(
        lines([slip.title], style.display, width - 20),
        Strip(10),
        *set_pairs(slip.pairs, style, width - 20),
        Strip(24),
        lines([slip.code_line], Pen("Courier", 10), width - 20, RIGHT),
    )
    frame = Strip(inside.height + 10, (Box(0, -8, width, inside.height + 16, style.tint, GREY),))
    own_page = style.issuer.habits.chance("slip on its own page", 0.35)
    strip = stack(rule(width, GREY, 30), beside((0, frame), (10, inside)))
    return replace(strip, sinks=True, breaks_past=0 if own_page else 1)
