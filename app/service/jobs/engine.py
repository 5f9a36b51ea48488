"""Queues and recovery are DBOS's. This joins them to the service's event loop and its database."""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from app.errors import explain, where
from app.service.jobs.heartbeat import Heartbeat
from app.service.jobs.kind import JobKind
from app.service.periodic import repeating
from app.settings import Settings
from app.store.database import POSTGRES_CONNECTION, Database
from app.store.scratch import Scratch

log = logging.getLogger("unbundle")

_APPLICATION = "unbundle"
# DBOS runs a job only on the version that queued it. A job is a kind and an id, which every release can run, so this
# stays the same across releases.
_JOB_FORMAT = "1"
_WORKFLOW = "job"
# Files are opened in child processes, so a job that is interrupted is almost never the cause.
_INTERRUPTIONS = 20
_POLL_SECONDS = 1
# DBOS records a job's start and end within milliseconds, unless the database refuses.
_STRANDED_SECONDS = 5
# A priority is a 32-bit number, so it counts seconds from 2026.
_PRIORITY_EPOCH = 1_767_225_600


class Jobs:
    def __init__(self, settings: Settings, database: Database, scratch: Scratch) -> None:
        self._settings, self._database = settings, database
        self._executor = scratch.path.name
        self._heartbeat = Heartbeat(database, scratch, settings.takeover_seconds)
        self._kinds: dict[str, JobKind] = {}
        self._tasks: dict[asyncio.Task[Any], str] = {}
        self._idle_since: dict[str, float] = {}

    def enqueue(
        self, connection: sa.Connection, kind: JobKind, subject: str, attempt: int = 0, patience: float = 0
    ) -> None:
        """Queue a job in the caller's transaction, so that it exists if and only if the caller's row does.

        Jobs of its kind that arrive within `patience` seconds may go first.
        """
        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "queue_name": kind.name,
            "workflow_id": _id_of(kind, subject, attempt),
            "priority": max(1, round(time.time() + patience) - _PRIORITY_EPOCH),
            "app_version": _JOB_FORMAT,
        }
        if attempt:
            options["delay_seconds"] = kind.delays[attempt - 1]
        self._client.enqueue_in_transaction(connection, options, kind.name, subject, attempt)

    def wake(self, kind: JobKind) -> None:
        """Look at a queue now rather than at the next poll. A process that does not run it has nothing to do."""
        with suppress(dbos_error.DBOSException):
            DBOS.wake_queue(kind.name)

    @asynccontextmanager
    async def running(self, service: Any, kinds: Sequence[JobKind]) -> AsyncIterator[None]:
        self._kinds = {kind.name: kind for kind in kinds}
        await self._heartbeat.start()
        await asyncio.to_thread(self._launch, service, asyncio.get_running_loop())
        try:
            async with repeating(self._heartbeat.beat, self._settings.takeover_seconds / 5):
                try:
                    async with repeating(lambda: self._tidy(service), 1):
                        yield
                finally:
                    await self._drain()
        finally:
            await self._heartbeat.stop()

    @cached_property
    def _client(self) -> DBOSClient:
        return DBOSClient(
            system_database_engine=self._database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_APPLICATION,
            lazy=True,
        )

    def _launch(self, service: Any, loop: asyncio.AbstractEventLoop) -> None:
        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=_INTERRUPTIONS)
        def job(kind: str, subject: str, attempt: int) -> None:
            work = self._run(service, self._kinds[kind], subject, attempt)
            # In an empty context, or DBOS would take what the job enqueues for a part of this workflow.
            contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, loop).result()

        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._database.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 5,
                "sys_db_idle_transaction_timeout_sec": self._database.idle_seconds,
                "db_engine_kwargs": {} if self._database.is_sqlite else {"connect_args": dict(POSTGRES_CONNECTION)},
                "application_version": _JOB_FORMAT,
                "executor_id": self._executor,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "log_level": "CRITICAL",
            }
        )
        runs_jobs = self._settings.run_jobs
        DBOS.listen_queues(list(self._kinds) if runs_jobs else [])
        DBOS.launch()
        for kind in self._kinds.values():
            DBOS.register_queue(
                kind.name,
                worker_concurrency=kind.per_worker(self._settings),
                global_concurrency=kind.in_all,
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="always_update" if runs_jobs else "never_update",
            )

    async def _run(self, service: Any, kind: JobKind, subject: str, attempt: int) -> None:
        task: Any = asyncio.current_task()
        self._tasks[task] = _id_of(kind, subject, attempt)
        try:
            await kind.run(service, subject, attempt)
        except Exception as error:
            known = explain(error)
            log.warning("job=%s id=%s attempt=%d code=%s %s", kind.name, subject, attempt + 1, known.code, where(error))
            # Raise only the code: DBOS stores the error, and its message may quote a document.
            raise RuntimeError(known.code) from None
        finally:
            del self._tasks[task]
            # Wake the queue a little later: DBOS frees the job's place only after recording its end.
            for delay in (0.01, 0.05):
                asyncio.get_running_loop().call_later(delay, self.wake, kind)

    async def _tidy(self, service: Any) -> None:
        """Take over from dead processes, retry or give up what failed, and forget what has ended."""
        states = ["PENDING", "SUCCESS", "ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        found = await asyncio.to_thread(DBOS.list_workflows, status=states, load_input=False, load_output=False)
        busy = {job.executor_id for job in found if job.status == "PENDING" and job.executor_id}
        if dead := await self._heartbeat.dead_among(busy - {self._executor}):
            taken = await asyncio.to_thread(DBOS.recover_workflows, dead)
            log.info("Queued %d jobs of a stopped process again", len(taken))
        await self._resume_stranded(
            {job.workflow_id for job in found if job.status == "PENDING" and job.executor_id == self._executor}
        )
        # A kind that only a newer release knows is left to that release.
        ended = [job for job in found if job.status != "PENDING" and job.workflow_id.split(":")[0] in self._kinds]
        for job in ended:
            name, subject, attempt = job.workflow_id.split(":")
            if job.status == "ERROR" and int(attempt) < len(self._kinds[name].delays):
                await self._database.run(self.enqueue, self._kinds[name], subject, int(attempt) + 1)
            elif job.status != "SUCCESS":
                await self._kinds[name].give_up(service, subject)
        if ended:
            await asyncio.to_thread(DBOS.delete_workflows, [job.workflow_id for job in ended])

    async def _resume_stranded(self, pending: set[str]) -> None:
        """Queue again the jobs that are recorded as running here, and are not: a full disk lost their ends."""
        now = time.monotonic()
        self._idle_since = {job: self._idle_since.get(job, now) for job in pending.difference(self._tasks.values())}
        if stranded := [job for job, since in self._idle_since.items() if now - since > _STRANDED_SECONDS]:
            await asyncio.to_thread(DBOS.resume_workflows, stranded)
            self._idle_since.clear()
            log.info("Queued %d jobs again whose end could not be recorded", len(stranded))

    async def _drain(self) -> None:
        """Take no more jobs, and wait for those in hand. Any that outlast the wait are left for the next process."""
        await asyncio.to_thread(
            DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=self._settings.shutdown_seconds
        )
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def _id_of(kind: JobKind, subject: str, attempt: int) -> str:
    return f"{kind.name}:{subject}:{attempt}"
