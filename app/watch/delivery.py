"""Moving a bundle from the inbox to the outbox exactly once, whenever the process is killed.

The folders are the only record. Parts are first staged in the outbox under names that no consumer takes. Then one
rename of the original, into a hidden folder, commits the bundle. From there each step is a rename too, so a restart
finds exactly what is left to do, even if the consumer has taken the parts that were already out.
"""

import hashlib
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path

from filelock import FileLock, Timeout

from app.errors import ServiceError
from app.pipeline.placing import free_names, make_folders, move, names_locked
from app.pipeline.upload_names import upload_name
from app.store.files import flush
from app.watch.ledger import DONE, FAILED, REVIEW, Ledger, Signature, Taken, digest_of, signature_of
from app.watch.notes import note_of, write_note

Parts = Iterable[tuple[str, Traversable]]

_STAGED = ".part"
_JOURNAL = ".journal"
# Commits a confirmed bundle whose original someone has removed. No original's name starts with a dot.
_STAND_IN = ".gone"
_NAME_BYTES = 230


class AlreadyWatchedError(ServiceError):
    pass


class Folders:
    def __init__(self, inbox: Path, outbox: Path) -> None:
        if inbox.is_relative_to(outbox) or outbox in (inbox / name for name in (DONE, REVIEW, FAILED)):
            raise ServiceError("invalid_option", "OUTBOX must be a folder apart from INBOX and the originals in it.")
        self.inbox, self.outbox, self._committed = inbox, outbox, inbox / ".unbundle"
        self.ledger = Ledger(inbox, self._committed)
        # Held while files or the ledger change, which happens on several threads.
        self._moving = threading.RLock()

    def prepare(self) -> None:
        self.outbox.mkdir(parents=True, exist_ok=True)
        self._committed.mkdir(exist_ok=True)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.prepare()
        try:
            (lock := FileLock(self._committed / "lock", thread_local=False)).acquire(timeout=0)
        except Timeout:
            raise AlreadyWatchedError("invalid_option", f"Another Unbundle is already watching {self.inbox}.") from None
        try:
            yield
        finally:
            with self._moving:
                lock.release()

    def resume(self) -> None:
        """Finish the bundles that were committed, and drop what was staged for those that were not."""
        with self._moving:
            self.ledger.load()
            for folder in self._committed.iterdir():
                if folder.is_dir():
                    self.finish(folder.name)
            for leftover in (*self._committed.glob(f"*{_JOURNAL}"), *self._committed.glob(".*.partial")):
                leftover.unlink()
            for staging in self.outbox.glob(self._staging("*").name):
                shutil.rmtree(staging)

    def touched(self) -> dict[Path, Signature]:
        with self._moving:
            return self.ledger.touched()

    def remember(self, original: Path, taken: Taken) -> None:
        with self._moving:
            self.ledger.put(original, taken)
            if original.parent == self.inbox / taken.folder and original.exists() and taken.digest is not None:
                write_note(original, taken)

    def stage(self, ticket: str, parts: Parts) -> None:
        self.unstage(ticket)
        (staging := self._staging(ticket)).mkdir()
        try:
            for name, part in parts:
                # In the outbox too: a subfolder that cannot be made must stop the bundle before it is committed.
                for root in (staging, self.outbox):
                    make_folders([name], root)
                with part.open("rb") as source, (staging / (name + _STAGED)).open("wb") as target:
                    shutil.copyfileobj(source, target)
            flush(*staging.rglob("*"), staging, self.outbox)
        except BaseException:
            self.unstage(ticket)
            raise

    def unstage(self, ticket: str) -> None:
        shutil.rmtree(self._staging(ticket), ignore_errors=True)

    def is_committed(self, ticket: str) -> bool:
        return (self._committed / ticket).exists()

    def put_away(self, original: Path, taken: Taken) -> Taken | None:
        """Move the original to `taken.folder` and, if that is `done`, bring out what is staged for its ticket.

        Nothing happens, and the answer is None, if the file is no longer as `taken.signature` says.
        """
        with self._moving:
            if signature_of(original) != taken.signature:
                self.unstage(taken.ticket)
                return None
            self.commit(original, taken)
            return self.finish(taken.ticket)

    def commit(self, original: Path, taken: Taken) -> None:
        taken.write(self._journal(taken.ticket))
        (folder := self._committed / taken.ticket).mkdir()
        if taken.signature is None:
            (folder / _STAND_IN).touch()
        else:
            original.rename(folder / taken.name)
        flush(folder, self._committed, *filter(Path.exists, [original.parent]))

    def finish(self, ticket: str) -> Taken | None:
        """Do what is left for a ticket if it was committed, and clear up either way."""
        folder, journal, taken = self._committed / ticket, self._journal(ticket), None
        for original in list(folder.iterdir()):
            # Version 0.1 wrote no journal.
            taken = Taken.read(journal) if journal.exists() else Taken(ticket, original.name, digest_of(original))
            self._forget(taken)
            if taken.folder != DONE:
                self._lay_down(original, taken)
            elif self._staging(ticket).is_dir():
                self._lay_down(original, taken := self._bring_out(taken))
            else:
                # The staged parts are gone, because the outbox changed or is not mounted. Split the bundle again.
                self._lay_down(original, replace(taken, folder=".", digest=None, signature=None, queued=False))
                taken = None
        self.unstage(ticket)
        journal.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
        return taken

    def _bring_out(self, taken: Taken) -> Taken:
        staging = self._staging(taken.ticket)
        staged = sorted(path for path in staging.rglob(f"*{_STAGED}") if path.is_file())
        asked = [str(path.relative_to(staging)).removesuffix(_STAGED) for path in staged]
        with names_locked(self.outbox):
            # After a restart, the rest keep the names chosen for them, unless another bundle has taken one.
            names = [taken.parts[name] for name in asked if name in taken.parts]
            if len(names) < len(asked) or free_names(names, self.outbox) != names:
                names = free_names(asked, self.outbox)
            taken = replace(taken, parts=taken.parts | dict(zip(asked, names, strict=True)))
            taken.write(self._journal(taken.ticket))
            for path, name in zip(staged, names, strict=True):
                move(path, name, self.outbox)
        with suppress(FileNotFoundError):
            flush(self.outbox, *{(self.outbox / name).parent for name in names})
        return taken

    def _forget(self, taken: Taken) -> None:
        """Drop what the ledger and the notes say of the places that the file has left."""
        for path, known in self.ledger.entries().items():
            if known.ticket in (taken.ticket, taken.replaces):
                if path.parent != self.inbox:
                    note_of(path).unlink(missing_ok=True)
                self.ledger.drop(path)

    def _lay_down(self, original: Path, taken: Taken) -> None:
        if original.name == _STAND_IN:
            original.unlink()
            return
        # A name in `review` is part of a command, which a person must be able to copy.
        fits = len(os.fsencode(taken.name)) <= _NAME_BYTES and (taken.folder != REVIEW or taken.name.isprintable())
        (folder := self.inbox / taken.folder).mkdir(exist_ok=True)
        [name] = free_names([taken.name if fits else upload_name(taken.name)], folder, self._is_used)
        # Before the file moves, so that a kill never leaves it unwatched or without its reason.
        self.ledger.put(folder / name, taken)
        if folder != self.inbox:
            write_note(folder / name, taken)
        original.rename(folder / name)

    def _is_used(self, path: Path) -> bool:
        return os.path.lexists(path) or bool((known := self.ledger.get(path)) and known.queued)

    def _journal(self, ticket: str) -> Path:
        return self._committed / (ticket + _JOURNAL)

    def _staging(self, ticket: str) -> Path:
        # Several inboxes may share an outbox, and each clears up only after itself.
        return self.outbox / f".unbundle-{hashlib.sha256(os.fsencode(self.inbox)).hexdigest()[:8]}-{ticket}"
