"""Pieces that several kinds of document share."""

from dataclasses import replace

from training.generator.author import Author
from training.generator.blocks import Block, Column, Draft, Heading, Pair, Paragraph, Section, Signatures, Slip, Table

ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def roman(number: int) -> str:
    tens, units = divmod(number, 10)
    return "X" * tens + (ROMAN[units - 1] if units else "")


def numbered(author: Author, number: int, title: str, word: str = "section") -> Heading:
    patterns = ("{n}. {title}", "{n}. {title}", "{n}  {title}", "{roman}. {title}", "{word} {n}: {title}", "{title}")
    # Data sheets and forms can open any page with a section, and only its number shows that they run on.
    pattern = author.habits.pick("headings", patterns[:-1] if author.job.kind in ("form", "datasheet") else patterns)
    return Heading(pattern.format(n=number, roman=roman(number), word=author.label(word), title=title))


def titled_by_subject(author: Author, draft: Draft) -> Draft:
    """Many titles name the subject and not the kind of document."""
    if not author.habits.chance("titled by subject", 0.5):
        return draft
    return replace(draft, title=draft.subject, subject=author.habits.pick("subtitle", (draft.title, author.people[0])))


def customer_details(author: Author) -> list[Pair]:
    customer = author.habits.stream(author.job.recipient.name).randint(1000, 999999)
    details = {
        "customer": author.issuer.identifier("customer", customer, 2015),
        "your_order": author.issuer.identifier("your order", author.rng.randint(100, 99999), author.job.day.year),
        "due": author.date(author.habits.pick("days to pay", (7, 14, 30))),
        "handled_by": author.issuer.party.contact,
        "delivered": author.date(-author.rng.randint(0, 9)),
    }
    return [(author.label(key), value) for key, value in details.items() if author.habits.chance(f"shows {key}", 0.5)]


def salutation(author: Author) -> Paragraph:
    return Paragraph(author.fill(author.label("salutation")))


def closing(author: Author) -> Signatures:
    party = author.issuer.party
    lines = (party.contact, *author.fixed_entries("roles", 1), party.name)
    return Signatures(author.label("closing"), (lines[: author.habits.pick("signer lines", (1, 2, 3))],))


def figures(author: Author, rows: int, periods: int) -> Table:
    years = [str(author.job.day.year - back) for back in range(periods, 0, -1)]
    digits = author.rng.uniform(3, 6)
    subject = author.rng.choice(("{good}", "{thing} {code}", "{city} - {good}"))
    return Table(
        (Column(author.label("description"), 3), *(Column(year, 1.2, numeric=True) for year in years)),
        tuple(
            (author.fill(subject), *(author.issuer.number(author.cents(digits, digits + 1)) for _ in years))
            for _ in range(rows)
        ),
    )


def payment_slip(author: Author, cents: int) -> Slip:
    pairs = {
        "payee": author.issuer.party.name,
        "account": author.issuer.party.account,
        "payer": author.job.recipient.name,
        "reference": author.reference,
        "total": author.issuer.money(cents),
    }
    code_line = f"{cents:012}>{author.job.serial:016}+ {author.rng.randint(10**8, 10**9)}>"
    return Slip(author.label("slip"), tuple((author.label(key), value) for key, value in pairs.items()), code_line)


def terms_pages(author: Author, probability: float) -> list[Section]:
    """The issuer's standing terms, word for word the same behind each of its documents."""
    habits = author.habits
    if not habits.chance("terms", probability):
        return []
    wording = habits.stream("terms")
    phrases = [phrase for phrase in author.issuer.language.sentences["legal"] if "{" not in phrase]
    blocks: list[Block] = [Heading(f"{author.label('terms')} - {author.issuer.party.name}", level=0)]
    for number, title in enumerate(author.fixed_entries("clauses", wording.randint(5, 16)), 1):
        sentences = wording.sample(phrases, wording.randint(2, 6))
        text = " ".join(author.fill(phrase, wording) + "." for phrase in sentences)
        blocks += [Heading(f"{number}. {title}", level=2), Paragraph(text)]
    return [Section(tuple(blocks), "terms", columns=habits.pick("terms columns", (1, 2)), small_print=True)]
