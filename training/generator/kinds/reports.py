"""Reports: cover, contents, chapters, figures, landscape tables and appendices."""

from training.generator.author import Author
from training.generator.blocks import Block, Chart, Contents, Draft, Heading, Paragraph, Section
from training.generator.kinds.inserts import figures, numbered, titled_by_subject


def report(author: Author) -> Draft:
    habits, rng, label = author.habits, author.rng, author.label
    pages = author.job.pages
    chapters_start_pages = habits.chance("chapters start pages", 0.35)
    count = min(16, max(2, int(pages * (0.8 if chapters_start_pages else 1.6))))
    columns = 2 if habits.chance("two columns", 0.12) else 1
    headings = [numbered(author, number, author.entry("chapters"), "chapter") for number in range(1, count + 1)]
    sections: list[Section] = []
    blocks: list[Block] = []
    for number, heading in enumerate(headings, 1):
        blocks += [heading, *_chapter(author, number, rng.uniform(0.3, 1.1) * pages / count)]
        turns = rng.random() < 0.09
        if turns or chapters_start_pages or number == count:
            sections.append(Section(tuple(blocks), columns=columns))
            blocks = []
        if turns:
            caption = Heading(f"{label('table')} {number}.2: {author.fill('{thing}')}", level=2)
            sections.append(Section((caption, figures(author, rng.randint(8, 36), 8)), landscape=True))
    if rng.random() < 0.2:
        appendix = Heading(f"{label('appendix')} A: {author.fill('{thing}')}", level=0)
        sections.append(Section((appendix, figures(author, rng.randint(6, 50), 4)), "A"))
    subject = author.entry("subjects")
    if pages < 1.5 or not habits.chance("cover", 0.6):
        return titled_by_subject(author, author.draft("title", sections, subject=subject))
    if habits.chance("contents", 0.7):
        contents = Contents(tuple(heading.text for heading in headings))
        sections.insert(0, Section((Heading(label("contents"), habits.pick("contents", (0, 1))), contents), "front"))
    if habits.chance("imprint", 0.25):
        party = author.issuer.party
        imprint = Paragraph("\n".join((f"© {author.job.day.year} {party.name}", *party.address, party.website)))
        page = Section((imprint, Paragraph(f"{subject}. {author.boilerplate('notice', 1)}")), "terms")
        sections.insert(habits.pick("imprint place", (0, len(sections))), page)
    return titled_by_subject(author, author.draft("cover", sections, subject=subject))


def _chapter(author: Author, number: int, pages: float) -> list[Block]:
    rng = author.rng
    parts = rng.randint(2, 3) if pages > 0.5 else 1
    blocks: list[Block] = []
    for part in range(1, parts + 1):
        if parts > 1:
            blocks.append(Heading(f"{number}.{part} {author.fill('{thing}|{good}')}", level=2))
        blocks += author.prose(rng.choice(("report", "report", "report", "technical")), pages / parts)
    if rng.random() < 0.25:
        caption = Heading(f"{author.label('table')} {number}.1: {author.fill('{thing}')}", level=2)
        blocks += [caption, figures(author, rng.randint(3, 16), rng.randint(2, 3))]
    if rng.random() < 0.25:
        bars = tuple((str(author.job.day.year - back), rng.uniform(0.2, 1)) for back in range(rng.randint(3, 8), 0, -1))
        blocks.append(Chart(f"{author.label('figure')} {number}: {author.fill('{thing}')}", bars))
    return blocks
