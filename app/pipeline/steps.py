"""The steps of one bundle, as the parent process sees them: each hands its work to the workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from app import metrics
from app.options import Rotate, TextLayer
from app.pipeline import model_steps, pdf_steps
from app.pipeline.corrected import runs_of
from app.pipeline.cost import EXPORT_PAGE_SECONDS
from app.pipeline.field_steps import FieldSearch, Parts
from app.pipeline.finishing import Finished
from app.pipeline.packing import Delivery
from app.pipeline.pickled import Closer
from app.pipeline.profiles import Profiles
from app.pipeline.slices import OnPages, T, read_in_slices
from app.pipeline.together import together
from app.pipeline.workers.model_pool import ModelWorkers
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from app.settings import Settings
from model.fields.documents import with_fields
from model.values import Document, Gap, Split, SplitOptions
from pdfio.bookmark import Bookmark
from pdfio.options import ReadOptions

# In pages. Each slice of a run that is read again is sent the earlier notes of the whole run.
_LONGEST_RUN = 20
# Up to this length, a step on a whole bundle takes no longer than a slice of its pages.
_SHORT_PAGES = 200


@dataclass(frozen=True)
class Steps:
    """All of them draw on one `budget` of CPU time."""

    settings: Settings
    pool: PdfPool
    models: ModelWorkers
    delivery: Delivery
    checkpoint: Path
    budget: CpuBudget = field(default_factory=CpuBudget)

    async def run(self, step: Callable[..., T], *arguments: Any) -> T:
        """A step that takes the bundle as a whole."""
        return await self.pool.run(step, *arguments, budget=self.budget, long=self.delivery.bundle.pages > _SHORT_PAGES)

    async def bookmarks(self) -> tuple[Bookmark, ...]:
        return await self.run(pdf_steps.bookmarks, self.delivery.bundle.path, self.delivery.password)

    async def read(self, pages: Sequence[int], on_pages: OnPages | None = None) -> Profiles:
        """`pages` are in rising order."""
        slices: list[pdf_steps.Slice] = []
        for run in runs_of(pages):
            slices += await self._in_slices(pdf_steps.read, run, self._reading, on_pages)
        return Profiles.joined(slices, pages)

    async def read_and_finish(self, pages: range, on_pages: OnPages | None = None) -> tuple[Profiles, Finished]:
        order = self.delivery.order
        wanted = order.rotate is Rotate.UPRIGHT, order.text_layer is TextLayer.ADD
        if not any(wanted):
            return await self.read(pages, on_pages), Finished()
        both = await self._in_slices(pdf_steps.read_and_finish, pages, self._reading, on_pages, wanted)
        return Profiles.joined([piece for piece, _ in both], pages), Finished.joined([finished for _, finished in both])

    async def decide(
        self, profiles: Profiles, options: SplitOptions, marks: Sequence[Bookmark]
    ) -> tuple[Split, str | None, Profiles]:
        """The split, the model's version, and the profiles with any pages that the model asked to have read again."""
        if not options.uses_model:
            return await self.run(pdf_steps.split_by_rule, profiles.slices, options, marks), None, profiles
        scored = await self.models.call(model_steps.split, profiles.slices, self.checkpoint, options, None, marks)
        if closer := await self._read_closely(profiles, scored.read_again):
            scored = await self.models.call(model_steps.split, profiles.slices, self.checkpoint, options, closer, marks)
        for size in scored.batches:
            metrics.BATCH_SIZE.observe(size)
        return scored.split, scored.model, replace(profiles, closer=closer)

    async def add_fields(
        self, documents: Sequence[Document], profiles: Profiles, parts: Parts, places: Sequence[int]
    ) -> tuple[Document, ...]:
        """`documents` are those at these `places` among all the bundle's `parts`."""
        delivery, date_order = self.delivery, self.delivery.order.options.date_order
        stated = await self.run(pdf_steps.electronic_invoices, delivery.bundle.path, delivery.password, parts)
        read_closely = partial(self._read_closely, profiles)
        search = FieldSearch(self.run, profiles, read_closely, self.checkpoint, date_order)
        own = {number: stated[place] for number, place in enumerate(places) if place in stated}
        found = await search.find([parts[place] for place in places], own)
        return tuple(map(with_fields, documents, found))

    async def add_fields_while_writing(
        self, split: Split, profiles: Profiles, delivery: Delivery
    ) -> tuple[Split, Delivery]:
        """Every document's fields. If a second process is free, it writes the parts meanwhile."""
        parts, documents, written = delivery.arrangement(split).parts, split.documents, None

        async def find() -> None:
            nonlocal documents
            documents = await self.add_fields(documents, profiles, parts, range(len(parts)))

        async def write() -> None:
            nonlocal written
            written = await self.run(pdf_steps.write_parts, split, delivery)

        is_free = self.pool.worth_using(delivery.bundle.pages * EXPORT_PAGE_SECONDS) > 1
        await together([find(), write()] if is_free else [find()])
        return replace(split, documents=documents), replace(delivery, written=written)

    async def gaps(self, pages: range) -> tuple[Gap, ...]:
        """Whether the text runs on. The pages are read anew, so that asking for this cannot change a split."""
        slices = await self._in_slices(pdf_steps.read_text, pages, self.settings.reading)
        scorer = self.settings.continuity_model
        return tuple(await self.models.call(model_steps.score_gaps, slices, pages.start, scorer))

    @property
    def _reading(self) -> ReadOptions:
        """A named key may stand anywhere on a scan, or in a barcode."""
        options = self.delivery.order.options
        return replace(self.settings.reading, whole_page=options.names_key, barcodes=options.key_pattern is not None)

    async def _read_closely(self, profiles: Profiles, pages: Sequence[int]) -> Closer:
        if self.delivery.order.options.names_key:
            # Those scans have been read in full.
            return {}
        waiting = (run[at : at + _LONGEST_RUN] for run in runs_of(pages) for at in range(0, len(run), _LONGEST_RUN))
        reading, closer = replace(self.settings.reading, closely=True), dict[int, list[bytes]]()

        async def look_again() -> None:
            for run in waiting:
                earlier = {page: profiles.notes[page] for page in run if page in profiles.notes}
                slices = await self._in_slices(pdf_steps.read, run, reading, more=(earlier,))
                closer[run.start] = [piece.profiles for piece in slices]

        await together([look_again() for _ in range(self.pool.size)])
        return closer

    async def _in_slices(
        self,
        step: Callable[..., tuple[int, T]],
        pages: range,
        reading: ReadOptions,
        on_pages: OnPages | None = None,
        more: tuple[Any, ...] = (),
    ) -> list[T]:
        path, options = self.delivery.bundle.path, replace(reading, password=self.delivery.password)
        return await read_in_slices(self.pool, step, path, pages, options, self.budget, on_pages, more)
