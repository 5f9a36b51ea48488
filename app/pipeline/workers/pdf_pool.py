"""The processes that open PDFs. One that crashes, hangs or swells fails its own step, and is replaced."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from app import metrics
from app.errors import ServiceError
from app.pipeline import pdf_steps
from app.pipeline.workers.launcher import PDF_PROCESS, Launcher
from app.pipeline.workers.process import ProcessDiedError, WorkerProcess
from app.pipeline.workers.turns import Turns
from app.settings import MB, Settings

T = TypeVar("T")

_WATCH_SECONDS = 0.1
_LET_GO_SECONDS = 1
# A step with more patience than this is part of large work.
_SMALL_SECONDS, _START_SECONDS = 1, 0.4
# CPU time, which a slice does not reach.
_LONG_SECONDS = 0.8
_CRASHED = "The process that read this file crashed. The file may be damaged: save or print it to PDF again."


@dataclass
class CpuBudget:
    """The CPU time that one bundle has used in the pool: in all, and in its latest step."""

    seconds: float = 0.0
    last_step: float = 0.0


class PdfPool:
    """Steps take turns, `size` short ones and `size` long ones at a time. A process starts when it is needed."""

    def __init__(self, settings: Settings, name: str, launcher: Launcher | None = None) -> None:
        self.size = settings.workers
        self._settings, self._launcher = settings, launcher or Launcher()
        self._short, self._long = Turns(self.size), Turns(self.size)
        self._idle: list[WorkerProcess] = []
        self._holding: dict[WorkerProcess, str] = {}
        self._giving_way: set[WorkerProcess] = set()
        metrics.QUEUE_DEPTH.labels(name).set_function(
            lambda: sum(max(0, turns.wanted - self.size) for turns in (self._short, self._long))
        )

    @property
    def spare(self) -> int:
        """How many of `size` processes have nothing to do."""
        return max(0, self.size - self._short.wanted - self._long.wanted)

    def worth_using(self, seconds: float) -> int:
        """How many processes to share this much work among. A little does not repay starting one."""
        return self.spare if seconds > _START_SECONDS else min(self.spare, len(self._idle))

    async def warm(self) -> None:
        await asyncio.gather(*(self.run(pdf_steps.warm) for _ in range(self.size)))

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().stop()

    async def let_go(self, bundle_id: str | None = None) -> None:
        """Close the file of a bundle, or of any, in the processes that hold it open."""
        for process in [process for process, held in self._holding.items() if bundle_id in (None, held)]:
            self._holding.pop(process, None)
            # One that is busy closes it after its step.
            with suppress(ProcessDiedError, TimeoutError):
                await asyncio.wait_for(process.call(pdf_steps.close_previews), _LET_GO_SECONDS)

    async def run(
        self,
        function: Callable[..., T],
        *arguments: Any,
        budget: CpuBudget | None = None,
        patience: float = 0,
        holds: str | None = None,
        long: bool = False,
    ) -> T:
        """Call a module-level function. Its name is its stage in the metrics.

        Steps that arrive within `patience` seconds may go first, and small ones hurry this one if it is patient.
        `holds` is a bundle whose file the step leaves open.
        No short step waits for a `long` one. A step that only proves long becomes one, as soon as there is room.
        """
        budget = budget or CpuBudget()
        if not long and patience <= _SMALL_SECONDS and self._short.wanted >= self.size:
            while self._giving_way:
                self._giving_way.pop().hurry()
        arrived = time.monotonic()

        async def make_way() -> None:
            nonlocal long
            if not long and self._long.wanted < self.size:
                long = True
                await turn.aclose()
                await turn.enter_async_context(self._long.take(0))

        try:
            async with AsyncExitStack() as turn:
                await turn.enter_async_context((self._long if long else self._short).take(patience))
                process = await self._take()
                step = asyncio.create_task(process.call(function, *arguments))
                # One that has waited long for its turn gets all of it, or small work could starve it.
                if patience - (time.monotonic() - arrived) > _SMALL_SECONDS:
                    self._giving_way.add(process)
                try:
                    with metrics.STAGE_SECONDS.labels(function.__name__).time():
                        return await self._watch(process, step, budget, make_way)
                finally:
                    self._giving_way.discard(process)
                    if holds:
                        self._holding[process] = holds
                    await self._give_back(process, busy=not step.done())
        except ProcessDiedError:
            metrics.RESTARTS.labels("worker_crashed").inc()
            raise ServiceError("worker_crashed", _CRASHED) from None

    async def _take(self) -> WorkerProcess:
        while self._idle:
            if (process := self._idle.pop()).alive:
                return process
        process = await self._launcher.start(PDF_PROCESS)
        try:
            # Wait for its imports, so that their time does not count against the bundle's limits.
            await process.call(pdf_steps.warm)
        except BaseException:
            await process.stop()
            raise
        return process

    async def _give_back(self, process: WorkerProcess, busy: bool) -> None:
        # Replace a process that is still busy or has grown, so that the next file starts with its full limits.
        spent = busy or process.memory > self._settings.max_memory_mb * MB / 2
        if spent or len(self._idle) >= self.size:
            await process.stop()
        else:
            self._idle.append(process)

    async def _watch(
        self, process: WorkerProcess, step: "asyncio.Task[T]", budget: CpuBudget, on_long: Callable[[], Awaitable[None]]
    ) -> T:
        # Fetch the exception of an abandoned step, or asyncio would log it.
        step.add_done_callback(lambda task: task.cancelled() or task.exception())
        first = latest = process.cpu_seconds
        last_active = time.monotonic()
        try:
            while True:
                await asyncio.wait([step], timeout=_WATCH_SECONDS)
                if (used := process.cpu_seconds) > latest:
                    budget.seconds += used - latest
                    latest, last_active = used, time.monotonic()
                if step.done():
                    budget.last_step = latest - first
                    self._check_time(0, budget)
                    return step.result()
                # Count CPU time, so that a busy machine fails no file. A process that uses none is timed by the clock.
                self._check_time(max(latest - first, time.monotonic() - last_active), budget)
                if process.memory > (limit := self._settings.max_memory_mb) * MB:
                    raise _over_limit("memory_limit", f"needs more than {limit} MB of memory", "MAX_MEMORY_MB")
                if latest - first > _LONG_SECONDS:
                    await on_long()
        except asyncio.CancelledError:
            # Give the step a second to end: that is usually quicker than starting a new process.
            await asyncio.wait([step], timeout=1)
            raise

    def _check_time(self, step_seconds: float, budget: CpuBudget) -> None:
        if step_seconds > (limit := self._settings.max_step_seconds):
            raise _over_limit("time_limit", f"made no progress for {limit:g} seconds", "MAX_STEP_SECONDS")
        if budget.seconds > (limit := self._settings.max_bundle_seconds):
            raise _over_limit("time_limit", f"needs more than {limit:g} seconds of work", "MAX_BUNDLE_SECONDS")


def _over_limit(code: str, fault: str, setting: str) -> ServiceError:
    metrics.RESTARTS.labels(code).inc()
    return ServiceError(code, f"This file {fault}. Send it in smaller pieces, or raise UNBUNDLE_{setting}.")
