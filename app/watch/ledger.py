"""What the watcher remembers of each file that it has taken, so that it notices when one changes afterwards."""

import hashlib
import json
import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from app.store import files
from pdfio.atomic import whole_file

log = logging.getLogger("unbundle")

DONE, REVIEW, FAILED = "done", "review", "failed"
REMEMBERED_SECONDS = 24 * 3600
# A file is looked at less often as it ages: after a twentieth of the time since it was taken.
_AGE_PER_PAUSE = 20
_FORMAT = 1
_SUFFIX = ".taken"

Signature = tuple[int, int, int]


@dataclass(frozen=True)
class Taken:
    """One state of a file, and what became of it. `name` is the one that it arrived with."""

    ticket: str
    name: str
    digest: str | None = None
    signature: Signature | None = None
    at: float = field(default_factory=time.time)
    folder: str = DONE
    reason: str = ""
    accept: tuple[str, ...] = ()
    """The options of `unbundle split` that deliver it as proposed."""
    queued: bool = False
    """It waits in the service's review queue, where its id is `ticket`."""
    parts: dict[str, str] = field(default_factory=dict)
    """The name in the outbox, for each name that was asked for."""
    earlier: tuple[str, ...] = ()
    """The names delivered from earlier states of the file."""
    namesakes: tuple[str, ...] = ()
    """The names delivered from another file that had this name a moment ago."""
    replaces: str | None = None
    """The ticket of the state before this."""

    @property
    def delivered(self) -> tuple[str, ...]:
        return (*self.earlier, *self.parts.values())

    def write(self, path: Path, **more: str) -> None:
        with whole_file(path) as file:
            file.write(json.dumps({"format": _FORMAT, **vars(self), **more}).encode())
            file.flush()
            os.fsync(file.fileno())

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        given = ((name, stored[name]) for name in cls.__dataclass_fields__ if name in stored)
        values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in given}
        return cls(**values)


class Ledger:
    """By each file's path. It is kept in `folder`, and in memory."""

    def __init__(self, inbox: Path, folder: Path) -> None:
        self._inbox, self._folder = inbox, folder
        self._taken: dict[Path, Taken] = {}
        self._due: dict[Path, float] = {}

    def load(self) -> None:
        found = {}
        for entry in self._folder.glob(f"*{_SUFFIX}"):
            try:
                found[self._inbox / json.loads(entry.read_bytes())["place"]] = Taken.read(entry)
            except (ValueError, KeyError):
                log.warning("%s cannot be read, and is passed over", entry)
        self._taken = found

    def get(self, path: Path) -> Taken | None:
        return self._taken.get(path)

    def entries(self) -> dict[Path, Taken]:
        return self._taken.copy()

    def put(self, path: Path, taken: Taken) -> None:
        taken.write(self._entry(path), place=str(path.relative_to(self._inbox)))
        self._taken[path] = taken
        self._due.pop(path, None)

    def drop(self, path: Path) -> None:
        self._entry(path).unlink(missing_ok=True)
        self._taken.pop(path, None)
        self._due.pop(path, None)

    def touched(self) -> dict[Path, Signature]:
        """The files that may have changed. Those that are gone, or old and unchanged, are forgotten."""
        found, now = {}, time.time()
        for path, taken in self.entries().items():
            if now < self._due.get(path, 0):
                continue
            if (signature := signature_of(path)) and signature != taken.signature:
                found[path] = signature
            elif not taken.queued and (signature is None or now > taken.at + REMEMBERED_SECONDS):
                self.drop(path)
            else:
                self._due[path] = now + (now - taken.at) / _AGE_PER_PAUSE
        return found

    def _entry(self, path: Path) -> Path:
        return self._folder / (hashlib.sha256(os.fsencode(path.relative_to(self._inbox))).hexdigest() + _SUFFIX)


def signature_of(path: Path, fresh: bool = True) -> Signature | None:
    """None if the file is gone. The change time is part of it, as a copier may set the other to what it likes."""
    with suppress(FileNotFoundError):
        # Opening makes a network share ask its server, where `stat` may answer from a cache.
        if fresh:
            with suppress(OSError):
                path.open("rb").close()
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ctime_ns
    return None


def digest_of(path: Path) -> str:
    """Empty if the file may not be read."""
    with suppress(PermissionError):
        return files.digest_of(path)
    return ""
