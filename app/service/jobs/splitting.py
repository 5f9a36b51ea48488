"""Splitting as a job."""

import asyncio
import logging
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from app import metrics
from app.errors import ServiceError, explain, where, worth_retrying
from app.pipeline.cost import SCAN_PAGE_SECONDS, TEXT_PAGE_SECONDS, estimate_seconds
from app.pipeline.packing import Delivery, Packed
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.schemas.bundles import Status
from app.service.archives import removed_on_failure, store_archive
from app.service.bundles import refuse_protected
from app.service.context import Service
from app.service.idempotency import Repeat
from app.service.jobs.kind import JobKind
from app.service.jobs.webhooks import WEBHOOK, announce
from app.service.retention import retention
from app.store import bundles as rows
from app.store.bundles import UNFINISHED, Record, folder_of
from app.store.files import digest_of
from pdfio.bundle import Bundle
from pdfio.errors import CodedError, PdfError

log = logging.getLogger("unbundle")

# Bundles queue by their length and their cost in CPU seconds, so that a small one never waits for a large one to end.
_SMALL_SECONDS, _LARGE_PAGES = 1.5, 100
# Within a queue, a job lets cheaper ones go first for this many times its own cost.
_PATIENCE = 20
_PROGRESS_SECONDS = 0.5
# A full disk or a store that is down is no fault of the file, and gets about eight hours to mend.
_DELAYS = (1, 2, 10, 30, 60, 300, 900, *[3600] * 8)


async def submit(
    service: Service, upload: Path, filename: str, order: SplitRequest, key: str | None, webhook_url: str | None
) -> Record:
    """Queue an upload, which lies in a folder of its own. Once this returns, the job survives any crash."""
    digest = await asyncio.to_thread(digest_of, upload) if key else None
    repeat = Repeat(key, upload, digest, order, webhook_url)
    if first := await repeat.first_job(service):
        return first
    try:
        bundle = await service.pipeline.admit(upload, upload.parent, order)
    except PdfError as error:
        refuse_protected(error.code in ("password_required", "wrong_password"), "it cannot be a job")
        raise
    refuse_protected(bundle.needs_password, "it cannot be a job")
    summary = new_summary(filename, bundle, order.metadata)
    record = Record(summary, order, bundle.warnings, webhook_url, upload_digest=digest, members=bundle.members)
    cost = await _cost(service, bundle)
    kind = SPLIT_LARGE if bundle.pages > _LARGE_PAGES else SPLIT_MEDIUM if cost > _SMALL_SECONDS else SPLIT_SMALL

    def insert(connection: sa.Connection) -> None:
        if rows.count_queued(connection) >= service.settings.max_backlog:
            raise ServiceError("backlog_full", f"{service.settings.max_backlog} jobs are waiting. Try again later.")
        rows.insert(connection, record, {"idempotency_key": key})
        service.jobs.enqueue(connection, kind, record.summary.id, patience=_PATIENCE * cost)

    try:
        async with removed_on_failure(service, folder_of(record.summary.id)):
            await service.files.move_in({record.source: bundle.path}, durable=True)
            await service.database.run(insert, durable=True)
    except sa.exc.IntegrityError:
        if first := await repeat.first_job(service):
            return first
        raise
    service.jobs.wake(kind)
    return record


async def _cost(service: Service, bundle: Bundle) -> float:
    """A few pages are not worth opening the file for: they are small work even as scans."""
    if bundle.pages * SCAN_PAGE_SECONDS <= _SMALL_SECONDS:
        return bundle.pages * TEXT_PAGE_SECONDS
    return await service.pipeline.pool.run(estimate_seconds, bundle.path)


async def _run(service: Service, bundle_id: str, attempt: int) -> None:
    record = await service.database.run(_claim, bundle_id)
    if record is None:
        return
    try:
        await _split(service, record)
    except Exception as error:
        known = explain(error)
        if not worth_retrying(known, attempt + 1) or attempt == len(_DELAYS):
            await _fail(service, record, known)
            if place := where(error):
                log.warning("job=split id=%s code=%s %s", bundle_id, known.code, place)
        elif await service.database.run(rows.update_unfinished, bundle_id, {"status": Status.QUEUED, "pages_done": 0}):
            raise
    finally:
        await service.files.drop_copies(folder_of(bundle_id))


def _claim(connection: sa.Connection, bundle_id: str) -> Record | None:
    claimed = rows.update_unfinished(connection, bundle_id, {"status": Status.RUNNING, "pages_done": 0})
    return rows.get(connection, bundle_id) if claimed else None


async def _split(service: Service, record: Record) -> None:
    limits = service.settings.limits
    service.scratch.check_room()
    async with service.scratch.workdir() as workdir, service.files.local(record.source) as source:
        bundle = record.bundle_at(source)
        delivery = Delivery(bundle, record.order, record.summary, workdir, limits, retention=retention(service))
        if packed := await _split_with_progress(service, delivery):
            await store_archive(service, delivery, packed, partial(_end, service, record), durable=True)


async def _split_with_progress(service: Service, delivery: Delivery) -> Packed | None:
    """None if the job is deleted meanwhile, or another process ends it."""
    pages_read: list[int] = []
    work = asyncio.create_task(service.background.split(delivery, await service.checkpoint(), pages_read.append))
    try:
        while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
            progress = {"status": Status.RUNNING, "pages_done": sum(pages_read)}
            if not await service.database.run(rows.update_unfinished, delivery.summary.id, progress):
                return None
        return work.result()
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


async def _fail(service: Service, record: Record, error: CodedError) -> None:
    expires_at = retention(service).end()
    failure = {"error_code": error.code, "error_detail": error.detail, "expires_at": expires_at.timestamp()}
    if await _end(service, record, {"status": Status.FAILED, **failure}):
        metrics.FAILURES.labels(error.code).inc()


async def _end(service: Service, record: Record, values: dict[str, Any]) -> bool:
    def end(connection: sa.Connection) -> bool:
        ended = rows.update_unfinished(connection, record.summary.id, values)
        if ended:
            announce(service, connection, record, values["status"])
        return ended

    if ended := await service.database.run(end):
        log.info("job=split id=%s status=%s %s", record.summary.id, values["status"], values.get("error_code", ""))
        if record.webhook_url:
            service.jobs.wake(WEBHOOK)
    return ended


async def _give_up(service: Service, bundle_id: str) -> None:
    record = await service.database.run(rows.get, bundle_id)
    if record and record.summary.status in UNFINISHED:
        detail = "The service stopped, or lost its database, each time it worked on this file. Send it again."
        await _fail(service, record, ServiceError("job_interrupted", detail))


SPLIT_SMALL = JobKind("split", _run, _give_up, _DELAYS, per_worker=lambda settings: 2 * settings.workers + 2)
SPLIT_MEDIUM = JobKind("split-medium", _run, _give_up, _DELAYS, per_worker=lambda settings: settings.workers + 1)
SPLIT_LARGE = JobKind("split-large", _run, _give_up, _DELAYS, per_worker=lambda _settings: 2)
