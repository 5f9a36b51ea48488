"""`unbundle train` in a process of its own, as the service sees it."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from app.errors import DISK_FULL, ServiceError
from app.pipeline.workers.environment import FOR_COMPUTING, child_environment
from app.schemas.learning import Verdict
from app.settings import Settings

_REFUSAL = "unbundle: "
# What the trainer needs to read and encode as the service does. It parses PDFs, so it gets no other setting.
_SETTINGS = {
    *("device", "encoder_dir", "ocr_model", "separator_barcodes", "workers"),
    *("max_pages", "max_image_pixels", "max_stream_mb", "max_decompressed_mb", "max_output_mb"),
}


@dataclass(frozen=True)
class RunFolder:
    """One run's files. All that is read from the examples lies under `folder`, and goes with it."""

    folder: Path

    @property
    def examples(self) -> Path:
        return self.folder / "examples"

    @property
    def candidate(self) -> Path:
        return self.folder / "candidate.safetensors"

    @property
    def report(self) -> Path:
        return self.folder / "report.json"

    @property
    def complaints(self) -> Path:
        return self.folder / "stderr"

    def verdict(self) -> Verdict:
        return Verdict.model_validate_json(self.report.read_bytes()) if self.report.exists() else Verdict()

    def failure(self, status: int) -> ServiceError:
        """Only the command's own refusal is passed on: a traceback may quote a document."""
        lines = self.complaints.read_text(errors="replace").splitlines()
        refusals = [line.removeprefix(_REFUSAL) for line in lines if line.startswith(_REFUSAL)]
        if status != 1 or not refusals:
            return ServiceError(
                "training_crashed",
                f"Training stopped with status {status}. Run `unbundle train` on the exported examples to see why.",
            )
        if refusals[-1] == DISK_FULL:
            return ServiceError("disk_full", DISK_FULL)
        return ServiceError("training_refused", refusals[-1].replace(f"{self.examples}{os.sep}", "Example "))


@asynccontextmanager
async def training(bench: RunFolder, against: Path, settings: Settings) -> AsyncIterator[asyncio.subprocess.Process]:
    """Start the command. On leaving, neither it nor any child of its own is running."""
    options = {
        "--from": settings.checkpoint,
        "--against": against,
        "--output": bench.candidate,
        "--report": bench.report,
        "--cache": bench.folder / "cache",
    }
    variables = {"TMPDIR": str(bench.folder), "OPENBLAS_NUM_THREADS": "1", **variables_of(settings)}
    with bench.complaints.open("wb") as complaints:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "app.cli.low_priority", "train", str(bench.examples)),
            *(f"{name}={path}" for name, path in options.items()),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=complaints,
            env=child_environment(FOR_COMPUTING, variables),
        )
    try:
        yield process
    finally:
        # Kill the process itself too, in case it has not yet started its process group.
        with suppress(ProcessLookupError):
            process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()


def variables_of(settings: Settings) -> dict[str, str]:
    values = settings.model_dump(include=_SETTINGS, exclude_none=True)
    return {
        f"UNBUNDLE_{name.upper()}": ",".join(value) if isinstance(value, tuple) else str(value)
        for name, value in values.items()
    }
