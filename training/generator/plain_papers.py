"""One author's typed papers, which have a title and text, and no letterhead, number or date to tell them apart."""

from dataclasses import replace
from random import Random

from training.generator.author import Author, Job
from training.generator.blocks import Block, Draft, Heading, Paragraph, Section
from training.generator.jobs import new_job
from training.generator.kinds.inserts import numbered
from training.generator.language import Language
from training.generator.numbering import Numbering, draw_numbering
from training.generator.pages import lay_out
from training.generator.stamps import Documents
from training.generator.style import draw_style


def plain_papers(language: Language, rng: Random) -> tuple[Documents, list[str]]:
    first = new_job(language, "notice", rng)
    habits, usual = first.issuer.habits, rng.choice((0.3, 0.3, 0.6, 1.2, 2.5))
    style = draw_style(first.issuer, tabular=False)
    numbering = draw_numbering(first.issuer) if habits.chance("plain papers numbered", 0.25) else Numbering()
    lengths = [usual * rng.lognormvariate(0, 0.5) for _ in range(rng.randint(2, 8 if usual < 1 else 4))]
    jobs = [replace(first, pages=pages, seed=rng.getrandbits(64)) for pages in lengths]
    return [lay_out(_paper(job), style, numbering) for job in jobs], ["notice"] * len(jobs)


def _paper(job: Job) -> Draft:
    author = Author(job)
    habits, rng = author.habits, author.rng
    genre = habits.pick("genre", ("report", "legal", "technical", "minutes"))
    byline = ("", "", "{person}", "{issuer}", "{firm}, {city}", "{city}, {date}", "{topic}: {thing}")
    blocks: list[Block] = [Paragraph(author.fill(line)) for line in [habits.pick("byline", byline)] if line]
    count = max(1, round(job.pages * rng.uniform(1, 4)))
    headed, counted = count > 1 and habits.chance("headed", 0.6), habits.chance("headings counted", 0.5)
    sections = []
    for number in range(1, count + 1):
        if headed:
            name = author.entry("chapters")
            blocks.append(Heading(numbered(author, number, name).text if counted else name, level=2))
        blocks += author.prose(genre, job.pages / count)
        # A section that starts a page must not be taken for another paper.
        if number == count or (headed and job.pages > 1 and rng.random() < 0.15):
            sections.append(Section(tuple(blocks)))
            blocks = []
    title = " - ".join(author.entry("subjects") for _ in range(habits.pick("title parts", (1, 1, 2, 3))))
    return replace(author.draft("plain", sections), title=title)
