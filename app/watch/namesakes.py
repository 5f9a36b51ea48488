"""A file that arrives under the name of one just taken: a scanner may have opened its path again to add pages."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from app.watch.ledger import DONE, REVIEW, Ledger, Taken, signature_of
from pdfio.atomic import whole_file

_RECENT_SECONDS = 15 * 60
_HEAD_BYTES, _PIECE_BYTES = 1024, 1 << 20


class _ChangedError(Exception):
    pass


@dataclass(frozen=True)
class Namesake:
    """The earlier file, which lies at `place`."""

    place: Path
    taken: Taken

    def is_recent(self, new: Taken) -> bool:
        return new.at - self.taken.at < _RECENT_SECONDS

    def gives_way_to(self, path: Path, new: Taken) -> bool:
        """Whether the new file is this one with more at its end, or this one moved back from the review queue."""
        if new.digest == self.taken.digest:
            return self.taken.queued and not self.place.exists()
        return self.taken.signature is not None and _digest_of_start(path, self.taken.signature[1]) == self.taken.digest

    def complete(self, path: Path, new: Taken) -> bool:
        """If the new file is only an update to this PDF, put the PDF in front of it, as its writer believes it is."""
        with suppress(FileNotFoundError, _ChangedError):
            if _is_update(path, self.place):
                with whole_file(path) as whole:
                    for piece in (self.place, path):
                        with piece.open("rb") as source:
                            shutil.copyfileobj(source, whole)
                    whole.flush()
                    os.fsync(whole.fileno())
                    with suppress(OSError):
                        os.fchmod(whole.fileno(), path.stat().st_mode)
                    if signature_of(path) != new.signature:
                        raise _ChangedError
                return True
        return False


def find_namesake(ledger: Ledger, name: str) -> Namesake | None:
    """The latest file of this name that was split."""
    found = [
        Namesake(place, taken)
        for place, taken in ledger.entries().items()
        if taken.name == name and taken.digest and taken.folder in (DONE, REVIEW)
    ]
    return max(found, key=lambda namesake: namesake.taken.at, default=None)


def _is_update(path: Path, pdf: Path) -> bool:
    """An update has no header, and names the offset of the cross-reference table before it (ISO 32000, 7.5.6)."""
    with suppress(PermissionError), path.open("rb") as file:
        if b"%PDF-" not in file.read(_HEAD_BYTES) and (offsets := re.findall(rb"startxref\s+(\d+)", _end_of(pdf))):
            file.seek(0)
            # It may hold several updates, of which only the first follows the PDF.
            wanted, overlap = re.compile(rb"/Prev\s+%b\D" % offsets[-1]), b""
            while piece := file.read(_PIECE_BYTES):
                if wanted.search(overlap + piece):
                    return True
                overlap = piece[-_HEAD_BYTES:]
    return False


def _end_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _HEAD_BYTES))
        return file.read()


def _digest_of_start(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with suppress(PermissionError), path.open("rb") as file:
        while piece := file.read(min(size, _PIECE_BYTES)):
            digest.update(piece)
            size -= len(piece)
    return digest.hexdigest()
