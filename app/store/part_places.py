"""Where each part lies in its archive, so that fetching one does not read the ZIP's whole directory."""

import struct
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# For each part in turn: the offset of its local header, and its size.
_PLACE = struct.Struct("!QQ")
# Of a ZIP's local header, only the lengths of the name and of the extra field that follow it.
_LOCAL_HEADER = struct.Struct("<26xHH")


@dataclass(frozen=True)
class StoredPart:
    """A stored member of an archive, which is the bytes from `start` on."""

    name: str
    start: int
    size: int


def places_in(archive: Path | IO[bytes], names: Sequence[str]) -> bytes:
    with zipfile.ZipFile(archive) as opened:
        return b"".join(_PLACE.pack(entry.header_offset, entry.file_size) for entry in map(opened.getinfo, names))


def count_parts(places: bytes) -> int:
    return len(places) // _PLACE.size


def find_part(archive: IO[bytes], places: bytes, index: int) -> StoredPart:
    offset, size = _PLACE.unpack_from(places, index * _PLACE.size)
    archive.seek(offset)
    name_length, extra_length = _LOCAL_HEADER.unpack(archive.read(_LOCAL_HEADER.size))
    return StoredPart(
        archive.read(name_length).decode(), offset + _LOCAL_HEADER.size + name_length + extra_length, size
    )
