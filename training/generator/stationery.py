"""What is printed around the body of each page: opening, continuation header, footer and page number."""

from dataclasses import dataclass, replace

from training.generator.blocks import Draft
from training.generator.marks import CENTRE, GREY, LEFT, RIGHT, THIS_PAGE, Strip, beside, lines, rule, stack
from training.generator.numbering import Numbering
from training.generator.openings import has_letterhead, letterhead, opening
from training.generator.style import Style

_CONTINUATIONS = {
    "business": {"none": 5, "line": 4, "block": 2, "letterhead": 2, "letterhead and line": 3, "whole": 5},
    "letter": {"none": 9, "line": 3, "block": 4, "letterhead": 3, "letterhead and line": 1},
    "memo": {"none": 6, "line": 3, "block": 2},
    "title": {"none": 10, "line": 6, "letterhead": 2, "letterhead and line": 1, "whole": 1},
    "cover": {"none": 4, "line": 5, "letterhead": 1},
    "plain": {"none": 3, "letterhead": 1},
}


@dataclass(frozen=True)
class Stationery:
    first_head: Strip
    next_head: Strip
    first_foot: Strip
    next_foot: Strip


def draw_stationery(draft: Draft, style: Style, numbering: Numbering, width: float, *, verso: bool) -> Stationery:
    """`verso` is the left-hand page of a two-sided layout, where header and page number change sides."""
    habits = style.issuer.habits
    align = RIGHT - numbering.align if verso else numbering.align
    continuation = habits.weighted("continuation", _CONTINUATIONS[draft.opening])
    first = opening(
        draft, style, width, with_page_number=numbering.place == "details", repeated=continuation == "whole"
    )
    page_number = lines([THIS_PAGE], habits.pick("page number pen", (style.body, style.small)), width, align)
    running = _running_line(draft, style, width, verso=verso)
    parts = []
    if continuation.startswith("letterhead") and has_letterhead(draft, style):
        parts += [letterhead(style, width), Strip(8)]
    if continuation.endswith("line"):
        parts.append(running)
    if continuation == "block":
        parts.append(lines([draft.recipient[0], *(value for _, value in draft.details[:2])], style.body, width))
    if numbering.place == "details":
        label = lines([style.issuer.label("page")], style.body, width - 50, RIGHT)
        parts.append(beside((0, label), (width - 45, lines([THIS_PAGE], style.body, 45))))
    following = first if continuation == "whole" else stack(*parts, Strip(16 if parts else 0))
    if continuation == "line" and draft.opening == "title" and habits.chance("running line on first page", 0.4):
        first = stack(running, Strip(10), first)
    if numbering.place == "top":
        first, following = (stack(page_number, Strip(8), head) for head in (first, following))
    elif numbering.place == "under head":
        first, following = (stack(head, page_number, Strip(8)) for head in (first, following))
    footer = _footer(draft, style, width)
    footers = habits.weighted("footer pages", {(footer, footer): 7, (footer, Strip(0)): 2, (Strip(0), footer): 1})
    number = page_number if numbering.place == "bottom" else Strip(0)
    step = habits.pick("page number under footer", (1, -1))
    first_foot, next_foot = (stack(Strip(10), *(foot, number)[::step]) for foot in footers)
    return Stationery(first, following, first_foot, next_foot)


def _running_line(draft: Draft, style: Style, width: float, *, verso: bool) -> Strip:
    habits = style.issuer.habits
    number, day = (value for _, value in draft.details[:2])
    named = f"{draft.title} {number}"
    continued = f"{named} ({style.issuer.label('continued')})"
    if draft.opening in ("business", "letter"):
        options = [(named, day), (continued, ""), (draft.recipient[0], number), (draft.recipient[0], day), (named, "")]
    else:
        options = [(draft.title, draft.subject), (style.issuer.party.name, named), (draft.subject, day), ("", named)]
    left, right = habits.pick("verso running line", options)[::-1] if verso else habits.pick("running line", options)
    pen = habits.pick("running pen", (style.small, style.small, style.body, style.bold))
    line = beside((0, lines([left], pen, width * 0.55)), (width * 0.58, lines([right], pen, width * 0.42, RIGHT)))
    return stack(line, rule(width, GREY)) if habits.chance("running rule", 0.5) else line


def _footer(draft: Draft, style: Style, width: float) -> Strip:
    habits, party, label = style.issuer.habits, style.issuer.party, style.issuer.label
    pen = replace(style.small, colour=habits.pick("footer ink", (GREY, style.small.colour, style.accent)))
    company = [party.name, *party.address]
    commercial = draft.opening in ("business", "letter")
    layout = habits.weighted("footer", {"none": 5, "columns": 4 * commercial, "company": 3, "document": 2, "notice": 2})
    if layout == "none" or draft.opening == "plain":
        return Strip(0)
    if layout == "columns":
        columns = (company, [f"{label('phone')} {party.phone}", party.website], [label("account"), party.account])
        footer = beside(*((n * width / 3, lines(texts, pen, width / 3 - 8)) for n, texts in enumerate(columns)))
    else:
        texts = {
            "company": habits.pick("footer separator", (" · ", " | ", ", ")).join([*company, party.website]),
            "document": f"{draft.title} {draft.details[habits.pick('footer detail', (0, 1))][1]}",
            "notice": label("footer_notice"),
        }
        footer = lines([texts[layout]], pen, width, habits.pick("footer alignment", (LEFT, CENTRE)))
    return stack(rule(width, GREY), footer) if habits.chance("footer rule", 0.5) else footer
