"""From a file to its parts: the one path that requests, jobs and the command line share."""

import os
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from app import metrics
from app.errors import ServiceError
from app.options import Rotate, TextLayer
from app.pipeline import model_steps, pdf_steps
from app.pipeline.arrangement import Arrangement
from app.pipeline.corrected import Change, runs_of
from app.pipeline.field_steps import Closer, FieldSearch, Parts
from app.pipeline.finishing import Finished, layers_in_archive
from app.pipeline.members import cutting_between_files
from app.pipeline.packing import Delivery, Packed
from app.pipeline.request import SplitRequest
from app.pipeline.slices import OnPages, T, read_in_slices
from app.pipeline.together import together
from app.pipeline.upload_names import upload_name
from app.pipeline.workers.model_pool import ModelWorkers
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from app.schemas.bundles import BundleSummary, Progress, Status
from app.settings import MB, Settings
from model.bookmark_cuts import check_bookmarks
from model.fields.documents import with_fields
from model.fields.finder import Guesses
from model.values import Document, Gap, Split, SplitOptions
from pdfio.bundle import Bundle
from pdfio.options import ReadOptions


@dataclass(frozen=True)
class Pipeline:
    settings: Settings
    pool: PdfPool
    models: ModelWorkers

    async def warm(self) -> None:
        """Start every process now, so that a device or a checkpoint that cannot be used is found at once."""
        await together([self.models.start(), self.pool.warm()])
        await self.models.call(model_steps.checkpoint_version, self.settings.checkpoint)
        if self.settings.continuity_model:
            await self.models.call(model_steps.score_pairs, [], self.settings.continuity_model)

    async def admit(self, upload: Path, workdir: Path, order: SplitRequest) -> Bundle:
        order.check()
        bundle = await self.pool.run(pdf_steps.admit, upload, workdir, order.password, self.settings.limits)
        order.check(bundle)
        return bundle

    async def split(self, delivery: Delivery, checkpoint: Path, on_pages: OnPages | None = None) -> Packed:
        """Split an admitted bundle. `on_pages` is told how many more pages have been read."""
        bundle, budget = delivery.bundle, CpuBudget()
        options = cutting_between_files(delivery.order.options, bundle)
        if options.review_below is None:
            options = replace(options, review_below=self.settings.review_below)
        pages, password = range(bundle.pages), delivery.order.password
        delivery = await self._with_bookmarks(delivery, budget)
        check_bookmarks(options, delivery.bookmarks)
        slices, finished = await self._read_and_finish(delivery, pages, budget, on_pages)
        delivery = replace(delivery, finished=finished)
        if options.uses_model:
            split, model, closer = await self._score(delivery, slices, checkpoint, options, budget)
        else:
            split = await self.pool.run(pdf_steps.split_by_rule, slices, options, delivery.bookmarks, budget=budget)
            model, closer = None, {}
        parts = Arrangement.of_split(split).parts
        found = await self._fields(delivery, slices, pages, parts, range(len(parts)), closer, checkpoint, budget)
        split = replace(split, documents=tuple(map(with_fields, split.documents, found)))
        if options.continuity:
            delivery = replace(delivery, gaps=await self._gaps(bundle, pages, password, budget))
        packed = await self.pool.run(pdf_steps.export, split, model, delivery, budget=budget)
        metrics.PAGES.inc(bundle.pages)
        metrics.BUNDLES.labels(str(packed.needs_review).lower()).inc()
        return packed

    def check_file(self, path: Path) -> None:
        """The checks that an upload has passed by the time it is on the disk."""
        if not path.is_file() or not os.access(path, os.R_OK):
            cause = "This is not a file that can be read." if path.exists() else "No such file."
            raise ServiceError("not_found", cause)
        if path.stat().st_size > (limit := self.settings.max_upload_mb) * MB:
            raise ServiceError("upload_too_large", f"The file is over {limit:g} MB. Raise UNBUNDLE_MAX_UPLOAD_MB.")

    async def split_file(
        self,
        path: Path,
        workdir: Path,
        order: SplitRequest,
        on_pages: OnPages | None = None,
        checkpoint: Path | None = None,
        name: str | None = None,
    ) -> Packed:
        """Split a file into loose parts under `workdir`, keeping nothing in the store."""
        self.check_file(path)
        bundle = await self.admit(path, workdir, order)
        summary = new_summary(name or path.name, bundle)
        delivery = Delivery(bundle, order, summary, workdir, self.settings.limits, served=False)
        return await self.split(delivery, checkpoint or self.settings.checkpoint, on_pages)

    async def correct(self, delivery: Delivery, change: Change, archive: Path, checkpoint: Path) -> Packed:
        """Pack a bundle again as a person wants it. What has not changed is taken from its earlier `archive`."""
        bundle, before, password, budget = delivery.bundle, change.before, delivery.order.password, CpuBudget()
        described: Sequence[Document] = []
        if documents := list(change.to_read.values()):
            pages, slices = sorted(page for own in documents for page in own), []
            for run in runs_of(pages):
                slices += await self._read(
                    pdf_steps.read, bundle, run, password, budget, reading=self._reading_for(delivery.order.options)
                )
            asked = delivery.order.options
            described = await self.pool.run(pdf_steps.describe, slices, pages, documents, asked, budget=budget)
            parts = [change.to_read.get(index, part) for index, part in enumerate(change.arrangement.parts)]
            found = await self._fields(delivery, slices, pages, parts, list(change.to_read), {}, checkpoint, budget)
            described = list(map(with_fields, described, found))
        gaps = {entry.before: Gap(entry.after, entry.before, entry.probability) for entry in before.continuity}
        if delivery.order.options.continuity and change.needs_source:
            for run in change.joined():
                gaps |= {gap.before: gap for gap in await self._gaps(bundle, run, password, budget)}
        finished = Finished(text_before=before.text_added)
        if change.needs_source:
            delivery = await self._with_bookmarks(delivery, budget)
            finished = await self._text_layers(delivery, change, archive, budget)
        in_order = tuple(gaps[page] for page in sorted(gaps))
        delivery = replace(delivery, gaps=in_order, finished=finished, amendments=change.amendments(archive))
        return await self.pool.run(pdf_steps.export, change.split(described), before.model, delivery, budget=budget)

    async def _score(
        self, delivery: Delivery, slices: Sequence[bytes], checkpoint: Path, options: SplitOptions, budget: CpuBudget
    ) -> tuple[Split, str | None, Closer]:
        """The split, the model's version, and the scanned pages that the model asked to have read more closely."""
        scored = await self.models.call(model_steps.split, slices, checkpoint, options, None, delivery.bookmarks)
        if closer := await self._read_closely(delivery, budget, scored.read_again):
            scored = await self.models.call(model_steps.split, slices, checkpoint, options, closer, delivery.bookmarks)
        for size in scored.batches:
            metrics.BATCH_SIZE.observe(size)
        return scored.split, scored.model, closer

    async def _read_closely(self, delivery: Delivery, budget: CpuBudget, pages: Sequence[int]) -> Closer:
        waiting, closer = iter(runs_of(pages)), dict[int, list[bytes]]()
        reading = replace(self.settings.reading, closely=True)

        async def look_again() -> None:
            for run in waiting:
                closer[run.start] = await self._read(
                    pdf_steps.read, delivery.bundle, run, delivery.password, budget, reading=reading
                )

        await together([look_again() for _ in range(self.pool.size)])
        return closer

    async def _fields(
        self,
        delivery: Delivery,
        slices: Sequence[bytes],
        pages: Sequence[int],
        parts: Parts,
        wanted: Sequence[int],
        closer: Closer,
        checkpoint: Path,
        budget: CpuBudget,
    ) -> list[Guesses]:
        """The fields of the `wanted` ones among all the bundle's `parts`. `slices` hold the profiles of `pages`."""
        where = delivery.bundle.path, delivery.password
        stated = await self.pool.run(pdf_steps.electronic_invoices, *where, parts, budget=budget)
        read_closely, date_order = partial(self._read_closely, delivery, budget), delivery.order.options.date_order
        search = FieldSearch(self.pool, budget, slices, pages, read_closely, checkpoint, date_order)
        own = {place: stated[index] for place, index in enumerate(wanted) if index in stated}
        return await search.find([parts[index] for index in wanted], own, closer)

    def _reading_for(self, options: SplitOptions) -> ReadOptions:
        """A named key may stand anywhere on a scan, or in a barcode."""
        return replace(self.settings.reading, whole_page=options.names_key, barcodes=options.key_pattern is not None)

    async def _with_bookmarks(self, delivery: Delivery, budget: CpuBudget) -> Delivery:
        found = await self.pool.run(pdf_steps.bookmarks, delivery.bundle.path, delivery.password, budget=budget)
        return replace(delivery, bookmarks=found)

    async def _read_and_finish(
        self, delivery: Delivery, pages: range, budget: CpuBudget, on_pages: OnPages | None = None
    ) -> tuple[list[bytes], Finished]:
        where = delivery.bundle, pages, delivery.password, budget, on_pages
        wanted = delivery.order.rotate is Rotate.UPRIGHT, delivery.order.text_layer is TextLayer.ADD
        reading = self._reading_for(delivery.order.options)
        if not any(wanted):
            return await self._read(pdf_steps.read, *where, reading=reading), Finished()
        slices, finished = zip(*await self._read(pdf_steps.read_and_finish, *where, wanted, reading), strict=True)
        return list(slices), Finished.joined(finished)

    async def _text_layers(self, delivery: Delivery, change: Change, archive: Path, budget: CpuBudget) -> Finished:
        """The layers of the earlier parts, and new ones for pages that were in none."""
        if delivery.order.text_layer is TextLayer.KEEP:
            return Finished()
        if not change.has_archive:
            return (await self._read_and_finish(delivery, range(delivery.bundle.pages), budget))[1]
        former, password = Arrangement.of(change.before), delivery.password or ""
        earlier = archive, former.parts, change.before.text_added, password, delivery.workdir, delivery.limits
        pieces = [await self.pool.run(layers_in_archive, *earlier, budget=budget)]
        for run in runs_of(former.dropped - change.arrangement.dropped):
            pieces.append((await self._read_and_finish(delivery, run, budget))[1])
        return Finished.joined(pieces)

    async def _gaps(self, bundle: Bundle, pages: range, password: str | None, budget: CpuBudget) -> tuple[Gap, ...]:
        """Whether the text runs on. The pages are read anew, so that asking for this cannot change a split."""
        slices = await self._read(pdf_steps.read_text, bundle, pages, password, budget)
        scorer = self.settings.continuity_model
        return tuple(await self.models.call(model_steps.score_gaps, slices, pages.start, scorer))

    async def _read(
        self,
        step: Callable[..., tuple[int, T]],
        bundle: Bundle,
        pages: range,
        password: str | None,
        budget: CpuBudget,
        on_pages: OnPages | None = None,
        more: tuple[Any, ...] = (),
        reading: ReadOptions | None = None,
    ) -> list[T]:
        options = replace(reading or self.settings.reading, password=password if bundle.needs_password else None)
        return await read_in_slices(self.pool, step, bundle.path, pages, options, budget, on_pages, more)


def new_summary(filename: str, bundle: Bundle) -> BundleSummary:
    return BundleSummary(
        id=secrets.token_hex(16),
        status=Status.QUEUED,
        filename=upload_name(filename),
        pages=bundle.pages,
        progress=Progress(pages_done=0, pages=bundle.pages),
        password_protected=bundle.needs_password,
        created_at=datetime.now(UTC),
    )


@asynccontextmanager
async def open_pipeline(settings: Settings) -> AsyncIterator[Pipeline]:
    """A pipeline whose processes start when needed, and stop on leaving."""
    pipeline = Pipeline(settings, PdfPool(settings, "pdf"), ModelWorkers(settings))
    try:
        yield pipeline
    finally:
        await pipeline.pool.close()
        await pipeline.models.close()
