"""When bundles expire, and erasing them."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from app import metrics
from app.errors import ServiceError, explain
from app.pipeline.expiry import Retention
from app.schemas.bundles import BundleSummary
from app.service.context import Service
from app.store import bundles as rows
from app.store import deliveries, examples, fetches
from app.store.bundles import Record, folder_of
from app.store.ownership import check_owner, unrecorded
from app.store.part_places import count_parts

log = logging.getLogger("unbundle")

_BATCH = 500
_NOTICE_SECONDS = 24 * 3600


def retention(service: Service) -> Retention:
    return Retention(service.settings.retention_hours, service.settings.review_hours)


def expiring(service: Service, summary: BundleSummary) -> BundleSummary:
    """The summary with the time to live of a bundle that is confirmed now. An example waits for a retraining."""
    waits = service.settings.holds_examples and not summary.password_protected
    return summary.model_copy(update={"expires_at": retention(service).end(waits)})


async def note_fetched(service: Service, record: Record, part: int | None = None) -> None:
    """A caller has the archive, or one `part`. Once every part is out, a bundle no longer waits longer for review."""
    summary, usual = record.summary, retention(service).end()
    if not summary.needs_review or summary.expires_at is None or summary.expires_at <= usual:
        return

    def note(connection: sa.Connection) -> None:
        if deliveries.is_owed(connection, summary.id):
            return
        parts = count_parts(record.part_places or b"")
        if part is None or fetches.add(connection, summary.id, summary.revision, part) == parts:
            rows.set_expiry(connection, summary.id, summary.revision, usual)

    # The download has succeeded. Without this note, the bundle only stays longer.
    with suppress(ServiceError):
        await service.database.run(note)


async def erase(service: Service, bundle_id: str) -> bool:
    """False if there is no such bundle. One whose files could not be removed is hidden, and can be erased again."""
    return await _erase(service, bundle_id, _hide, _remove)


async def erase_example(service: Service, example_id: str) -> bool:
    """As `erase`, for an example. Its bundle stays."""
    return await _erase(service, example_id, examples.hide, _remove_example)


async def erase_expired(service: Service) -> None:
    await service.pipeline.pool.let_go()
    await service.files.drop_copies()
    metrics.EXPIRING.set(await service.database.run(rows.count_expiring_unreviewed, time.time() + _NOTICE_SECONDS))
    failures: list[Exception] = []
    last = ""
    while expired := await service.database.run(rows.expired, last, _BATCH):
        for last, unreviewed in expired:
            with _going_on(failures):
                await _remove(service, last)
                metrics.EXPIRED.labels(str(unreviewed).lower()).inc()
                if unreviewed:
                    log.warning("bundle=%s expired while it needed review, and was erased", last)
        await service.database.scrub()
    for example_id in await service.database.run(examples.hidden):
        with _going_on(failures):
            await _remove_example(service, example_id)
            await service.database.scrub()
    _report(failures)


async def erase_orphans(service: Service) -> None:
    """Remove the files of a process that died before it could record them."""
    # Asked each time: another store may have been mounted since the start.
    if not (owner := await check_owner(service.database, service.files)):
        return
    # Younger ones may be about to be recorded.
    cutoff = time.time() - max(1, service.settings.retention_hours) * 3600
    failures: list[Exception] = []
    for folder, spared in ((rows.FOLDER, ()), (examples.FOLDER, owner.left_alone)):
        for name in (await unrecorded(service.database, service.files, folder)).difference(spared):
            with _going_on(failures):
                if await service.files.last_change(f"{folder}/{name}") < cutoff:
                    await service.files.remove(f"{folder}/{name}")
                    log.info("Erased %s/%s, which has no row", folder, name)
    _report(failures)


async def _erase(
    service: Service,
    subject: str,
    hide: Callable[[sa.Connection, str], bool],
    remove: Callable[[Service, str], Awaitable[None]],
) -> bool:
    try:
        if not await service.database.run(hide, subject, durable=True):
            return False
    except ServiceError as error:
        if error.code != "disk_full":
            raise
        # The database needs room even to hide a row, and `remove` makes some by starting with the files.
    await remove(service, subject)
    await service.database.scrub()
    return True


def _hide(connection: sa.Connection, bundle_id: str) -> bool:
    examples.delete_unless_kept(connection, bundle_id)
    return rows.expire(connection, bundle_id)


async def _remove(service: Service, bundle_id: str) -> None:
    def forget(connection: sa.Connection) -> None:
        examples.delete_unless_kept(connection, bundle_id)
        fetches.forget(connection, bundle_id)
        rows.delete(connection, bundle_id)

    await service.pipeline.pool.let_go(bundle_id)
    await service.files.remove(folder_of(bundle_id))
    await service.database.run(forget)


async def _remove_example(service: Service, example_id: str) -> None:
    await service.files.remove(examples.folder_of(example_id))
    await service.database.run(examples.delete, example_id)


@contextmanager
def _going_on(failures: list[Exception]) -> Iterator[None]:
    """One that cannot be erased must not keep the others."""
    try:
        yield
    except Exception as error:
        failures.append(error)


def _report(failures: list[Exception]) -> None:
    metrics.ERASE_FAILURES.inc(len(failures))
    if failures:
        log.warning("%d could not be erased, and will be tried again. %s", len(failures), explain(failures[0]))
