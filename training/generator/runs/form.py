"""A run's form: where its fields stand, and what fills the rest of the page."""

from collections.abc import Sequence
from random import Random

from training.generator.author import Author
from training.generator.marks import CENTRE, LEFT, RIGHT, Box, Mark, Placed, Strip, Text, beside, lines, rule, stack
from training.generator.pages import PrintedPage
from training.generator.runs.plan import Filled, Pair
from training.generator.style import Style


def width_of(style: Style) -> float:
    return style.paper[0] - style.left - style.right


def field_block(pairs: Sequence[Pair], style: Style, width: float, name: str = "fields") -> Strip:
    """Labels with their values, in the way that the template has chosen for the block of this name."""
    habits = style.issuer.habits
    way = habits.pick(
        f"{name} way", ("after", "after", "column", "column", "right", "under", "under", "across", "one line")
    )
    colon = (
        habits.pick(f"{name} colon", (":", ":", "", " :")) if way != "under" else habits.pick("under", ("", "", ":"))
    )
    pen, label_pen = style.body, habits.pick(f"{name} pen", (style.body, style.bold, style.small))
    leading, marks = pen.size * habits.between(f"{name} leading", 1.25, 1.8), list[Mark]()
    if way == "one line":
        joint = habits.pick("joint", ("  |  ", " · ", ", ", "     ", " - "))
        return lines([joint.join(f"{label}{colon} {value}" for label, value in pairs)], pen, width)
    if way == "after":
        return lines([f"{label}{colon} {value}" for label, value in pairs], pen, width)
    across = (
        1 if way in ("column", "right") else max(1, min(len(pairs), int(width // (125 if way == "under" else 190))))
    )
    indent = max((label_pen.width(label + colon) for label, _ in pairs), default=0) + habits.between("gap", 8, 50)
    for index, (label, value) in enumerate(pairs):
        row, column = divmod(index, across)
        x, y = column * width / across, pen.size + row * leading * (2.3 if way == "under" else 1)
        marks.append(Text(x, y, label + colon, label_pen))
        if way == "under":
            marks.append(Text(x, y + leading, value[:26], pen))
        elif way == "right":
            marks.append(Text(min(width, indent + 130), y, value, pen, RIGHT))
        else:
            marks.append(Text(x + (indent if way == "column" else label_pen.width(label + colon) + 5), y, value, pen))
    return Strip(-(-len(pairs) // across) * leading * (2.3 if way == "under" else 1) + 4, tuple(marks))


def questions(author: Author) -> list[Pair]:
    """A form's questions with new answers. None asks for a number, which would make a key of it."""
    entries = [entry for entry in author.issuer.language.lists["fields"].split("|") if "{code}" not in entry]
    author.habits.stream("questions").shuffle(entries)
    return [(label, answer) for label, _, answer in (author.fill(entry).partition("=") for entry in entries)]


def letterhead(style: Style, title: str) -> Strip:
    issuer, width = style.issuer, width_of(style)
    habits, party = issuer.habits, issuer.party
    align = habits.pick("head side", (LEFT, LEFT, CENTRE, RIGHT))
    address = [", ".join(party.address)] if habits.chance("address on a line", 0.6) else list(party.address)
    address += [f"{issuer.label('phone')} {party.phone}"] * habits.chance("phone", 0.5)
    sender = stack(lines([party.name], style.display, width, align), lines(address, style.small, width, align))
    heading = lines(
        [title.upper() if habits.chance("capitals", 0.4) else title],
        style.display,
        width,
        habits.pick("title side", (LEFT, CENTRE, RIGHT)),
    )
    band = Strip(0, (Box(0, -4, width, sender.height + 6, style.tint),) if habits.chance("band", 0.25) else ())
    if habits.chance("no letterhead", 0.12):
        return stack(heading, Strip(12))
    parts = [stack(band, sender), Strip(habits.between("head gap", 4, 30)), heading]
    return stack(*(parts[::-1] if habits.chance("title first", 0.3) else parts), rule(width, height=14))


def table(author: Author, rows: int, rng: Random, style: Style, *, start: int, closes: bool, names: str) -> Strip:
    """Rows of amounts, perhaps numbered, coded or with a running total."""
    issuer, width = style.issuer, width_of(style)
    habits, pen = issuer.habits, style.body
    lead = habits.pick("row lead", ("", "", "number", "code", "date"))
    entries = issuer.language.lists[names].split("|")
    marks: list[Mark] = [
        Text(0, pen.size, issuer.label("description"), style.bold),
        Text(width, pen.size, issuer.label("amount"), style.bold, RIGHT),
    ]
    total, y = 0, pen.size
    for row in range(start, start + rows):
        y += pen.size * 1.5
        total += (cents := int(10 ** rng.uniform(3, 5.5)))
        first = {
            "": "",
            "number": str(row + 1),
            "code": str(rng.randrange(1000, 99999)),
            "date": author.date(-row % 28),
        }[lead]
        entry = entries[row % len(entries)] if habits.chance("fixed rows", 0.5) else rng.choice(entries)
        marks += [Text(0, y, first, pen), Text(95 * bool(lead), y, author.fill(entry, rng)[:48], pen)]
        marks.append(Text(width, y, issuer.number(cents), pen, RIGHT))
    if closes or habits.chance("running total", 0.4):
        y += pen.size * 2.2
        label = issuer.label("total" if closes else "carried_forward")
        amount = str(total // 100) if habits.chance("whole amounts", 0.2) else issuer.money(total)
        marks += [Text(width * 0.55, y, label, style.bold), Text(width, y, amount, style.bold, RIGHT)]
    return Strip(y + 14, tuple(marks))


def form_pages(author: Author, filled: Filled, style: Style) -> list[PrintedPage]:
    """A later page that repeats the whole heading always shows a key, so that a reader can place it."""
    issuer, kind, width = style.issuer, author.job.kind, width_of(style)
    habits, rng = issuer.habits, Random(filled.seed)
    place = habits.weighted("key place", {"details": 8, "corner": 2, "below": 2, "foot": 2, "sentence": 1})
    later = habits.weighted("later pages", {"whole": 6, "other title": 2, "running head": 3, "nothing": 2})
    if not filled.keys and later in ("whole", "other title"):
        later = "running head"
    pages = []
    for number in range(filled.pages):
        whole, last = not number or later in ("whole", "other title"), number == filled.pages - 1
        strips, marks = [], list[Mark]()
        if whole:
            title = (
                author.fixed_entries("form_sections", 4)[number]
                if number and later == "other title"
                else issuer.label(kind)
            )
            if kind == "notice":
                title = author.entry("subjects")
            elif kind == "form" and habits.chance("untitled", 0.2):
                title = ""
            pairs = [*filled.keys * (place == "details"), *filled.details]
            habits.stream("field order").shuffle(pairs)
            shift = habits.pick("fields side", (0, 0, 0.5)) * width
            address = lines([filled.recipient.name, *filled.recipient.address], style.body, width / 2.2)
            shows_address = habits.chance("address window", 0.45) or not filled.keys
            shows_address &= kind != "notice"
            block = field_block(pairs, style, width - shift)
            if shift:
                block = beside((0, address if shows_address else Strip(0)), (shift, block))
            elif shows_address:
                block = stack(address, Strip(18), block)
            strips += [letterhead(style, title), block, Strip(habits.between("body gap", 8, 50))]
            if place == "sentence":
                asides = " ".join(f"({label} {value})" for label, value in filled.keys)
                strips.append(lines([f"{author.boilerplate('trade', 1)} {asides}"], style.body, width))
            if place in ("corner", "foot") and filled.keys:
                keys = field_block(filled.keys, style, 200 if place == "corner" else width, "keys")
                if place == "corner":
                    strips.insert(0, beside((width - 200, keys)))
                else:
                    marks.append(Placed(style.left, style.paper[1] - style.bottom - 20 - keys.height, keys))
        elif later == "running head":
            said = [
                f"{label} {value}" if habits.chance("head labels", 0.7) else value for label, value in filled.keys[:1]
            ]
            head = " - ".join([issuer.party.name] * habits.chance("head name", 0.6) + (said or [filled.recipient.name]))
            strips += [lines([head], style.small, width, habits.pick("running side", (LEFT, RIGHT))), Strip(16)]
        body = _body(
            author, rng, style, number, last=last, room=style.paper[1] * 0.62 - sum(strip.height for strip in strips)
        )
        strips.append(body)
        if whole and place == "below" and filled.keys:
            strips.append(field_block(filled.keys, style, width, "keys"))
        if habits.chance("foot notice", 0.6):
            notice = lines([f"{issuer.label('footer_notice')} · {issuer.party.website}"], style.small, width)
            marks.append(Placed(style.left, style.paper[1] - style.bottom - 10, notice))
        pages.append(PrintedPage(style.paper, (Placed(style.left, style.top, stack(*strips)), *marks), "body"))
    return pages


def _body(author: Author, rng: Random, style: Style, number: int, *, last: bool, room: float) -> Strip:
    habits, kind, width = style.issuer.habits, author.job.kind, width_of(style)
    if kind == "letter":
        greeting = [author.fill(author.label("salutation"))] * (not number)
        text = [author.boilerplate(("letter", "legal", "report", "minutes")[number], 6), ""]
        closing = [author.label("closing"), "", author.issuer.party.contact] * (last or habits.chance("enclosure", 0.5))
        return lines([*greeting, "", *text, *closing], style.body, width)
    if kind == "notice":
        return lines([author.text("report", habits.pick("sentences", (2, 5, 12)))], style.body, width)
    if kind == "form":
        pairs = questions(author)[number * 3 :][: habits.pick("questions", (3, 5, 7))]
        return stack(
            field_block(pairs, style, width, "answers"),
            lines(["", f"{author.label('signature')} {'_' * 24}"] * last, style.body, width),
        )
    most = max(3, int(room / (style.body.size * 1.5)))
    # A later page may be an overflow, or a sheet of details after a first page that is complete in itself.
    overflows = habits.chance("overflows", 0.5)
    usual = min(most, habits.pick("rows", (3, 5, 8, 14)))
    rows = (
        most
        if overflows and not last
        else usual
        if not number and habits.chance("fixed count", 0.6)
        else rng.randint(2, most)
    )
    names = "earnings" if kind == "payslip" and not (number and habits.chance("other rows", 0.6)) else "transactions"
    closes = last if overflows else not number or habits.chance("every page closes", 0.5)
    amounts = table(author, rows, rng, style, start=number * most * overflows, closes=closes, names=names)
    note = [author.boilerplate("payment", 1)] * (closes and habits.chance("payment note", 0.6))
    return stack(amounts, lines(note, style.body, width))
