"""The parts of a running service, and their start and stop."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from app.pipeline.run import Pipeline, open_pipeline
from app.pipeline.workers.launcher import Launcher
from app.pipeline.workers.pdf_pool import PdfPool
from app.service.jobs.engine import Jobs
from app.settings import Settings
from app.store.checkpoints import Checkpoints
from app.store.database import Database
from app.store.files import FileStore
from app.store.ownership import claim
from app.store.scratch import Scratch, open_scratch

# Jobs get about a tenth of a core that a request also wants, and all of one that is free.
_JOB_NICENESS = 10


@dataclass(frozen=True)
class Service:
    """`pipeline` is for callers who wait; `background` has PDF processes of its own, which give way to theirs."""

    settings: Settings
    scratch: Scratch
    database: Database
    files: FileStore
    pipeline: Pipeline
    background: Pipeline
    jobs: Jobs
    checkpoints: Checkpoints

    async def checkpoint(self) -> Path:
        """The local file of the checkpoint that scores the next bundle. Processes cache a checkpoint by its path."""
        return await self.checkpoints.serving()


@asynccontextmanager
async def open_service(settings: Settings) -> AsyncIterator[Service]:
    """Open the stores. No worker process starts and no job runs until asked."""
    async with AsyncExitStack() as stack:
        scratch = stack.enter_context(open_scratch(settings))
        database = Database(settings)
        stack.callback(database.close)
        await database.migrate()
        files = FileStore(settings, scratch.path)
        await files.check()
        await claim(database, files, settings.adopt_store)
        pipeline = await stack.enter_async_context(open_pipeline(settings))
        background = replace(pipeline, pool=PdfPool(settings, "pdf_jobs", Launcher(_JOB_NICENESS)))
        stack.push_async_callback(background.pool.close)
        jobs = Jobs(settings, database, scratch)
        checkpoints = Checkpoints(settings.checkpoint, database, files, scratch.path)
        yield Service(settings, scratch, database, files, pipeline, background, jobs, checkpoints)
