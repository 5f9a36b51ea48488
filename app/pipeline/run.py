"""From a file to its parts: the one path that requests, jobs and the command line share."""

import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from app import metrics
from app.errors import ServiceError
from app.pipeline import model_steps, pdf_steps
from app.pipeline.corrected import Change
from app.pipeline.members import cutting_between_files
from app.pipeline.metadata import Metadata
from app.pipeline.packing import Delivery, Packed
from app.pipeline.repacking import repack
from app.pipeline.request import SplitRequest
from app.pipeline.slices import OnPages
from app.pipeline.steps import Steps
from app.pipeline.together import together
from app.pipeline.upload_names import upload_name
from app.pipeline.workers.launcher import Launcher
from app.pipeline.workers.model_pool import ModelWorkers
from app.pipeline.workers.pdf_pool import PdfPool
from app.schemas.bundles import BundleSummary, Progress, Status
from app.settings import MB, Settings
from model.bookmark_cuts import check_bookmarks
from pdfio.bundle import Bundle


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
        steps, pages = self._steps(delivery, checkpoint), range(delivery.bundle.pages)
        options = cutting_between_files(delivery.order.options, delivery.bundle)
        if options.review_below is None:
            options = replace(options, review_below=self.settings.review_below)
        bookmarks = await steps.bookmarks()
        check_bookmarks(options, bookmarks)
        profiles, finished = await steps.read_and_finish(pages, on_pages)
        split, model, profiles = await steps.decide(profiles, options, bookmarks)
        delivery = replace(delivery, bookmarks=bookmarks, finished=finished)
        split, delivery = await steps.add_fields_while_writing(split, profiles, delivery)
        gaps = await steps.gaps(pages) if options.continuity else ()
        packed = await steps.run(pdf_steps.export, split, model, replace(delivery, gaps=gaps))
        metrics.PAGES.inc(len(pages))
        metrics.BUNDLES.labels(str(packed.needs_review).lower()).inc()
        return packed

    async def correct(self, delivery: Delivery, change: Change, archive: Path, checkpoint: Path) -> Packed:
        return await repack(self._steps(delivery, checkpoint), change, archive)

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
        summary = new_summary(name or path.name, bundle, order.metadata)
        delivery = Delivery(bundle, order, summary, workdir, self.settings.limits, served=False)
        return await self.split(delivery, checkpoint or self.settings.checkpoint, on_pages)

    def _steps(self, delivery: Delivery, checkpoint: Path) -> Steps:
        return Steps(self.settings, self.pool, self.models, delivery, checkpoint)


def new_summary(filename: str, bundle: Bundle, metadata: Metadata | None = None) -> BundleSummary:
    return BundleSummary(
        id=secrets.token_hex(16),
        status=Status.QUEUED,
        filename=upload_name(filename),
        pages=bundle.pages,
        progress=Progress(pages_done=0, pages=bundle.pages),
        password_protected=bundle.needs_password,
        created_at=datetime.now(UTC),
        metadata=metadata,
    )


@asynccontextmanager
async def open_pipeline(settings: Settings, launcher: Launcher | None = None) -> AsyncIterator[Pipeline]:
    """A pipeline whose processes start when needed, and stop on leaving."""
    pipeline = Pipeline(settings, PdfPool(settings, "pdf", launcher), ModelWorkers(settings, launcher))
    try:
        yield pipeline
    finally:
        await pipeline.pool.close()
        await pipeline.models.close()
