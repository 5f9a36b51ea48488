"""Contracts, with their signature pages and exhibits."""

from training.generator.author import Author
from training.generator.blocks import Block, Contents, Draft, Heading, Paragraph, Section, Signatures
from training.generator.kinds.inserts import figures, numbered


def contract(author: Author) -> Draft:
    habits, rng, label = author.habits, author.rng, author.label
    parties = (author.issuer.party, author.job.recipient)
    body: list[Block] = [Paragraph(author.boilerplate("preamble", 1))]
    body += [Paragraph(", ".join((party.name, *party.address)), f"({n})") for n, party in enumerate(parties, 1)]
    body += _clauses(author)
    signers = tuple((party.name, party.contact, f"{party.city}, {author.date()}") for party in parties)
    signatures = Signatures(author.boilerplate("witness", 1), signers)
    if habits.chance("signature page", 0.25):
        sections = [Section((*body, Paragraph(f"[{label('signatures_follow')}]"))), Section((signatures,))]
    else:
        sections = [Section((*body, signatures))]
    sections += [_exhibit(author, letter) for letter in "ABC"[: rng.choice((0, 0, 0, 1, 1, 2))]]
    subject = f"{parties[0].name} - {parties[1].name}"
    if author.job.pages < 2.5 or not habits.chance("cover", 0.3):
        return author.draft("title", sections, subject=subject)
    headings = tuple(block.text for block in body if isinstance(block, Heading))
    contents = [Section((Heading(label("contents")), Contents(headings)), "front")] if headings else []
    return author.draft("cover", contents + sections, subject=subject)


def _clauses(author: Author) -> list[Block]:
    rng = author.rng
    count = min(22, max(2, int(author.job.pages * rng.uniform(2, 3.5))))
    style = author.habits.pick("clause style", ("headed", "headed", "decimal", "decimal", "run in"))
    blocks: list[Block] = []
    for number in range(1, count + 1):
        title = author.entry("clauses")
        prose = author.prose("legal", rng.uniform(0.2, 1.1) * author.job.pages / count)
        if style == "run in":
            blocks += [Paragraph(f"{number}. {title}. {author.text('legal', 3)}"), *prose[1:]]
        elif style == "decimal":
            blocks.append(Heading(f"{number}. {title}"))
            texts = (block.text for block in prose if isinstance(block, Paragraph))
            blocks += [Paragraph(text, f"{number}.{n}") for n, text in enumerate(texts, 1)]
        else:
            blocks += [numbered(author, number, title, "article"), *prose]
    return blocks


def _exhibit(author: Author, letter: str) -> Section:
    rng = author.rng
    heading = Heading(f"{author.label('exhibit')} {letter}", level=0)
    belongs = Paragraph(f"{author.label('contract')} {author.reference}: {author.fill('{thing}')}")
    if rng.random() < 0.5:
        return Section((heading, belongs, figures(author, rng.randint(4, 40), rng.randint(1, 4))), letter)
    return Section((heading, belongs, *author.prose("technical", rng.uniform(0.1, 1.2))), letter)
