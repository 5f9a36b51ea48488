"""Single documents whose pages look like a run's: lists of records, each with a number of its own."""

from random import Random

from training.generator.author import Author
from training.generator.marks import Placed, Strip, lines, rule, stack
from training.generator.pages import PrintedPage
from training.generator.runs.form import field_block, letterhead, questions, width_of
from training.generator.runs.plan import run_label
from training.generator.style import Style


def record_list(author: Author, style: Style, rng: Random) -> list[PrintedPage]:
    """Several records to a page, or one. Every page starts with a new record."""
    issuer, width = style.issuer, width_of(style)
    habits = issuer.habits
    per_page = habits.pick("records a page", (1, 1, 2, 3, 4))
    # A list of people is told from a run of their own papers only by having several on a page.
    label = run_label(issuer, "recipient" if per_page > 1 and habits.chance("people", 0.5) else "record")
    heading = habits.pick("list heading", ("first page", "first page", "running head", "every page"))
    serial, step = habits.pick("first record", (0, 0, 100, 48210)), habits.pick("record step", (1, 1, 1, 40))
    title, own_number = issuer.label(habits.pick("list", ("report", "price_list"))), habits.chance("list number", 0.4)
    details = [(issuer.label("date"), author.date()), *[(issuer.label("number"), author.reference)] * own_number]
    pages = []
    for number in range(rng.randint(3, 9)):
        strips = []
        if not number or heading == "every page":
            strips += [letterhead(style, title), field_block(details, style, width), Strip(14)]
        elif heading == "running head":
            strips += [lines([" ".join([title, *[author.reference] * own_number])], style.small, width), Strip(14)]
        for _ in range(max(1, per_page - (rng.random() < 0.25))):
            serial += rng.randint(1, step)
            answers = [*questions(author)[: habits.pick("answers", (2, 3, 4))]]
            strips += [
                lines([f"{label} {serial}"], style.bold, width)
                if habits.chance("record heading", 0.5)
                else field_block([(label, str(serial))], style, width, "keys"),
                field_block(answers, style, width, "answers"),
                lines([author.text("report", 2 if per_page > 1 else 7)], style.body, width),
                rule(width, height=18),
            ]
        pages.append(PrintedPage(style.paper, (Placed(style.left, style.top, stack(*strips)),), "body"))
    return pages
