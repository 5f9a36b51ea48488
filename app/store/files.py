"""The file store: a folder, or a bucket through fsspec. A file is announced in the database only once it is whole."""

import asyncio
import hashlib
import os
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from secrets import token_hex
from typing import IO, Any, TypeVar

import fsspec
from fsspec.implementations.local import LocalFileSystem

from app.errors import ServiceError, explain
from app.settings import Settings

T = TypeVar("T")

_COPY_SECONDS = 60
_PROBE = "probe"
_REFUSED = "refused access. Unbundle needs the rights to list, read, write and delete there"


@dataclass
class _Copy:
    path: Path
    fetching: asyncio.Lock = field(default_factory=asyncio.Lock)
    users: int = 0
    last_used: float = 0.0


class FileStore:
    """Keys are relative paths, such as `bundles/ID/source.pdf`. A bundle's files never change."""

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
        await self.write(_PROBE, b"unbundle")
        await self.remove(_PROBE)

    async def write(self, key: str, content: bytes) -> None:
        (path := self._cache / token_hex(8)).write_bytes(content)
        try:
            await self.move_in({key: path}, durable=True)
        finally:
            path.unlink(missing_ok=True)

    async def read(self, key: str) -> bytes | None:
        return await self.call(self._read, self._path(key))

    async def move_in(self, files: dict[str, Path], durable: bool = False) -> None:
        """Store local files, which may be gone afterwards. Those that are `durable` survive a power cut."""
        for key, path in files.items():
            await self.call(self._move_in, path, self._path(key), durable)

    async def open(self, key: str) -> IO[bytes]:
        """Each read fetches only the bytes that it asks for."""
        return await self.call(partial(self._system.open, cache_type="none"), self._path(key), "rb")

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        """A path to read the file from. A download is kept for a minute, as previews come in runs."""
        if self._local:
            # A share that is not mounted must not look like a damaged file.
            await self.call(os.stat, self._path(key))
            yield Path(self._path(key))
            return
        copy = self._copies.setdefault(key, _Copy(self._cache / token_hex(8)))
        copy.users += 1
        try:
            async with copy.fetching:
                if not copy.path.exists():
                    await self.call(self._download, key, copy.path)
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
        await self.drop_copies(key)
        await self.call(self._remove, self._path(key))

    async def names_in(self, folder: str) -> list[str]:
        return await self.call(self._names_in, self._path(folder))

    async def holds_files(self, folder: str) -> bool:
        return bool(await self.call(self._system.find, self._path(folder)))

    async def last_change(self, folder: str) -> float:
        """When the newest file in a folder was written, in seconds since the epoch."""
        return await self.call(self._last_change, self._path(folder))

    def _path(self, key: str) -> str:
        return f"{self._root.rstrip('/')}/{key}"

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Do something with the store, or with a file that is open in it, on a thread."""
        try:
            return await asyncio.to_thread(function, *arguments)
        except Exception as error:
            if (known := explain(error)).code == "disk_full":
                raise known from error
            fault = _REFUSED if isinstance(error, PermissionError) else f"failed with {type(error).__name__}"
            raise ServiceError("store_unavailable", f"The file store {fault}. Check UNBUNDLE_STORAGE_URL.") from error

    def _move_in(self, source: Path, target: str, durable: bool) -> None:
        if not self._local:
            self._system.put_file(str(source), target)
            return
        path = Path(target)
        path.parent.mkdir(parents=True, exist_ok=True)
        # A move from another disk is a copy, which other machines must not see half-written.
        unfinished = path.with_name(f".{token_hex(8)}.partial")
        try:
            shutil.move(source, unfinished)
            if durable:
                flush(unfinished)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        if durable:
            flush(*(folder for folder in path.parents[:2] if folder.is_relative_to(self._root)))

    def _read(self, path: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._system.cat_file(path)
        return None

    def _download(self, key: str, target: Path) -> None:
        unfinished = target.with_suffix(".part")
        try:
            self._system.get_file(self._path(key), str(unfinished))
            unfinished.rename(target)
        finally:
            unfinished.unlink(missing_ok=True)

    def _remove(self, path: str) -> None:
        with suppress(FileNotFoundError):
            if self._local:
                # `rm` would read brackets in the path as a glob pattern.
                shutil.rmtree(path) if Path(path).is_dir() else Path(path).unlink()
            else:
                # One by one: s3fs's `rm` does not report the keys that the bucket refuses to delete.
                for file in self._system.find(path):
                    self._system.rm_file(file)

    def _names_in(self, path: str) -> list[str]:
        with suppress(FileNotFoundError):
            return [PurePosixPath(entry).name for entry in self._system.ls(path, detail=False)]
        return []

    def _last_change(self, path: str) -> float:
        return max((self._system.modified(file).timestamp() for file in self._system.find(path)), default=time.time())


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
