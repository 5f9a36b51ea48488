"""What stands at the top of a document's first page."""

from dataclasses import replace

from training.generator.blocks import Draft, Pair
from training.generator.marks import (
    CENTRE,
    GREY,
    LEFT,
    RIGHT,
    THIS_PAGE,
    WHITE,
    Box,
    Mark,
    Pen,
    Strip,
    Text,
    beside,
    lines,
    rule,
    stack,
)
from training.generator.style import Style
from training.generator.tables import set_pairs


def opening(draft: Draft, style: Style, width: float, *, with_page_number: bool, repeated: bool) -> Strip:
    """An opening that is `repeated` on every page always shows the number that tells its document from the next."""
    habits = style.issuer.habits
    details = (*draft.details, (style.issuer.label("page"), THIS_PAGE)) if with_page_number else draft.details
    gap = Strip(habits.between("opening gap", 8, 30))
    match draft.opening:
        case "business":
            parts = _business(draft, details, style, width)
        case "letter":
            parts = _letter(draft, details, style, width)
        case "memo":
            dated = details[:2] if habits.chance("memo reference", 0.4) else details[1:2]
            pairs = (*details[2:], *dated, (style.issuer.label("subject"), draft.subject))
            parts = [_title(draft.title, style, width), stack(*set_pairs(pairs, style, width), rule(width, height=14))]
        case "title" | "cover":
            shown = habits.pick("title details", (details, details, details[1:], details[:1], ()))
            parts = [_title_block(draft, details if repeated or with_page_number else shown, style, width)]
        case "plain":
            heavy = replace(style, display=habits.pick("plain title", (style.display, style.display, style.bold)))
            parts = [_title(draft.title, heavy, width)]
    if has_letterhead(draft, style):
        parts.insert(0, letterhead(style, width))
    return stack(*(strip for part in parts for strip in (part, gap)))


def has_letterhead(draft: Draft, style: Style) -> bool:
    return style.issuer.habits.chance(
        "letterhead", {"business": 1, "letter": 0.9, "plain": 0.1}.get(draft.opening, 0.4)
    )


def cover(draft: Draft, style: Style, width: float) -> Strip:
    habits = style.issuer.habits
    align = habits.pick("cover alignment", (CENTRE, CENTRE, LEFT, RIGHT))
    size = round(habits.between("cover title", 16, 32))
    backdrop = Box(-style.left, -style.top, *style.paper, style.tint)
    picture = Box(-style.left, style.paper[1] * 0.72 - style.top, style.paper[0], style.paper[1] * 0.28, style.accent)
    return stack(
        Strip(0, habits.pick("cover art", ((), (), (backdrop,), (picture,)))),
        letterhead(style, width) if habits.chance("cover letterhead", 0.5) else Strip(0),
        Strip(habits.between("cover drop", 40, 190)),
        lines([draft.title], replace(style.display, size=size), width, align),
        rule(width, style.accent, 30) if habits.chance("cover rule", 0.5) else Strip(20),
        lines([draft.subject], replace(style.body, size=round(size * 0.65)), width, align),
        Strip(habits.between("cover gap", 20, 90)),
        lines([style.issuer.party.name, *(": ".join(pair) for pair in draft.details)], style.body, width, align),
    )


def letterhead(style: Style, width: float) -> Strip:
    habits, party = style.issuer.habits, style.issuer.party
    pen = replace(style.display, size=round(habits.between("name size", 10, 20)))
    contacts = [*party.address, f"{style.issuer.label('phone')} {party.phone}", f"www.{party.website}"]
    contacts = contacts[: habits.pick("contact lines", (0, 2, 3, 5, 5))]
    logo = _logo(style) if habits.chance("logo", 0.6) else Strip(0)
    inset = logo.height + 10 if logo.height else 0
    arrangement = habits.pick("letterhead layout", ("left", "right", "split", "split", "centre", "band"))

    def named(span: float, align: float, small_lines: list[str]) -> Strip:
        return stack(lines([party.name], pen, span, align), lines(small_lines, style.small, span, align))

    if arrangement == "band":
        name = stack(Strip(10), lines([party.name], replace(pen, colour=WHITE), width - 20), Strip(10))
        band = Strip(name.height + 4, (Box(0, 0, width, name.height, style.accent),))
        return stack(beside((0, band), (10, name)), lines([" | ".join(contacts)], style.small, width))
    if arrangement == "centre":
        head = stack(beside(((width - logo.height) / 2, logo)), named(width, CENTRE, [" · ".join(contacts)]))
    elif arrangement == "split":
        right = lines(contacts, style.small, width * 0.35, RIGHT)
        head = beside((0, logo), (inset, named(width * 0.62 - inset, LEFT, [])), (width * 0.65, right))
    elif arrangement == "left":
        head = beside((0, named(width - inset, LEFT, contacts)), (width - logo.height, logo))
    else:
        head = beside((0, logo), (inset, named(width - inset, RIGHT, contacts)))
    return stack(head, rule(width, style.accent, 10)) if habits.chance("letterhead rule", 0.45) else head


