"""Splitting a bundle while its caller waits, and finding a stored one."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from app.errors import ServiceError
from app.pipeline.packing import Delivery, Packed
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.schemas.bundles import Status
from app.service.archives import store_archive
from app.service.context import Service
from app.service.retention import erase, retention
from app.store import bundles as rows
from app.store.bundles import Record

T = TypeVar("T")

_MOST_OVERTAKINGS = 20


async def split_now(service: Service, upload: Path, filename: str, order: SplitRequest) -> tuple[Record, str]:
    """Split an upload, which lies in a folder of its own, and keep the result. Gives the record and the answer."""
    delivery = await admitted(service, upload, filename, order)
    packed = await service.pipeline.split(delivery, await service.checkpoint())
    return await keep_split(service, delivery, packed, durable=False), packed.result


async def admitted(service: Service, upload: Path, filename: str, order: SplitRequest) -> Delivery:
    bundle = await service.pipeline.admit(upload, upload.parent, order)
    summary = new_summary(filename, bundle, order.metadata)
    return Delivery(bundle, order, summary, upload.parent, service.settings.limits, retention=retention(service))


async def keep_split(service: Service, delivery: Delivery, packed: Packed, *, durable: bool) -> Record:
    """Store a new bundle that is already split."""
    record = Record(delivery.summary, delivery.order, delivery.bundle.warnings, members=delivery.bundle.members)

    async def insert(columns: dict[str, Any]) -> bool:
        nonlocal record
        record = await service.database.run(rows.insert, record, columns, durable=durable)
        return True

    source = {record.source: delivery.bundle.path}
    await store_archive(service, delivery, packed, insert, durable=durable, more_files=source)
    return record


async def find(service: Service, bundle_id: str, *, with_result: bool = True) -> Record:
    record = await service.database.run(rows.get, bundle_id, with_result) if bundle_id.isalnum() else None
    if record is None:
        raise _not_found()
    return record


async def delete(service: Service, bundle_id: str) -> None:
    if not (bundle_id.isalnum() and await erase(service, bundle_id)):
        raise _not_found()


async def on_latest(service: Service, record: Record, work: Callable[[Record], Awaitable[T]]) -> T:
    """Do `work`, whose files a deletion or a correction may take away meanwhile.

    After a deletion, its failure is `not_found`. After a correction, it is done again on the new record.
    """
    for _ in range(_MOST_OVERTAKINGS):
        try:
            return await work(record)
        except Exception:
            latest = await find(service, record.summary.id, with_result=record.result_json is not None)
            if latest.summary.revision == record.summary.revision:
                raise
            record = latest
    return await work(record)


async def find_done(service: Service, bundle_id: str, *, with_result: bool = True) -> Record:
    record = await find(service, bundle_id, with_result=with_result)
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


def _not_found() -> ServiceError:
    return ServiceError("not_found", "No bundle has this id. It may have expired or been deleted.")
