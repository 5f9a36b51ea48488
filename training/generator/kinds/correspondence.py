"""Letters, printed emails, memos, notices and minutes."""

from training.generator.author import Author
from training.generator.blocks import Block, Draft, Facts, Heading, Paragraph, Section, Signatures
from training.generator.kinds.inserts import closing, figures, numbered, salutation, titled_by_subject


def letter(author: Author) -> Draft:
    rng, label = author.rng, author.label
    blocks: list[Block] = [salutation(author), Paragraph(f"{author.sentence('letter_start')} {author.text('letter')}")]
    blocks += _argument(author, "letter", author.job.pages - 0.65)
    blocks += [Paragraph(author.sentence("letter_end")), closing(author)]
    if rng.random() < 0.25:
        blocks.append(Facts(((label("copy"), ", ".join(author.people[: rng.randint(1, 3)])),)))
    sections = [Section(tuple(blocks))]
    if rng.random() < 0.08:
        heading = Heading(f"{label('exhibit')} - {label('reference')} {author.reference}")
        sections.append(Section((heading, figures(author, rng.randint(4, 30), 3)), "A"))
    return author.draft("letter", sections, subject=author.entry("subjects"))


def memo(author: Author) -> Draft:
    blocks = _argument(author, "report", max(0.1, author.job.pages - 0.3))
    if author.habits.chance("signed", 0.5):
        blocks += [Paragraph(author.sentence("letter_end")), Signatures("", ((author.people[0],),))]
    details = ((author.label("to"), author.job.recipient.name), (author.label("from"), author.people[0]))
    return author.draft("memo", [Section(tuple(blocks))], *details, subject=author.entry("subjects"))


def email(author: Author) -> Draft:
    sender, recipient = author.issuer.party, author.job.recipient
    blocks: list[Block] = [salutation(author), Paragraph(author.sentence("letter_start"))]
    blocks += author.prose("letter", author.job.pages - 0.4)
    signature = (author.label("closing"), sender.contact, sender.name, *sender.address, sender.phone)
    blocks.append(Paragraph("\n".join(signature)))
    if author.habits.chance("notices", 0.5):
        blocks.append(Paragraph(author.boilerplate("notice", 3)))
    details = (
        (author.label("from"), f"{sender.contact} <office@{sender.website}>"),
        (author.label("to"), f"{recipient.name} <info@{recipient.website}>"),
    )
    return author.draft("memo", [Section(tuple(blocks))], *details, subject=author.entry("subjects"))


def notice(author: Author) -> Draft:
    """Running text under a title, with no salutation, signature or total to mark its ends."""
    habits = author.habits
    genre = habits.pick("genre", ("report", "report", "legal", "technical", "letter"))
    blocks = _argument(author, genre, max(0.2, author.job.pages - 0.2))
    section = Section(tuple(blocks), columns=habits.pick("columns", (1, 1, 1, 2)))
    return titled_by_subject(author, author.draft("title", [section], subject=author.entry("subjects")))


def minutes(author: Author) -> Draft:
    label, rng = author.label, author.rng
    blocks: list[Block] = [
        Facts(((label("present"), ", ".join(author.people[:5])), (label("absent"), author.people[5]))),
        Paragraph(author.sentence("minutes_start")),
    ]
    items = max(2, int(author.job.pages * rng.uniform(2, 4)))
    for number in range(1, items + 1):
        blocks.append(numbered(author, number, author.entry("agenda"), "item"))
        blocks += author.prose("minutes", rng.uniform(0.2, 1.1) * author.job.pages / items)
    blocks.append(Paragraph(author.sentence("minutes_end")))
    if author.habits.chance("signed", 0.7):
        blocks.append(Signatures("", ((author.people[0], label("chair")), (author.people[1], label("secretary")))))
    return author.draft("title", [Section(tuple(blocks))], subject=author.issuer.party.name)


def _argument(author: Author, genre: str, pages: float) -> list[Block]:
    rng = author.rng
    headed = rng.random() < 0.3
    blocks: list[Block] = []
    while pages > 0:
        share = min(pages, rng.uniform(0.2, 0.7))
        if headed:
            blocks.append(Heading(author.entry("chapters"), level=2))
        blocks += author.prose(rng.choice((genre, genre, "report")), share)
        if rng.random() < 0.1:
            blocks.append(figures(author, rng.randint(2, 8), 2))
        pages -= share
    return blocks
