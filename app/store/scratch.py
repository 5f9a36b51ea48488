"""Folders for work in progress. A process holds a lock on its own, so the next start finds those of the dead."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from filelock import FileLock, Timeout

from app.errors import DISK_FULL, ServiceError
from app.settings import MB, Settings


@dataclass(frozen=True)
class Scratch:
    """The folder's name identifies this process. `abandoned` names the dead ones whose folders were removed."""

    path: Path
    abandoned: tuple[str, ...]
    reserve: int

    def check_room(self, size: int = 0) -> None:
        """Refuse work that would leave the database no room."""
        if shutil.disk_usage(self.path).free < self.reserve + size:
            raise ServiceError("disk_full", DISK_FULL)

    @asynccontextmanager
    async def workdir(self) -> AsyncIterator[Path]:
        path = Path(tempfile.mkdtemp(dir=self.path))
        try:
            yield path
        finally:
            await asyncio.shield(asyncio.to_thread(shutil.rmtree, path, ignore_errors=True))


@contextmanager
def open_scratch(settings: Settings) -> Iterator[Scratch]:
    root = settings.data_dir / "scratch"
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.mkdir(mode=0o700, exist_ok=True)
        path = root / token_hex(16)
        with FileLock(root / "lock"):
            abandoned = tuple(folder.name for folder in root.iterdir() if folder.is_dir() and _clear(folder))
            path.mkdir()
            (lock := FileLock(path / "lock", thread_local=False)).acquire()
    except OSError as error:
        raise ServiceError(
            "invalid_setting", f"Cannot write to {settings.data_dir}: {error.strerror}. Set UNBUNDLE_DATA_DIR."
        ) from None
    try:
        yield Scratch(path, abandoned, settings.min_free_mb * MB)
    finally:
        shutil.rmtree(path, ignore_errors=True)
        lock.release()


def _clear(folder: Path) -> bool:
    with suppress(Timeout, FileNotFoundError), FileLock(folder / "lock", timeout=0):
        shutil.rmtree(folder, ignore_errors=True)
        return True
    return False
