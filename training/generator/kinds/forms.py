"""Forms and data sheets: numbered sections of short fields."""

from itertools import count
from random import Random

from training.generator.author import Author
from training.generator.blocks import Block, Draft, Facts, FormRow, Heading, Paragraph, Question, Section, Signatures
from training.generator.kinds.inserts import figures, numbered


def form(author: Author) -> Draft:
    """The questions belong to the template and only the answers to the document."""
    habits, label = author.habits, author.label
    layout = habits.stream("form")
    recipient = author.job.recipient
    counter = count(1)
    marker = habits.pick("field numbers", ("", "{}. ", "{} "))
    titles = author.fixed_entries("form_sections", max(2, int(author.job.pages * 3)))
    blocks: list[Block] = [FormRow(((label("name"), recipient.name), (label("phone"), recipient.phone)))]
    sections = []
    for number, title in enumerate(titles, 1):
        blocks.append(numbered(author, number, title))
        blocks += [_form_line(author, layout, marker.format(next(counter))) for _ in range(layout.randint(3, 10))]
        if number % 3 == 0 and number < len(titles) and habits.chance("sections start pages", 0.4):
            sections.append(Section(tuple(blocks)))
            blocks = []
    blocks.append(Signatures(author.boilerplate("declaration", 1), ((label("date"),), (label("signature"),))))
    sections.append(Section(tuple(blocks)))
    if habits.chance("instructions", 0.2):
        notes = [Paragraph(author.boilerplate(genre, 5)) for genre in ("notice", "legal", "technical", "letter")]
        heading = Heading(f"{label('instructions')} - {label('form')}")
        sections.append(Section((heading, *notes), "terms", columns=habits.pick("terms columns", (1, 2))))
    return author.draft("title", sections, subject=author.issuer.topic.name.capitalize())


def datasheet(author: Author) -> Draft:
    rng = author.rng
    titles = author.issuer.language.lists["sheet_sections"].split("|")[: max(3, int(author.job.pages * 4.5))]
    blocks: list[Block] = []
    for number, title in enumerate(titles, 1):
        blocks.append(numbered(author, number, title))
        pairs = tuple((author.entry("properties"), _property(author)) for _ in range(rng.randint(2, 7)))
        blocks.append(Facts(pairs) if rng.random() < 0.7 else Paragraph(author.text("technical")))
        if rng.random() < 0.12:
            blocks.append(figures(author, rng.randint(2, 6), 2))
    if author.habits.chance("notices", 0.6):
        blocks.append(Paragraph(author.boilerplate("notice", 2)))
    return author.draft("title", [Section(tuple(blocks))], subject=author.fill("{good} {code}"))


def _property(author: Author) -> str:
    if author.rng.random() < 0.4:
        return author.sentence("technical")
    return author.fill("{n}[ °C| mm| kg| %| g/l| kPa| V| h]|{n} - {code}|EN {code}|ISO {code}|-")


def _form_line(author: Author, layout: Random, marker: str) -> Block:
    lists = author.issuer.language.lists
    filled = author.habits.chance("filled in", 0.75)
    if layout.random() < 0.3:
        options = (author.label("yes"), author.label("no"))
        question = author.fill(lists["questions"], layout)
        return Question(marker + question, options, author.rng.randrange(2) if filled else None)
    fields = []
    for field in layout.sample(lists["fields"].split("|"), layout.choice((1, 2, 2, 3))):
        name, answer = field.split("=")
        fields.append((marker + name, author.fill(answer) if filled and author.rng.random() < 0.8 else ""))
        marker = ""
    return FormRow(tuple(fields), layout.choice((1, 2, 5)) if len(fields) == 1 else 1)
