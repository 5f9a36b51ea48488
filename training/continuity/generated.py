"""The generator's documents as paragraphs and tables. No PDF is drawn."""

import textwrap
from collections.abc import Iterator
from random import Random

from training.continuity.content import Content, Grid, Lines
from training.generator import blocks
from training.generator.author import Author
from training.generator.jobs import draw_jobs
from training.generator.kinds import KINDS
from training.generator.language import LANGUAGE_SHARES, load_language


def generated_contents(bundles: int, seed: int) -> Iterator[Content]:
    """A bundle is one family, so that a print run's tables meet each other."""
    for number in range(bundles):
        rng = Random(f"continuity {seed} {number}")
        (code,) = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))
        for job in draw_jobs(load_language(code), rng)[:3]:
            author = Author(job)
            body = [block for section in KINDS[job.kind].write(author).sections for block in section.blocks]
            yield _content(f"generated:{seed}:{number}", _ungrouped(body), author, rng)


def _ungrouped(body: list[blocks.Block]) -> list[blocks.Block]:
    """Items that are grouped under subheadings keep their numbering and their running total: they are one table."""
    joined: list[blocks.Block] = []
    for block in body:
        match [*joined[-2:], block]:
            case [blocks.Table() as one, blocks.Heading(), blocks.Table() as other] if one.columns == other.columns:
                joined[-2:] = [blocks.Table(one.columns, one.rows + other.rows, one.carried + other.carried)]
            case _:
                joined.append(block)
    return joined


def _content(family: str, body: list[blocks.Block], author: Author, rng: Random) -> Content:
    width = rng.randint(50, 120)
    printed = [_paragraphs(block, width) for block in body]
    flows: list[list[Lines]] = [[]]
    grids = []
    for index, block in enumerate(body):
        flows[-1] += printed[index]
        if not printed[index]:
            flows.append([])
        above, below = (
            tuple(line for block in side for paragraph in block for line in paragraph)
            for side in (printed[max(0, index - 2) : index], printed[index + 1 : index + 3])
        )
        if isinstance(block, blocks.Facts):
            grids.append(Grid((), block.pairs, above, below))
        elif isinstance(block, blocks.Table):
            header, rows, carried = tuple(column.title for column in block.columns), block.rows, block.carried
            totals = body[index + 1] if index + 1 < len(body) else None
            if isinstance(totals, blocks.Totals) and author.habits.chance("totals inside the table", 0.7):
                rows += tuple(_summing(label, amount, len(header)) for label, amount in totals.pairs)
            labels = author.label("carried_forward"), author.label("brought_forward")
            breaks = tuple(
                (_summing(labels[0], amount, len(header)), _summing(labels[1], amount, len(header)))
                for amount in (carried if author.habits.chance("carries forward", 0.35) else ())
            )
            grids.append(Grid(header, rows, above, below, carried=breaks))
    return Content(family, tuple(map(tuple, flows)), tuple(grid for grid in grids if grid.rows))


def _summing(label: str, amount: str, columns: int) -> tuple[str, ...]:
    return *[""] * (columns - 2), label, amount


def _paragraphs(block: blocks.Block, width: int) -> list[Lines]:
    if isinstance(block, blocks.Heading):
        return [(block.text,)]
    if isinstance(block, blocks.Paragraph):
        return [
            tuple(textwrap.wrap(text, width)) for text in f"{block.marker} {block.text}".strip().splitlines() if text
        ]
    return []
