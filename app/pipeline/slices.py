"""Reading a bundle in slices of pages, so that it uses every process and others still get their turn."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from app.pipeline.together import together
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from pdfio.options import ReadOptions

# A scanned page costs fifty times as much as a text page, and only reading shows which it is. So the first slice is
# short enough for scans, and later ones are sized to take about this much CPU time.
_SLICE_SECONDS = 0.5
_FIRST_SLICE, _SHORTEST_SLICE, _LONGEST_SLICE = 24, 3, 200
# Each slice opens the file, which costs in step with its length. Without this bound the total would be quadratic.
_MOST_SLICES = 100

OnPages = Callable[[int], None]
T = TypeVar("T")


async def read_in_slices(
    pool: PdfPool,
    step: Callable[..., T],
    path: Path,
    pages: range,
    options: ReadOptions,
    budget: CpuBudget,
    on_pages: OnPages | None = None,
    more: tuple[Any, ...] = (),
) -> list[T]:
    """What `step(path, start, stop, options, *more)` gives for each slice, in page order."""
    # Each slice opens the file and loads its fonts again, which pays only while there are processes to spare.
    share = math.ceil(len(pages) / max(1, pool.spare))
    shortest = max(_SHORTEST_SLICE, len(pages) // _MOST_SLICES)
    slicer = _Slicer(pages, shortest, size=max(shortest, min(share, _FIRST_SLICE)))
    slices: dict[int, T] = {}

    async def take_slices() -> None:
        while piece := slicer.next_slice():
            slices[piece.start] = await pool.run(step, path, piece.start, piece.stop, options, *more, budget=budget)
            slicer.resize(budget.last_step / len(piece), pool.size)
            if on_pages:
                on_pages(len(piece))

    await together([take_slices() for _ in range(min(pool.size, math.ceil(len(pages) / slicer.size)))])
    return [slices[start] for start in sorted(slices)]


@dataclass
class _Slicer:
    unread: range
    shortest: int
    size: int

    def next_slice(self) -> range:
        piece, self.unread = self.unread[: self.size], self.unread[self.size :]
        return piece

    def resize(self, seconds_per_page: float, processes: int) -> None:
        in_time = int(_SLICE_SECONDS / max(seconds_per_page, 1e-6))
        self.size = max(self.shortest, min(in_time, _LONGEST_SLICE, math.ceil(len(self.unread) / processes)))
