"""Reading a bundle in slices of pages, so that it uses every process and others still get their turn."""

import math
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from app.pipeline.cost import TEXT_PAGE_SECONDS
from app.pipeline.together import together
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from pdfio.options import ReadOptions

# Each slice opens the file and loads its fonts again, which fewer pages do not repay.
_FEWEST_PAGES = 3
# A slice lets later steps go first for as long as its bundle has still to be read, up to this.
_MOST_PATIENCE_SECONDS = 5

OnPages = Callable[[int], None]
T = TypeVar("T")


async def read_in_slices(
    pool: PdfPool,
    step: Callable[..., tuple[int, T]],
    path: Path,
    pages: range,
    options: ReadOptions,
    budget: CpuBudget,
    on_pages: OnPages | None = None,
    more: tuple[Any, ...] = (),
) -> list[T]:
    """What `step(path, start, stop, options, *more)` gives for each slice, in page order.

    A scanned page costs many times as much as a text page, and only reading shows which it is. So a step is given a
    whole stretch, stops when its time is up, and gives the number of pages that it read with its result.
    """
    slices: dict[int, T] = {}
    unread, page_seconds = len(pages), TEXT_PAGE_SECONDS

    def pieces(stretch: range) -> list[range]:
        return _pieces(stretch, pool.worth_using(len(stretch) * page_seconds))

    async def share_out(stretch: range) -> None:
        await together([read(piece) for piece in pieces(stretch)])

    async def read(stretch: range) -> None:
        nonlocal unread, page_seconds
        while stretch:
            patience = min(unread * page_seconds, _MOST_PATIENCE_SECONDS)
            arguments = (path, stretch.start, stretch.stop, options, *more)
            count, slices[stretch.start] = await pool.run(step, *arguments, budget=budget, patience=patience)
            stretch, unread, page_seconds = stretch[count:], unread - count, budget.last_step / count
            if on_pages:
                on_pages(count)
            if len(pieces(stretch)) > 1:
                await share_out(stretch)
                return

    await share_out(pages)
    return [slices[start] for start in sorted(slices)]


def _pieces(stretch: range, processes: int) -> list[range]:
    count = max(1, min(processes, math.ceil(len(stretch) / _FEWEST_PAGES)))
    return [stretch[start:stop] for start, stop in pairwise(len(stretch) * n // count for n in range(count + 1))]
