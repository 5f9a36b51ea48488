"""A draft broken into pages."""

from collections import deque
from dataclasses import dataclass, field, replace
from functools import cache

from training.generator.blocks import Draft, Section
from training.generator.marks import PAGE_OF, THIS_PAGE, Mark, Placed, Strip, stack
from training.generator.numbering import Numbering, page_numbers
from training.generator.openings import cover
from training.generator.stationery import Stationery, draw_stationery
from training.generator.style import Style, attachment_style
from training.generator.typeset import typeset

_GUTTER = 18


@dataclass(frozen=True)
class PrintedPage:
    """One page. `numbers` holds the text for each page-number placeholder among its marks."""

    size: tuple[float, float]
    marks: tuple[Mark, ...]
    part: str
    headings: tuple[str, ...] = ()
    numbers: dict[str, str] = field(default_factory=dict)


def lay_out(draft: Draft, style: Style, numbering: Numbering) -> list[PrintedPage]:
    sheets = []
    if draft.opening == "cover":
        front = cover(draft, style, style.paper[0] - style.left - style.right)
        sheets.append(PrintedPage(style.paper, (Placed(style.left, style.top, front),), "cover"))
    two_sided = draft.opening in ("title", "cover") and style.issuer.habits.chance("two-sided", 0.15)

    @cache
    def stationery(width: float, verso: bool) -> Stationery:
        return draw_stationery(draft, style, numbering, width, verso=verso)

    for section in draft.sections:
        size = style.paper[::-1] if section.landscape else style.paper
        width = size[0] - style.left - style.right
        waiting = _set_section(section, style, (width + _GUTTER) / section.columns - _GUTTER)
        while waiting:
            verso = two_sided and len(sheets) % 2 == 1
            margins = replace(style, left=style.right, right=style.left) if verso else style
            sheets.append(_next_sheet(waiting, section, margins, size, stationery(width, verso), first=not sheets))
    numbers = page_numbers(numbering, [sheet.part for sheet in sheets])
    numbered = list(zip(sheets, numbers, strict=True))
    targets = {PAGE_OF + heading: number for sheet, (number, _) in numbered for heading in sheet.headings}
    return [replace(sheet, numbers={**targets, THIS_PAGE: printed}) for sheet, (_, printed) in numbered]


def _set_section(section: Section, style: Style, width: float) -> deque[Strip]:
    if section.part not in ("front", "body"):
        style = attachment_style(style)
    if section.small_print:
        style = replace(style, body=style.small, leading=1.15)
    return deque(strip for block in section.blocks for strip in typeset(block, style, width))


def _next_sheet(
    waiting: deque[Strip],
    section: Section,
    style: Style,
    size: tuple[float, float],
    stationery: Stationery,
    *,
    first: bool,
) -> PrintedPage:
    habits = style.issuer.habits
    if first:
        head, foot = stationery.first_head, stationery.first_foot
    elif section.part == "terms" and habits.chance("terms on plain paper", 0.55):
        head = foot = Strip(0)
    else:
        head, foot = stationery.next_head, stationery.next_foot
    top, bottom = style.top + head.height, size[1] - style.bottom - foot.height
    step = (size[0] - style.left - style.right + _GUTTER) / section.columns
    columns = [_fill_column(waiting, bottom - top) for _ in range(section.columns)]
    body = [Placed(style.left + n * step, top, stack(*column)) for n, column in enumerate(columns)]
    header, footer = Placed(style.left, style.top, head), Placed(style.left, bottom, foot)
    # Programs differ in the order they draw a page, and text is extracted in that order.
    marks = (header, footer, *body) if habits.chance("footer drawn first", 0.35) else (header, *body, footer)
    headings = tuple(strip.heading for column in columns for strip in column if strip.heading)
    return PrintedPage(size, marks, section.part, headings)


def _fill_column(waiting: deque[Strip], height: float) -> list[Strip]:
    """Take from `waiting` what fits, and at least one strip."""
    taken: list[Strip] = []
    used = 0.0
    while waiting:
        strip = waiting[0]
        needed = strip.height + (strip.footnote.height if strip.footnote else 0)
        reserved = strip.before_break.height if strip.before_break else 0
        if taken and strip.marks and (used + needed + reserved > height or used > strip.breaks_past * height):
            break
        if strip.sinks:
            # Rounding down keeps the last line from slipping over the edge.
            taken.append(Strip(max(0, int(height - used - sum(later.height for later in waiting)))))
            used += taken[-1].height
        taken.append(waiting.popleft())
        used += needed
    while waiting and len(taken) > 2 and taken[-1].keep_with_next:
        waiting.appendleft(taken.pop())
    if waiting:
        following = waiting[0]
        if following.before_break:
            taken.append(following.before_break)
        if following.after_break and following.after_break.marks:
            waiting[0] = stack(following.after_break, following)
    notes = [strip.footnote for strip in taken if strip.footnote]
    return [*taken, Strip(max(0, height - sum(strip.height for strip in (*taken, *notes)))), *notes]
