"""Results for people at a terminal."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from app.errors import ServiceError
from app.pipeline.describing import describe
from app.schemas.bundles import BundleResult
from pdfio.errors import CodedError


@dataclass
class Report:
    """Prints each file's outcome in the order given, whichever ends first, under a progress bar."""

    files: Sequence[Path]
    as_json: bool
    failures: int = 0
    pages: int = 0
    printed: int = 0
    early: dict[int, BundleResult | CodedError] = field(default_factory=dict)

    def __post_init__(self) -> None:
        console = Console(stderr=True)
        self.progress = Progress(
            *(
                BarColumn(),
                MofNCompleteColumn(),
                TextColumn("files, {task.fields[pages]} pages"),
                TimeRemainingColumn(),
            ),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._bar = self.progress.add_task("", total=len(self.files), pages=0)

    def on_pages(self, count: int) -> None:
        self.pages += count
        self.progress.update(self._bar, pages=self.pages)

    def add(self, index: int, outcome: BundleResult | CodedError) -> None:
        self.progress.advance(self._bar)
        self.early[index] = outcome
        while self.printed in self.early:
            self._print(self.early.pop(self.printed))
            self.printed += 1

    def close(self) -> None:
        """Account for every file that is left, if the work stopped early after any had ended."""
        if self.printed or self.early:
            while self.printed < len(self.files):
                self.add(self.printed, ServiceError("stopped", "Not split, because the command stopped."))

    def _print(self, outcome: BundleResult | CodedError) -> None:
        path = "".join(char if char.isprintable() else "?" for char in str(self.files[self.printed]))
        if isinstance(outcome, CodedError):
            self.failures += 1
            print(f"unbundle: {path}: {outcome}", file=sys.stderr)
        elif self.as_json:
            print(outcome.model_dump_json(), flush=True)
        else:
            count = f"[{self.printed + 1}/{len(self.files)}] " if len(self.files) > 1 else ""
            print(f"{count}{path}: {describe(outcome)}", flush=True)
