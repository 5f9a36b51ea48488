"""A file on the disk, or in memory: what comes out of an encrypted file must not reach the disk."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pdfio.atomic import whole_file
from pdfio.bundle import Bundle

File = Path | bytes


class Pages(NamedTuple):
    """A `Bundle` whose file may be in memory. `password` is the one that it needs, if any."""

    file: File
    pages: int
    password: str = ""
    warnings: tuple[str, ...] = ()

    def on_disk(self) -> Bundle:
        assert isinstance(self.file, Path)
        return Bundle(self.file, self.pages, bool(self.password), self.warnings)


def reading(file: File) -> BinaryIO:
    return file.open("rb") if isinstance(file, Path) else BytesIO(file)


def head_of(file: File, size: int) -> bytes:
    with reading(file) as stream:
        return stream.read(size)


def data_of(file: File) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def size_of(file: File) -> int:
    return file.stat().st_size if isinstance(file, Path) else len(file)


@contextmanager
def mapped(file: File) -> Iterator[mmap.mmap | bytes]:
    if isinstance(file, bytes):
        yield file
        return
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def made_from(source: File, target: Path, write: Callable[[BinaryIO], object]) -> File:
    """What `write` makes of a file. It goes to `target` only if `source` is on the disk too."""
    if isinstance(source, bytes):
        write(memory := BytesIO())
        return memory.getvalue()
    with whole_file(target) as stream:
        write(stream)
    return target
