"""Retraining as a job."""

import asyncio
import hashlib
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from app import metrics
from app.errors import ServiceError, explain, where, worth_retrying
from app.schemas.bundles import Status
from app.schemas.learning import Retraining, Verdict
from app.service.context import Service
from app.service.examples import keep_learned, write_labelled_folder
from app.service.jobs.kind import JobKind
from app.service.jobs.trainer_process import RunFolder, training
from app.store import examples, models
from app.store import retrainings as rows
from app.store.checkpoints import version_of
from pdfio.errors import CodedError
from training.errors import DataError

log = logging.getLogger("unbundle")

_PROGRESS_SECONDS = 0.5
_DELAYS = (5, 60)
_OVERTAKEN = "The candidate passed, but another version was activated while it trained. Activate it if you want it."


async def submit(service: Service) -> Retraining:
    """A job reads the examples when it starts, so one that is still waiting serves every caller."""
    await _check_enough(service)

    def insert(connection: sa.Connection) -> Retraining:
        if waiting := rows.newest(connection, 1, status=Status.QUEUED):
            return waiting[0]
        job = rows.insert(connection)
        service.jobs.enqueue(connection, RETRAIN, job.id)
        return job

    job = await service.database.run(insert, durable=True)
    service.jobs.wake(RETRAIN)
    return job


async def follow_base(service: Service) -> None:
    """After the base has changed, retrain once, so that what the office taught rests on the new one."""
    if not (base := await service.checkpoints.outdated_by()):
        return
    # The id comes from the base, so that no later start and no other replica can queue a second job.
    job_id = hashlib.sha256(base.encode()).hexdigest()[:32]
    if await service.database.run(rows.get, job_id):
        return

    def insert(connection: sa.Connection) -> None:
        service.jobs.enqueue(connection, RETRAIN, rows.insert(connection, job_id).id)

    try:
        await _check_enough(service)
    except DataError as error:
        log.warning("The active model rests on an older base than %s, and cannot be retrained yet. %s", base, error)
        return
    with suppress(sa.exc.IntegrityError):
        await service.database.run(insert, durable=True)
        log.info("job=retrain id=%s was queued: the active model rests on an older base than %s", job_id, base)


async def _check_enough(service: Service) -> None:
    from training.fit.minimum_examples import FEWEST_DESCRIBED, check_enough

    newest = await service.database.run(examples.newest)
    if sum(bool(values) for example in newest for values in example.fields or ()) < FEWEST_DESCRIBED:
        check_enough([example.ranges for example in newest])


async def cancel(service: Service, job_id: str) -> None:
    await _fail(service, job_id, ServiceError("cancelled", "The job was cancelled. The model is as it was."))


async def _run(service: Service, job_id: str, attempt: int) -> None:
    if not await _report(service, job_id, 0):
        return
    try:
        async with service.scratch.workdir() as workdir:
            await _retrain(service, job_id, RunFolder(workdir))
    except Exception as error:
        known = explain(error)
        if not worth_retrying(known, attempt + 1) or attempt == len(_DELAYS):
            await _fail(service, job_id, known)
            if place := where(error):
                log.warning("job=retrain id=%s code=%s %s", job_id, known.code, place)
        elif await service.database.run(rows.update_unfinished, job_id, {"status": Status.QUEUED, "progress": 0}):
            raise


async def _retrain(service: Service, job_id: str, bench: RunFolder) -> None:
    active = await service.database.run(models.active)
    against = await service.checkpoints.serving_when(active)
    facts = {
        "example_count": await write_labelled_folder(service, bench.examples),
        "against": await version_of(against),
    }
    if not (verdict := await _train(service, job_id, bench, against)):
        return
    if verdict.promoted:
        if service.settings.keep_examples or service.settings.holds_examples:
            await keep_learned(service, bench.examples)
        await service.files.move_in({models.file_of(await version_of(bench.candidate)): bench.candidate}, durable=True)

    def end(connection: sa.Connection) -> dict[str, Any] | None:
        # This locks the row, so that a cancellation comes wholly before the promotion or wholly after it.
        if not rows.update_unfinished(connection, job_id, {"progress": 1}):
            return None
        outcome = facts | verdict.model_dump()
        if verdict.promoted:
            models.add(connection, str(verdict.version), job_id)
            if not models.succeed(connection, str(verdict.version), active):
                outcome |= {"promoted": False, "reason": _OVERTAKEN}
        rows.update_unfinished(connection, job_id, {"status": Status.DONE, "outcome": outcome})
        return outcome

    if outcome := await service.database.run(end, durable=True):
        log.info("job=retrain id=%s status=done model=%s promoted=%s", job_id, verdict.version, outcome["promoted"])


async def _train(service: Service, job_id: str, bench: RunFolder, against: Path) -> Verdict | None:
    """None if the job is cancelled meanwhile, or another process ends it."""
    deadline = time.monotonic() + (limit := service.settings.max_retrain_seconds)
    async with training(bench, against, service.settings) as process:
        ending = asyncio.create_task(process.wait())
        while not (await asyncio.wait([ending], timeout=_PROGRESS_SECONDS))[0]:
            if not await _report(service, job_id, bench.verdict().progress):
                return None
            if time.monotonic() > deadline:
                raise ServiceError(
                    "time_limit",
                    f"Training took over {limit:g} seconds. Use fewer examples, or raise UNBUNDLE_MAX_RETRAIN_SECONDS.",
                )
    if status := ending.result():
        raise bench.failure(status)
    return bench.verdict()


async def _report(service: Service, job_id: str, progress: float) -> bool:
    return await service.database.run(rows.update_unfinished, job_id, {"status": Status.RUNNING, "progress": progress})


async def _fail(service: Service, job_id: str, error: CodedError) -> None:
    failure = {"status": Status.FAILED, "outcome": {"error": {"code": error.code, "detail": error.detail}}}
    if await service.database.run(rows.update_unfinished, job_id, failure, durable=True):
        metrics.FAILURES.labels(error.code).inc()
        log.info("job=retrain id=%s status=failed %s", job_id, error.code)


async def _give_up(service: Service, job_id: str) -> None:
    detail = "The service stopped, or lost its database, each time it trained. Ask again."
    await _fail(service, job_id, ServiceError("job_interrupted", detail))


RETRAIN = JobKind("retrain", _run, _give_up, _DELAYS, in_all=1)
