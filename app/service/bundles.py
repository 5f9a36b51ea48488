"""Splitting a bundle while its caller waits, and finding a stored one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from app.errors import ServiceError
from app.pipeline.packing import Delivery
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.schemas.bundles import Status
from app.service.archives import store_archive
from app.service.context import Service
from app.service.retention import expiring
from app.store import bundles as rows
from app.store.bundles import Record


async def split_now(service: Service, upload: Path, filename: str, order: SplitRequest) -> tuple[Record, str]:
    """Split an upload, which lies in a folder of its own, and keep the result. Gives the record and the answer."""
    bundle = await service.pipeline.admit(upload, upload.parent, order)
    summary = expiring(service, new_summary(filename, bundle))
    delivery = Delivery(bundle, order, summary, upload.parent, service.settings.limits)
    packed = await service.pipeline.split(delivery, await service.checkpoint())
    record = Record(summary, order, bundle.warnings)

    async def insert(columns: dict[str, Any]) -> bool:
        await service.database.run(rows.insert, record, columns)
        return True

    archive = await store_archive(
        service, delivery, packed, insert, durable=False, more_files={record.source: bundle.path}
    )
    return replace(record, archive=archive), packed.result


async def find(service: Service, bundle_id: str) -> Record:
    record = await service.database.run(rows.get, bundle_id) if bundle_id.isalnum() else None
    if record is None:
        raise ServiceError("not_found", "No bundle has this id. It may have expired or been deleted.")
    return record


async def find_done(service: Service, bundle_id: str) -> Record:
    record = await find(service, bundle_id)
    if record.summary.error:
        raise ServiceError("bundle_failed", f"This bundle has no result. {record.summary.error.detail}")
    if record.summary.status != Status.DONE:
        raise ServiceError("not_done", "This bundle is not split yet. Ask again when its `status` is `done`.")
    return record


def refuse_protected(protected: bool, what: str) -> None:
    if protected:
        raise ServiceError(
            "password_protected",
            f"This file needs a password, and neither that nor decrypted content is stored, so {what}. "
            "Send it to POST /split with its `password`, and with `ranges` to choose the cuts.",
        )
