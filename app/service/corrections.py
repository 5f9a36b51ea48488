"""A person confirms or corrects a bundle, or has it split again."""

import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from app.errors import ServiceError, explain
from app.pipeline.corrected import Change
from app.pipeline.packing import Delivery, Packed
from app.schemas.corrections import Correction
from app.service.archives import store_archive
from app.service.bundles import find_done, on_latest
from app.service.context import Service
from app.service.examples import find, keep, reviewed
from app.service.jobs.webhooks import CONFIRMED, announce
from app.service.retention import expiring, retention
from app.service.sources import is_stored, opened_source
from app.store import bundles as rows
from app.store import deliveries, examples
from app.store.bundles import Record

log = logging.getLogger("unbundle")

# The revisions that a caller has seen, or None if any will do.
Seen = Collection[str] | None
Alongside = Callable[[sa.Connection], object]


async def correct(service: Service, bundle_id: str, correction: Correction, seen: Seen, password: str | None) -> Record:
    """Confirm a finished bundle as `correction` has it. Only what that changes is read and exported again."""
    record = await _revise(service, bundle_id, seen, partial(_correct, service, correction, password))
    if service.settings.keep_examples and not record.summary.password_protected:
        await _keep(service, bundle_id)
    return record


async def split_again(
    service: Service, bundle_id: str, options: Mapping[str, Any], seen: Seen, password: str | None
) -> Record:
    """Split a finished bundle's own file with some other `options`. A failure leaves it as it was."""
    return await _revise(service, bundle_id, seen, partial(_split_again, service, options, password))


def check_seen(record: Record, seen: Seen) -> None:
    if seen is not None and str(record.summary.revision) not in seen:
        raise _stale()


async def _revise(service: Service, bundle_id: str, seen: Seen, work: Callable[[Record], Awaitable[Record]]) -> Record:
    """Do `work` on the latest revision, and again if another change comes first and the caller does not mind."""

    async def attempt(record: Record) -> Record:
        check_seen(record, seen)
        service.scratch.check_room()
        return await work(record)

    return await on_latest(service, await find_done(service, bundle_id), attempt)


async def _correct(service: Service, correction: Correction, password: str | None, record: Record) -> Record:
    change = replace(Change.of(record.result, correction), has_archive=await is_stored(service, str(record.archive)))
    protected = record.summary.password_protected
    if protected and any(values.keys() - {"filename"} for values in change.by_person):
        raise ServiceError("password_protected", "Nothing from inside a protected file is stored, so it has no fields.")
    confirmed = expiring(service, record.summary).model_copy(update={"confirmed": True})
    order = replace(record.order, password=password)
    async with service.scratch.workdir() as workdir, AsyncExitStack() as stack:
        bundle = replace(record.bundle_at(workdir / "not read"), needs_password=protected)
        if change.needs_source:
            bundle = await stack.enter_async_context(opened_source(service, record, password))
        archive = workdir / "lost"
        if change.has_archive:
            archive = await stack.enter_async_context(service.files.local(str(record.archive)))
        delivery = Delivery(bundle, order, confirmed, workdir, service.settings.limits)
        packed = await service.pipeline.correct(delivery, change, archive, await service.checkpoint())

        def alongside(connection: sa.Connection) -> None:
            if not protected:
                examples.put(connection, reviewed(confirmed, change))
            deliveries.confirm(connection, confirmed.id, change.arrangement)
            announce(service, connection, record, CONFIRMED)

        return await _save(service, record, delivery, packed, {}, alongside)


async def _split_again(service: Service, options: Mapping[str, Any], password: str | None, record: Record) -> Record:
    order = replace(record.order.with_fields(options), password=password)
    # Whoever waits for a bundle in the queue waits for a person's word, so only a confirmation takes it out.
    summary = record.summary.model_copy(update={"confirmed": False})
    in_queue = summary.needs_review or await service.database.run(deliveries.is_owed, summary.id)

    def discard_corrections(connection: sa.Connection) -> None:
        examples.delete_unless_kept(connection, summary.id)
        deliveries.confirm(connection, summary.id, None)

    async with service.scratch.workdir() as workdir, opened_source(service, record, password) as bundle:
        order.check(bundle)
        delivery = Delivery(
            bundle,
            order,
            summary,
            workdir,
            service.settings.limits,
            in_queue=in_queue,
            retention=retention(service),
        )
        packed = await service.pipeline.split(delivery, await service.checkpoint())
        return await _save(service, record, delivery, packed, {"order_json": order.to_json()}, discard_corrections)


async def _save(
    service: Service, record: Record, delivery: Delivery, packed: Packed, more: dict[str, Any], alongside: Alongside
) -> Record:
    """Replace the record's archive and result, in one transaction with `alongside`."""
    summary = record.summary

    def save(connection: sa.Connection, columns: dict[str, Any]) -> bool:
        if saved := rows.update_revision(connection, summary.id, summary.revision, columns | more):
            alongside(connection)
        return saved

    if not await store_archive(
        service, delivery, packed, partial(service.database.run, save, durable=True), durable=True
    ):
        raise _stale()
    try:
        await service.files.remove(str(record.archive))
    except ServiceError as error:
        log.warning("id=%s keeps its earlier archive until it is erased: %s", summary.id, error.code)
    revised = delivery.summary.model_copy(update={"revision": summary.revision + 1})
    return replace(record, summary=revised, result_json=packed.manifest)


async def _keep(service: Service, bundle_id: str) -> None:
    """The correction is saved by now, so a failure here must not be reported as its own."""
    try:
        await keep(service, await find(service, bundle_id))
    except Exception as error:
        log.warning("example=%s was not kept, and will expire with its bundle: %s", bundle_id, explain(error).code)


def _stale() -> ServiceError:
    return ServiceError("stale_revision", "Someone else has changed this bundle. Load it again to see their version.")
