"""Noticing that a scanner has finished a file, and splitting it.

The inbox is polled: a network share sends no events for what another machine writes.
"""

import asyncio
import json
import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from app.cli.printing import describe
from app.cli.watch.delivery import FAILED, REVIEW, Folders
from app.daemon import start_logging, stop_signal
from app.errors import Cause, cause_of, explain, worth_retrying
from app.pipeline.request import SplitRequest
from app.pipeline.run import Pipeline, open_pipeline
from app.schemas.bundles import BundleResult
from app.settings import Settings
from app.store.scratch import Scratch, open_scratch
from model.head.reasons import REASONS

log = logging.getLogger("unbundle")

_SUFFIXES = (".pdf", ".tif", ".tiff")
# These may only mean that the scanner is waiting for more paper, so they get twelve times as long to settle.
_UNFINISHED = ("empty_file", "incomplete_file", "damaged_file")
_PATIENCE = 12
_RETRY_SECONDS = 30

Signature = tuple[int, int]


@dataclass
class _Arrival:
    signature: Signature
    due: float
    patient: bool = True
    crashes: int = 0


@dataclass(frozen=True)
class _Watcher:
    pipeline: Pipeline
    scratch: Scratch
    folders: Folders
    order: SplitRequest
    settle: float
    accept_unsure: bool
    turns: asyncio.Semaphore
    stop: asyncio.Event
    arrivals: dict[Path, _Arrival] = field(default_factory=dict)
    in_hand: dict[Path, asyncio.Task[None]] = field(default_factory=dict)
    interrupted: asyncio.Event = field(default_factory=asyncio.Event)

    async def poll(self) -> None:
        if self.interrupted.is_set() and not self.in_hand:
            await asyncio.to_thread(self.folders.resume)
            self.interrupted.clear()
        present, now = await asyncio.to_thread(_scan, self.folders.inbox), time.monotonic()
        for path in self.arrivals.keys() - present.keys():
            del self.arrivals[path]
        for path, signature in present.items():
            arrival = self.arrivals.get(path)
            if arrival is None or arrival.signature != signature:
                self.arrivals[path] = _Arrival(signature, now + self.settle)
            elif now >= arrival.due and path not in self.in_hand:
                self.in_hand[path] = asyncio.create_task(self._take(path, arrival))

    async def _take(self, path: Path, arrival: _Arrival) -> None:
        try:
            async with self.turns:
                if not self.stop.is_set():
                    await self._split_or_set_aside(path, arrival)
        except Exception as error:
            # The fault is a folder's, the disk's or the model's. The file stays where it is.
            cause = error.strerror if isinstance(error, OSError) else explain(error)
            log.warning("%r: %s; trying again in %d seconds", path.name, cause, _RETRY_SECONDS)
            arrival.due = time.monotonic() + _RETRY_SECONDS
            self.interrupted.set()
        finally:
            del self.in_hand[path]

    async def _split_or_set_aside(self, path: Path, arrival: _Arrival) -> None:
        try:
            await self._split(path, arrival)
        except Exception as error:
            known = explain(error)
            if isinstance(error, OSError) or cause_of(known) is Cause.SURROUNDINGS:
                raise
            if known.code in _UNFINISHED and arrival.patient:
                arrival.due, arrival.patient = time.monotonic() + _PATIENCE * self.settle, False
            elif worth_retrying(known, arrival.crashes + 1):
                arrival.crashes += 1
            else:
                await self._set_aside(path, arrival, FAILED, f"{known.code}: {known.detail}")

    async def _split(self, path: Path, arrival: _Arrival) -> None:
        async with self.scratch.workdir() as workdir:
            packed = await self.pipeline.split_file(path, workdir, self.order)
            if packed.needs_review and not self.accept_unsure:
                await self._set_aside(path, arrival, REVIEW, _doubts(BundleResult.model_validate_json(packed.result)))
                return
            ticket = await asyncio.to_thread(self.folders.stage, packed.files)
        if await asyncio.to_thread(self._deliver, ticket, path, arrival):
            log.info("%r: delivered %d files", path.name, len(packed.files))
            for warning in BundleResult.model_validate_json(packed.result).warnings:
                log.warning("%r: %s", path.name, warning)

    def _deliver(self, ticket: str, path: Path, arrival: _Arrival) -> bool:
        if not _unchanged(path, arrival):
            self.folders.unstage(ticket)
            return False
        self.folders.deliver(ticket, path)
        return True

    async def _set_aside(self, path: Path, arrival: _Arrival, folder: str, reason: str) -> None:
        if await asyncio.to_thread(_unchanged, path, arrival):
            await asyncio.to_thread(self.folders.set_aside, path, folder, reason)
            log.warning("%r: moved to %s, with the reason beside it", path.name, folder)


async def watch_folder(
    settings: Settings, folders: Folders, order: SplitRequest, settle: float, accept_unsure: bool
) -> None:
    start_logging()
    with folders.claimed(), open_scratch(settings) as scratch:
        async with open_pipeline(settings) as pipeline:
            await (pipeline.warm() if order.options.uses_model else pipeline.pool.warm())
            turns, stop = asyncio.Semaphore(2 * settings.workers), stop_signal()
            watcher = _Watcher(pipeline, scratch, folders, order, settle, accept_unsure, turns, stop)
            log.info("Watching %s", folders.inbox)
            while not stop.is_set():
                try:
                    await watcher.poll()
                except OSError as error:
                    log.warning("A folder cannot be read: %s", error)
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), min(1.0, max(0.1, settle / 2)))
            await asyncio.gather(*watcher.in_hand.values())


def _scan(inbox: Path) -> dict[Path, Signature]:
    """The bundles in the inbox, oldest first. Hidden files and `~` files are other programs' work in progress."""
    found = {}
    for path in inbox.iterdir():
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~")):
            with suppress(FileNotFoundError):
                if path.is_file():
                    found[path] = _signature(path.stat())
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _signature(status: os.stat_result) -> Signature:
    return status.st_mtime_ns, status.st_size


def _unchanged(path: Path, arrival: _Arrival) -> bool:
    # Opening makes a network share ask its server, where `stat` may answer from a cache.
    with suppress(FileNotFoundError), path.open("rb") as file:
        return _signature(os.fstat(file.fileno())) == arrival.signature
    return False


def _doubts(result: BundleResult) -> str:
    doubts = [
        f"  before page {entry.before + 1}: {'forced cut' if entry.forced else 'cut' if entry.cut else 'no cut'}, "
        f"probability {entry.probability:.2f}. {' '.join(REASONS.get(reason, reason) for reason in entry.reasons)}"
        for entry in result.boundaries
        if entry.forced or 0.05 < entry.probability < 0.95
    ]
    ranges = json.dumps(result.ranges, separators=(",", ":"))
    return "\n".join(
        [
            f"needs_review: {describe(result)}",
            *(["In doubt:", *doubts] if doubts else []),
            "Open the file on the service's /review page, or accept or edit these ranges (0-based, end not included):",
            f"  unbundle split FILE -o OUTBOX --ranges '{ranges}'",
        ]
    )
