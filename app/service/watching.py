"""Folders that the service watches. Their doubtful bundles wait in its review queue.

The watcher asks the database what has become of them, so a bundle can be confirmed on any replica, even while the
one that has the folders is down.
"""

import asyncio
import logging
import shutil
import zipfile
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from app.errors import ServiceError
from app.pipeline.packing import loose_name
from app.schemas.bundles import BundleResult
from app.service.bundles import admitted, find_done, keep_split
from app.service.context import Service
from app.service.retention import erase
from app.store import bundles as rows
from app.watch.delivery import AlreadyWatchedError, Parts
from app.watch.plan import Proposal, Watch
from app.watch.watcher import Watcher

log = logging.getLogger("unbundle")

_NOTICE = "This bundle came from a watched folder. Its documents are delivered once, when it is first confirmed."
_STANDBY_SECONDS = 2


@dataclass(frozen=True)
class ServiceQueue:
    service: Service

    @asynccontextmanager
    async def propose(self, path: Path, name: str, watch: Watch) -> AsyncIterator[Proposal]:
        """Split a file as a job would be. Nothing is stored unless the proposal is put in the queue."""
        service = replace(self.service, pipeline=self.service.background)
        service.pipeline.check_file(path)
        service.scratch.check_room()
        async with service.scratch.workdir() as workdir:
            # A copy, because the store takes the file away.
            upload = await asyncio.to_thread(shutil.copyfile, path, workdir / "upload")
            delivery = await admitted(service, upload, name, watch.order)
            bundle = replace(delivery.bundle, warnings=(_NOTICE, *delivery.bundle.warnings))
            delivery = replace(delivery, bundle=bundle)
            packed = await service.pipeline.split(delivery, await service.checkpoint())
            result = BundleResult.model_validate_json(packed.result)
            result.warnings.remove(_NOTICE)

            async def enqueue() -> None:
                await keep_split(service, delivery, packed, durable=True)

            with await asyncio.to_thread(zipfile.ZipFile, delivery.archive) as archive:
                yield Proposal(result, _parts(archive, result), enqueue)

    async def confirmed(self, ids: Collection[str]) -> dict[str, bool]:
        return await self.service.database.run(rows.confirmed, ids)

    @asynccontextmanager
    async def parts(self, bundle_id: str) -> AsyncIterator[Parts]:
        record = await find_done(self.service, bundle_id)
        if not record.summary.confirmed:
            raise ServiceError("stale_revision", "It has been split again since it was confirmed.")
        async with self.service.files.local(str(record.archive)) as path:
            with await asyncio.to_thread(zipfile.ZipFile, path) as archive:
                yield _parts(archive, record.result)

    async def withdraw(self, bundle_id: str) -> None:
        await erase(self.service, bundle_id)


@asynccontextmanager
async def watching(service: Service, watches: Sequence[Watch]) -> AsyncIterator[None]:
    """On leaving, work in hand is dropped: its files are still in the inbox at the next start."""
    turns, queue = asyncio.Semaphore(2 * service.settings.workers), ServiceQueue(service)
    for watch in watches:
        watch.folders.prepare()
    tasks = [asyncio.create_task(_watch(Watcher(watch, queue.propose, turns, queue=queue))) for watch in watches]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _watch(watcher: Watcher) -> None:
    """Of the replicas that are given one inbox, one watches it and the others stand by."""
    told = False
    while True:
        try:
            with watcher.watch.folders.claimed():
                await watcher.run()
        except (AlreadyWatchedError, OSError) as error:
            if not told:
                log.warning("Standing by: %s", error)
            told = True
        await asyncio.sleep(_STANDBY_SECONDS)


def _parts(archive: zipfile.ZipFile, result: BundleResult) -> Parts:
    """The files of an archive, under the names that `unbundle split` gives them."""
    names = {entry.filename: entry.filename for entry in result.documents}
    names |= {member: loose_name(result.filename, member) for member in result.attachments}
    root = zipfile.Path(archive)
    return ((name, root / member) for member, name in names.items())
