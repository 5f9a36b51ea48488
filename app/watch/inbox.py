"""Noticing that a scanner has finished a file.

The inbox is polled: a network share sends no events for what another machine writes.
"""

import time
from dataclasses import dataclass
from pathlib import Path

from app.watch.delivery import Folders
from app.watch.ledger import Signature, signature_of

_SUFFIXES = (".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".eml")


@dataclass
class Arrival:
    """A file as it was last seen, and when to take it if it stays so."""

    signature: Signature
    due: float
    patient: bool = True
    crashes: int = 0


class Arrivals:
    """The bundles in the inbox, and those that have been written to since they were taken from it."""

    def __init__(self, folders: Folders, settle: float) -> None:
        self._folders, self._settle = folders, settle
        self._seen: dict[Path, Arrival] = {}

    def settled(self) -> dict[Path, Arrival]:
        """Look at the folders, and give the files that are due, oldest first."""
        present, now, before = self._in_inbox() | self._folders.touched(), time.monotonic(), self._seen
        self._seen, due = {}, {}
        for path, signature in sorted(present.items(), key=lambda item: item[1]):
            if path not in before or before[path].signature != signature:
                self._seen[path] = Arrival(signature, now + self._settle)
                continue
            self._seen[path] = before[path]
            if now >= before[path].due:
                due[path] = before[path]
        return due

    def _in_inbox(self) -> dict[Path, Signature]:
        # Hidden files and `~` files are other programs' work in progress.
        return {
            path: signature
            for path in self._folders.inbox.iterdir()
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~")) and path.is_file()
            if (signature := signature_of(path, fresh=False))
        }
