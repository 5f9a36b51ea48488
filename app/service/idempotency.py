"""An `Idempotency-Key` that comes again must come with the same request."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from app.errors import ServiceError
from app.pipeline.request import SplitRequest
from app.service.context import Service
from app.store import bundles as rows
from app.store.bundles import Record
from app.store.files import digest_of


@dataclass(frozen=True)
class Repeat:
    """A request that may repeat an earlier one. The file's name may differ: clients often send a temporary file."""

    key: str | None
    upload: Path
    digest: str | None
    order: SplitRequest
    webhook_url: str | None

    async def first_job(self, service: Service) -> Record | None:
        if not (first := await service.database.run(rows.get_by_key, self.key) if self.key else None):
            return None
        if not await self._same_file(service, first):
            raise _reused("another file")
        # A bundle that has been split again since has other options than it came with.
        same_options = first.summary.revision > 1 or first.order.to_json() == self.order.to_json()
        if not same_options or first.webhook_url != self.webhook_url:
            raise _reused("other options")
        return first

    async def _same_file(self, service: Service, first: Record) -> bool:
        if first.upload_digest:
            return self.digest == first.upload_digest
        # Release 0.1.0 kept no digest. It stored the upload itself, or else a converted or repaired copy.
        async with service.files.local(first.source) as source, service.scratch.workdir() as workdir:
            if self.digest == await asyncio.to_thread(digest_of, source):
                return True
            bundle = await service.pipeline.admit(self.upload, workdir, self.order)
        return bundle.path != self.upload and bundle.pages == first.summary.pages


def _reused(what: str) -> ServiceError:
    return ServiceError(
        "idempotency_key_reused",
        f"This `Idempotency-Key` was first sent with {what}, so no job was made. Use a new key for each request.",
    )
