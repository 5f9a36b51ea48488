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

from app.errors import Cause, ServiceError, cause_of
from app.pipeline.corrected import Change
from app.pipeline.packing import Delivery, Packed, loose_name
from app.schemas.bundles import BundleResult
from app.service.bundles import admitted, keep_split
from app.service.context import Service
from app.service.retention import erase
from app.store import bundles as rows
from app.store import deliveries
from app.watch.delivery import AlreadyWatchedError, Parts
from app.watch.plan import Proposal, Watch
from app.watch.watcher import Watcher
from pdfio.errors import CodedError

log = logging.getLogger("unbundle")

_NOTICE = "This bundle came from a watched folder. Its documents are delivered once, when it is first confirmed."
_MADE_AGAIN = (
    "Its bundle was erased before it was delivered, so it was split again, with its pages as they were confirmed. "
    "Any names and fields that were typed went with the bundle."
)
_STANDBY_SECONDS = 2


@dataclass(frozen=True)
class ServiceQueue:
    service: Service

    @asynccontextmanager
    async def propose(self, path: Path, name: str, watch: Watch) -> AsyncIterator[Proposal]:
        """Nothing is stored unless the proposal is put in the queue."""
        async with self._split(path, name, watch) as (delivery, packed):
            result = BundleResult.model_validate_json(packed.result)
            result.warnings.remove(_NOTICE)

            async def enqueue() -> None:
                await self.service.database.run(deliveries.add, result.id)
                await keep_split(self.service, delivery, packed, durable=True)

            async with _parts(delivery.archive, result) as parts:
                yield Proposal(result, parts, enqueue)

    async def confirmed(self, ids: Collection[str]) -> dict[str, bool]:
        # In this order, so that a bundle that is confirmed and erased between the two counts as confirmed.
        stored = await self.service.database.run(rows.confirmed, ids)
        return stored | dict.fromkeys(await self.service.database.run(deliveries.confirmed, ids), True)

    @asynccontextmanager
    async def as_confirmed(self, bundle_id: str, path: Path, name: str, watch: Watch) -> AsyncIterator[Proposal]:
        if not (record := await self.service.database.run(rows.get, bundle_id)):
            async with self._made_again(bundle_id, path, name, watch) as proposal:
                yield proposal
            return
        if not record.summary.confirmed:
            raise ServiceError("stale_revision", "It has been split again since it was confirmed.")
        result = record.result
        async with self.service.files.local(str(record.archive)) as archive, _parts(archive, result) as parts:
            yield Proposal(result, parts)

    async def close(self, bundle_id: str) -> None:
        await self.service.database.run(deliveries.forget, bundle_id)

    async def withdraw(self, bundle_id: str) -> None:
        await erase(self.service, bundle_id)
        await self.close(bundle_id)

    @asynccontextmanager
    async def _split(self, path: Path, name: str, watch: Watch) -> AsyncIterator[tuple[Delivery, Packed]]:
        """Split a file as a job would be."""
        service = replace(self.service, pipeline=self.service.background)
        service.pipeline.check_file(path)
        service.scratch.check_room()
        async with service.scratch.workdir() as workdir:
            # A copy, because the store takes the file away.
            upload = await asyncio.to_thread(shutil.copyfile, path, workdir / "upload")
            delivery = await admitted(service, upload, name, watch.order)
            bundle = replace(delivery.bundle, warnings=(_NOTICE, *delivery.bundle.warnings))
            delivery = replace(delivery, bundle=bundle)
            yield delivery, await service.pipeline.split(delivery, await service.checkpoint())

    @asynccontextmanager
    async def _made_again(self, bundle_id: str, path: Path, name: str, watch: Watch) -> AsyncIterator[Proposal]:
        """The original, with its pages as a person confirmed them in a bundle that has been erased since."""
        service = self.service
        if not (correction := await service.database.run(deliveries.confirmation, bundle_id)):
            raise ServiceError("not_found", "It has left the review queue.")
        try:
            async with self._split(path, name, watch) as (first, packed), service.scratch.workdir() as workdir:
                change = Change.of(BundleResult.model_validate_json(packed.result), correction)
                delivery = replace(first, workdir=workdir)
                packed = await service.background.correct(delivery, change, first.archive, await service.checkpoint())
                result = BundleResult.model_validate_json(packed.result)
                async with _parts(delivery.archive, result) as parts:
                    yield Proposal(result, parts, remark=_MADE_AGAIN)
        except CodedError as error:
            if cause_of(error) is Cause.INPUT:
                # The original is gone too, or no longer opens. Another try would end in the same way.
                await self.close(bundle_id)
            raise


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


@asynccontextmanager
async def _parts(archive: Path, result: BundleResult) -> AsyncIterator[Parts]:
    """The files of an archive, under the names that `unbundle split` gives them."""
    names = {entry.filename: entry.filename for entry in result.documents}
    names |= {member: loose_name(result.filename, member) for member in result.attachments}
    with await asyncio.to_thread(zipfile.ZipFile, archive) as opened:
        root = zipfile.Path(opened)
        yield ((name, root / member) for member, name in names.items())
