"""Starting the two kinds of worker process. This imports little, so a command can use it before the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.pipeline.workers.environment import FOR_FILES, FOR_MODELS, child_environment
from app.pipeline.workers.process import WorkerProcess

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# glibc would hand each picture's memory back to the kernel, and fault it in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


@dataclass(frozen=True, eq=False)
class WorkerKind:
    """`steps` is the module that such a process imports at its start."""

    steps: str
    threads: int
    inherited_variables: Sequence[str]
    own_variables: Mapping[str, str]


PDF_PROCESS = WorkerKind("app.pipeline.pdf_steps", 1, FOR_FILES, _ONE_THREAD | _KEEP_MEMORY)
# Calls wait inside the encoder, which on a GPU merges those that are waiting into one batch.
MODEL_WORKER = WorkerKind("app.pipeline.model_steps", 64, FOR_MODELS, {"OPENBLAS_NUM_THREADS": "1"})


class Launcher:
    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._early: dict[WorkerKind, WorkerProcess] = {}

    async def start(self, kind: WorkerKind) -> WorkerProcess:
        if kind in self._early:
            return self._early.pop(kind)
        environment = child_environment(kind.inherited_variables, kind.own_variables)
        return await WorkerProcess.start(kind.steps, kind.threads, self._niceness, environment)

    async def start_early(self, kind: WorkerKind) -> None:
        """Start the process that the next `start` will give."""
        self._early[kind] = await self.start(kind)

    async def aclose(self) -> None:
        """Stop those that nobody asked for."""
        while self._early:
            await self._early.popitem()[1].stop()
