"""The file store: a folder, or a bucket through fsspec. A file is announced in the database only once it is whole."""

import asyncio
import os
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from secrets import token_hex
from typing import IO, Any, TypeVar

import fsspec
from fsspec.implementations.local import LocalFileSystem

from app.errors import ServiceError, explain
from app.settings import Settings

T = TypeVar("T")

_COPY_SECONDS = 60


@dataclass
class _Copy:
    path: Path
    fetching: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0
    last_used: float = 0.0


class FileStore:
    """Keys are relative paths, such as `bundles/ID/source.pdf`. What a key holds never changes."""

    def __init__(self, settings: Settings, cache: Path) -> None:
        url = settings.storage_url or str(settings.data_dir / "files")
        try:
            # Do not cache listings: other machines write here too.
            self._system, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ValueError, ImportError) as error:
            raise ServiceError("invalid_setting", f"UNBUNDLE_STORAGE_URL: {error}") from None
        self._local = isinstance(self._system, LocalFileSystem)
        self._cache = cache
        self._copies: dict[str, _Copy] = {}

    async def check(self) -> None:
        """Prove that files can be written and removed."""
        probe = self._cache / token_hex(8)
        probe.write_bytes(b"unbundle")
        await self.move_in({f"probe-{probe.name}": probe})
        await self.remove(f"probe-{probe.name}")

    async def move_in(self, files: dict[str, Path], durable: bool = False) -> None:
        """Store local files, which may be gone afterwards. Those that are `durable` survive a power cut."""
        for key, path in files.items():
            await self._call(self._move_in, path, self._path(key), durable)

    async def open(self, key: str) -> IO[bytes]:
        return await self._call(self._system.open, self._path(key), "rb")

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        """A path to read the file from. A download is kept for a minute, as previews come in runs."""
        if self._local:
            # A share that is not mounted must not look like a damaged file.
            await self._call(os.stat, self._path(key))
            yield Path(self._path(key))
            return
        copy = self._copies.setdefault(key, _Copy(self._cache / token_hex(8)))
        copy.users += 1
        try:
            async with copy.fetching:
                if not copy.path.exists():
                    await self._call(self._download, key, copy.path)
            yield copy.path
        finally:
            copy.users, copy.last_used = copy.users - 1, time.monotonic()

    async def drop_copies(self, folder: str | None = None) -> None:
        """Remove the downloads that are not in use: the idle ones, and any from `folder`."""
        unwanted = [
            key
            for key, copy in self._copies.items()
            if not copy.users and (time.monotonic() - copy.last_used > _COPY_SECONDS or key.startswith(f"{folder}/"))
        ]
        for copy in [self._copies.pop(key) for key in unwanted]:
            await asyncio.to_thread(copy.path.unlink, missing_ok=True)

    async def remove(self, key: str) -> None:
        """Remove a file, or a folder with all that it holds."""
        await self._call(self._remove, self._path(key))
        await self.drop_copies(key)

    async def names_in(self, folder: str) -> list[str]:
        return await self._call(self._names_in, self._path(folder))

    async def last_change(self, folder: str) -> float:
        """When the newest file in a folder was written, in seconds since the epoch."""
        return await self._call(self._last_change, self._path(folder))

    def _path(self, key: str) -> str:
        return f"{self._root.rstrip('/')}/{key}"

    async def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.to_thread(function, *arguments)
        except Exception as error:
            if (known := explain(error)).code == "disk_full":
                raise known from error
            raise ServiceError(
                "store_unavailable", f"The file store failed with {type(error).__name__}. Check UNBUNDLE_STORAGE_URL."
            ) from error

    def _move_in(self, source: Path, target: str, durable: bool) -> None:
        if not self._local:
            self._system.put_file(str(source), target)
            return
        path = Path(target)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, path)
        if durable:
            flush(path, path.parent, path.parent.parent)

    def _download(self, key: str, target: Path) -> None:
        partial = target.with_suffix(".part")
        try:
            self._system.get_file(self._path(key), str(partial))
            partial.rename(target)
        finally:
            partial.unlink(missing_ok=True)

    def _remove(self, path: str) -> None:
        with suppress(FileNotFoundError):
            if self._local:
                # `rm` would read brackets in the path as a glob pattern.
                shutil.rmtree(path) if Path(path).is_dir() else Path(path).unlink()
            else:
                self._system.rm(path, recursive=True)

    def _names_in(self, path: str) -> list[str]:
        with suppress(FileNotFoundError):
            return [PurePosixPath(entry).name for entry in self._system.ls(path, detail=False)]
        return []

    def _last_change(self, path: str) -> float:
        return max((self._system.modified(file).timestamp() for file in self._system.find(path)), default=time.time())


def flush(*paths: Path) -> None:
    """Wait until files or folders are on the disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            # Some network shares cannot flush a folder.
            with suppress(OSError) if path.is_dir() else nullcontext():
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
