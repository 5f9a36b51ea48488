"""Many files to one folder, with the model loaded once."""

import asyncio
import shutil
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from app.cli.active_model import open_active_model
from app.cli.printing import Report
from app.errors import Cause, ServiceError, cause_of, explain, trace
from app.pipeline.packing import Packed
from app.pipeline.placing import names_locked, place
from app.pipeline.request import SplitRequest
from app.pipeline.run import Pipeline, open_pipeline
from app.pipeline.together import together
from app.pipeline.workers.launcher import Launcher
from app.schemas.bundles import BundleResult
from app.settings import Settings

_WORKSPACE = ".unbundle-split-"
# A smaller file may still fit on a full disk, and another may lie on a sound one.
_NOT_EVERY_FILE = ("disk_full", "io_error")


@dataclass(frozen=True)
class _Batch:
    pipeline: Pipeline
    order: SplitRequest
    checkpoint: Callable[[], Awaitable[Path]] | None
    workspace: Path
    report: Report

    async def run(self) -> None:
        waiting = iter(enumerate(self.report.files))
        checkpoint = await self.checkpoint() if self.checkpoint else None
        await together([self._split_each(waiting, checkpoint) for _ in range(2 * self.pipeline.settings.workers)])

    async def _split_each(self, waiting: Iterator[tuple[int, Path]], checkpoint: Path | None) -> None:
        for index, path in waiting:
            workdir = self.workspace / str(index)
            try:
                workdir.mkdir()
                packed = await self.pipeline.split_file(path, workdir, self.order, self.report.on_pages, checkpoint)
                # No `await` from here to the report, so that an interruption leaves no part unreported.
                outcome = _publish(packed, self.workspace.parent)
            except Exception as error:
                if cause_of(known := explain(error)) is Cause.SURROUNDINGS and known.code not in _NOT_EVERY_FILE:
                    raise
                if known.code == "internal_error":
                    print(trace(error), file=sys.stderr)
                self.report.add(index, known)
            else:
                self.report.add(index, outcome)
            await asyncio.to_thread(shutil.rmtree, workdir, ignore_errors=True)


async def split_files(
    settings: Settings,
    files: Sequence[Path],
    output: Path,
    order: SplitRequest,
    as_json: bool,
    retrained: bool,
    launcher: Launcher | None = None,
) -> int:
    """Give the exit status. A file that fails stops no other. With `retrained`, the active version scores them."""
    output.mkdir(parents=True, exist_ok=True)
    report, signals, uses_model = Report(files, as_json), _cancel_on_signals(), order.options.uses_model
    try:
        with _workspace(output) as workspace, open_active_model(settings, workspace) as active, report.progress:
            async with open_pipeline(settings, launcher) as pipeline:
                checkpoint = active.checkpoint if retrained and uses_model else None
                batch = _Batch(pipeline, order, checkpoint, workspace, report).run()
                await together([pipeline.models.start(), batch] if uses_model else [batch])
    except asyncio.CancelledError:
        if not signals:
            raise
        return 128 + signals[0]
    finally:
        report.close()
    return 1 if report.failures else 0


def _cancel_on_signals() -> list[int]:
    """Let `kill` and a closed terminal end the command as Ctrl-C does. The list gains each signal that comes."""
    received: list[int] = []
    task = asyncio.current_task()

    def cancel(number: int) -> None:
        if task and not received:
            task.cancel()
        received.append(number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, cancel, number)
    return received


@contextmanager
def _workspace(output: Path) -> Iterator[Path]:
    """A hidden folder inside `output`, so that a part appears there by a rename. Those of killed commands go."""
    with names_locked(output):
        for folder in output.glob(f"{_WORKSPACE}*"):
            with suppress(OSError), FileLock(folder / "lock", timeout=0):
                shutil.rmtree(folder)
        path = Path(tempfile.mkdtemp(prefix=_WORKSPACE, dir=output.absolute()))
        (lock := FileLock(path / "lock")).acquire()
    try:
        yield path
    finally:
        # First, since a share cannot remove a folder that holds an open file.
        lock.release()
        shutil.rmtree(path, ignore_errors=True)


def _publish(packed: Packed, output: Path) -> BundleResult:
    result = BundleResult.model_validate_json(packed.result)
    try:
        names = place(packed.files, output)
    except OSError as error:
        if explain(error).code == "disk_full":
            raise
        cause = f"{error.strerror}: {error.filename2 or error.filename!r}"
        raise ServiceError("not_written", f"Its parts cannot be written, so none was kept. {cause}.") from None
    documents = [
        entry.model_copy(update={"filename": name}) for entry, name in zip(result.documents, names, strict=False)
    ]
    return result.model_copy(update={"documents": documents, "attachments": names[len(documents) :]})