def _logo(style: Style) -> Strip:
    rng = style.issuer.habits.stream("logo")
    size = rng.uniform(24, 56)
    marks: list[Mark]
    if rng.random() < 0.5:
        initials = "".join(word[0] for word in style.issuer.party.name.split()[:2])
        marks = [
            Box(0, 0, size, size, style.accent, radius=rng.choice((0, 5, size / 2))),
            Text(size / 2, size * 0.65, initials, Pen(style.display.font, round(size * 0.4), WHITE), CENTRE),
        ]
    else:
        cell, radius = size / 3, rng.choice((0, size / 6))
        marks = [
            Box(n % 3 * cell, n // 3 * cell, cell, cell, rng.choice((style.accent, GREY)), radius=radius)
            for n in rng.sample(range(9), 6)
        ]
    return Strip(size, tuple(marks))


def _title(text: str, style: Style, width: float, usual: float = LEFT) -> Strip:
    habits = style.issuer.habits
    align = habits.pick("title alignment", (usual, usual, usual, CENTRE, LEFT, CENTRE if usual else RIGHT))
    return lines([text.upper() if habits.chance("capital title", 0.45) else text], style.display, width, align)


def _title_block(draft: Draft, details: tuple[Pair, ...], style: Style, width: float) -> Strip:
    habits = style.issuer.habits
    title = _title(draft.title, style, width, CENTRE)
    subject = _title(draft.subject, replace(style, display=style.bold), width, CENTRE)
    if not details:
        facts = Strip(0)
    elif habits.chance("details in a list", 0.4) or details[-1][1] == THIS_PAGE:
        facts = stack(*set_pairs(details, style, width))
    else:
        facts = _title(" - ".join(value for _, value in details), replace(style, display=style.body), width, CENTRE)
    parts = habits.pick(
        "title order",
        ((title, subject, facts), (title, subject, facts), (subject, title, facts), (facts, title, subject)),
    )
    block = stack(*(strip for part in parts for strip in (Strip(5), part)))
    if habits.chance("title framed", 0.15):
        frame = Box(-5, 0, width + 10, block.height + 6, habits.pick("title fill", (None, style.tint)), GREY)
        block = Strip(frame.height, (frame, *block.marks))
    return stack(Strip(habits.pick("title drop", (0, 0, 10, 50))), block)


def _address(draft: Draft, style: Style, width: float) -> Strip:
    habits, party = style.issuer.habits, style.issuer.party
    above = habits.pick("above address", ("", "sender", "bill_to" if draft.opening == "business" else ""))
    address = lines(draft.recipient, style.body, width)
    if above == "sender":
        sender = lines([" · ".join((party.name, *party.address))], replace(style.small, size=6), width)
        return stack(sender, rule(width * 0.9, GREY), address)
    return stack(lines([style.issuer.label(above)], style.bold, width), address) if above else address


def _address_and_details(draft: Draft, details: tuple[Pair, ...], style: Style, width: float) -> Strip:
    habits = style.issuer.habits
    span = width * 0.47
    address = _address(draft, style, span)
    arrangement = habits.pick("details layout", ("right", "right", "right", "left", "below", "row"))
    if arrangement == "row":
        step = width / len(details)
        cells = [
            (n * step, stack(lines([name], style.small, step - 6), lines([value], style.body, step - 6)))
            for n, (name, value) in enumerate(details)
        ]
        return stack(address, Strip(14), rule(width, GREY), beside(*cells), rule(width, GREY))
    facts = stack(*set_pairs(details, style, span, habits.pick("details alignment", (LEFT, RIGHT))))
    if habits.chance("details framed", 0.25):
        frame = Box(-4, -3, span + 8, facts.height + 6, habits.pick("details fill", (None, style.tint)), GREY)
        facts = Strip(facts.height, (frame, *facts.marks))
    if arrangement == "below":
        return stack(address, Strip(14), facts)
    left, right = (address, facts) if arrangement == "right" else (facts, address)
    return beside((0, left), (width - span, right))


def _business(draft: Draft, details: tuple[Pair, ...], style: Style, width: float) -> list[Strip]:
    habits = style.issuer.habits
    title = draft.title
    if habits.chance("number in title", 0.35):
        title, details = f"{title} {details[0][1]}", details[1:]
    parts = [_address_and_details(draft, details, style, width), _title(title, style, width)]
    return parts[::-1] if habits.chance("title first", 0.5) else parts


def _letter(draft: Draft, details: tuple[Pair, ...], style: Style, width: float) -> list[Strip]:
    habits, issuer = style.issuer.habits, style.issuer
    if habits.chance("reference block", 0.35) or details[-1][1] == THIS_PAGE:
        parts = [_address_and_details(draft, details, style, width)]
    else:
        place = f"{issuer.party.city}, " if issuer.language.code != "en" else ""
        dated = lines([place + details[1][1]], style.body, width, habits.pick("date side", (LEFT, RIGHT)))
        address = beside((habits.pick("address side", (0, 0, 0, width * 0.53)), _address(draft, style, width * 0.47)))
        parts = [dated, address] if habits.chance("date first", 0.5) else [address, dated]
    if habits.chance("subject line", 0.75):
        prefix = f"{issuer.label('subject')}: " if habits.chance("subject label", 0.6) else ""
        parts.append(lines([prefix + draft.subject], style.bold, width))
    return parts
