"""A watched folder with no service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from app.cli.active_model import open_active_model
from app.daemon import start_logging, stop_signal
from app.pipeline.run import open_pipeline
from app.schemas.bundles import BundleResult
from app.settings import Settings
from app.store.scratch import open_scratch
from app.watch.plan import Proposal, Watch
from app.watch.watcher import Watcher


async def watch_folder(settings: Settings, watch: Watch) -> None:
    start_logging()
    uses_model = watch.order.options.uses_model
    with watch.folders.claimed(), open_scratch(settings) as scratch, open_active_model(settings, scratch.path) as model:
        async with open_pipeline(settings) as pipeline:

            @asynccontextmanager
            async def propose(path: Path, name: str, watch: Watch) -> AsyncIterator[Proposal]:
                checkpoint = await model.checkpoint() if uses_model else None
                async with scratch.workdir() as workdir:
                    packed = await pipeline.split_file(path, workdir, watch.order, checkpoint=checkpoint, name=name)
                    yield Proposal(BundleResult.model_validate_json(packed.result), packed.files)

            await (pipeline.warm() if uses_model else pipeline.pool.warm())
            await Watcher(watch, propose, asyncio.Semaphore(2 * settings.workers), stop_signal()).run()
