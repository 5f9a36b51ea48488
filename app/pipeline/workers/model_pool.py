"""The model workers: `model_workers` processes for each device."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from app import metrics
from app.errors import ServiceError
from app.pipeline import model_steps
from app.pipeline.together import together
from app.pipeline.workers.launcher import MODEL_WORKER, Launcher
from app.pipeline.workers.process import ProcessDiedError, WorkerProcess
from app.settings import Settings

T = TypeVar("T")

_CALL_SECONDS = 900


class _Worker:
    def __init__(self, device: str, settings: Settings, launcher: Launcher) -> None:
        self.device, self.calls = device, 0
        self._settings, self._launcher = settings, launcher
        self._process: WorkerProcess | None = None
        self._starting = asyncio.Lock()

    async def process(self) -> WorkerProcess:
        async with self._starting:
            if self._process is None or not self._process.alive:
                process = await self._launcher.start(MODEL_WORKER)
                try:
                    self.device = await process.call(model_steps.load, self.device, self._settings.encoder_dir)
                except BaseException:
                    await process.stop()
                    raise
                self._process = process
            return self._process

    async def stop(self) -> None:
        if self._process:
            await self._process.stop()


class ModelWorkers:
    """A worker starts when it is first needed, and again if it has died."""

    def __init__(self, settings: Settings, launcher: Launcher | None = None) -> None:
        devices = settings.device * settings.model_workers
        self._workers = [_Worker(device, settings, launcher or Launcher()) for device in devices]
        metrics.QUEUE_DEPTH.labels("model").set_function(lambda: self.calls)

    @property
    def calls(self) -> int:
        """How many are running or waiting."""
        return sum(worker.calls for worker in self._workers)

    async def start(self) -> list[str]:
        """Wait until every worker has computed on its device, and name the devices."""
        try:
            await together([worker.process() for worker in self._workers])
        except ProcessDiedError:
            raise _unavailable() from None
        return list(dict.fromkeys(worker.device for worker in self._workers))

    async def close(self) -> None:
        for worker in self._workers:
            await worker.stop()

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a module-level function of `model_steps` in the least busy worker.

        Calls run side by side on threads. One that dies with its worker is tried once more.
        """
        for _ in range(2):
            worker = min(self._workers, key=lambda worker: worker.calls)
            worker.calls += 1
            try:
                process = await worker.process()
                with metrics.STAGE_SECONDS.labels(function.__name__).time():
                    async with asyncio.timeout(_CALL_SECONDS):
                        return await process.call(function, *arguments)
            except (ProcessDiedError, TimeoutError) as error:
                metrics.RESTARTS.labels("model_worker").inc()
                if isinstance(error, TimeoutError):
                    await worker.stop()
            except ServiceError as error:
                # After most CUDA errors a process can never use its device again.
                if error.code == "internal_error" and worker.device != "cpu":
                    await worker.stop()
                raise
            finally:
                worker.calls -= 1
        raise _unavailable()


def _unavailable() -> ServiceError:
    return ServiceError("model_unavailable", "The model worker keeps stopping. Run `unbundle doctor` to see why.")
