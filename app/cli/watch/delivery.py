"""Moving a bundle from the inbox to the outbox exactly once, whenever the process is killed.

The folders are the only record. Parts are first staged in the outbox under names that no consumer takes. Then one
rename of the original, into a hidden folder, commits the bundle. From there each step is a rename too, so a restart
finds exactly what is left to do, even if the consumer has taken the parts that were already out.
"""

import hashlib
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex

from filelock import FileLock, Timeout

from app.errors import ServiceError
from app.pipeline.placing import free_names
from app.pipeline.upload_names import upload_name
from app.store.files import flush

DONE, REVIEW, FAILED = "done", "review", "failed"
_STAGED = ".part"
_NAME_BYTES = 230


@dataclass(frozen=True)
class Folders:
    inbox: Path
    outbox: Path
    _publishing: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        if self.inbox.is_relative_to(self.outbox) or self.outbox in (
            self.inbox / name for name in (DONE, REVIEW, FAILED)
        ):
            raise ServiceError("invalid_option", "OUTBOX must be a folder apart from INBOX and the originals in it.")
        self.outbox.mkdir(parents=True, exist_ok=True)
        self._committed.mkdir(exist_ok=True)
        try:
            with FileLock(self._committed / "lock", timeout=0):
                self.resume()
                yield
        except Timeout:
            raise ServiceError(
                "invalid_option", f"Another `unbundle watch` is already watching {self.inbox}."
            ) from None

    def resume(self) -> None:
        """Finish the bundles that were committed, and drop what was staged for those that were not."""
        for folder in self._committed.iterdir():
            if folder.is_dir():
                self.publish(folder.name)
        for staging in self.outbox.glob(self._staging("*").name):
            shutil.rmtree(staging)

    def stage(self, files: Sequence[tuple[str, Path]]) -> str:
        ticket = token_hex(8)
        (staging := self._staging(ticket)).mkdir()
        try:
            for name, path in files:
                flush(shutil.copyfile(path, staging / (name + _STAGED)))
            flush(staging, self.outbox)
        except BaseException:
            self.unstage(ticket)
            raise
        return ticket

    def unstage(self, ticket: str) -> None:
        shutil.rmtree(self._staging(ticket), ignore_errors=True)

    def deliver(self, ticket: str, original: Path) -> None:
        self.commit(ticket, original)
        # One bundle at a time, or two could choose the same free name.
        with self._publishing:
            self.publish(ticket)

    def commit(self, ticket: str, original: Path) -> None:
        (folder := self._committed / ticket).mkdir()
        original.rename(folder / original.name)
        flush(folder, self._committed, self.inbox)

    def publish(self, ticket: str) -> None:
        """Bring out the staged parts if their bundle was committed, and clear up either way."""
        folder = self._committed / ticket
        for original in list(folder.iterdir()):
            if not self._staging(ticket).is_dir():
                # The staged parts are gone, because the outbox changed or is not mounted. Split the bundle again.
                original.rename(self._place_for(original, "."))
                continue
            staged = sorted(self._staging(ticket).glob(f"*{_STAGED}"))
            for path, name in zip(staged, free_names([path.stem for path in staged], self.outbox), strict=True):
                path.rename(self.outbox / name)
            flush(self.outbox)
            original.rename(self._place_for(original, DONE))
        self.unstage(ticket)
        with suppress(OSError):
            folder.rmdir()

    def set_aside(self, original: Path, folder: str, reason: str) -> None:
        target = self._place_for(original, folder)
        # Write the reason before moving the file, so that a kill never leaves a file without one.
        target.with_name(f"{target.name}.txt").write_text(reason + "\n", encoding="utf-8")
        original.rename(target)

    @property
    def _committed(self) -> Path:
        return self.inbox / ".unbundle"

    def _staging(self, ticket: str) -> Path:
        # Several inboxes may share an outbox, and each clears up only after itself.
        return self.outbox / f".unbundle-{hashlib.sha256(os.fsencode(self.inbox)).hexdigest()[:8]}-{ticket}"

    def _place_for(self, original: Path, folder: str) -> Path:
        (self.inbox / folder).mkdir(exist_ok=True)
        name = original.name if len(os.fsencode(original.name)) <= _NAME_BYTES else upload_name(original.name)
        return self.inbox / folder / free_names([name], self.inbox / folder)[0]
