"""Putting files into a folder that others write to as well.

A hard link would claim a name without a lock, but many shares have none, and a consumer could take the file before
the link's source is gone. So a file comes by one rename, and those who rename into a folder take turns.
"""

import errno
import fcntl
import os
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath

_LOCK = ".unbundle.lock"
_LOCK_SECONDS = 60


@contextmanager
def names_locked(folder: Path) -> Iterator[None]:
    """Keep every other Unbundle from choosing names in `folder`. Unlike `FileLock`, this leaves no file behind."""
    path, deadline = folder / _LOCK, time.monotonic() + _LOCK_SECONDS
    while (descriptor := _try_lock(path)) is None:
        if time.monotonic() > deadline:
            raise OSError(errno.EBUSY, "Another Unbundle has stalled while writing to this folder", str(folder))
        time.sleep(0.01)
    with os.fdopen(descriptor, "rb"):
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()


def free_names(names: Sequence[str], folder: Path, taken: Callable[[Path], bool] = os.path.lexists) -> list[str]:
    """`names`, all with the same " (2)", " (3)" and so on if the folder already holds any of them."""
    paths = [PurePosixPath(name) for name in names]

    def numbered(number: int) -> list[str]:
        return [str(path.with_stem(f"{path.stem} ({number})")) for path in paths] if number > 1 else list(names)

    @cache
    def is_free(number: int) -> bool:
        return not any(taken(folder / name) for name in numbered(number))

    # By doubling and halving: a scanner that gives every file one name leaves thousands of numbers taken.
    free = 1
    while not is_free(free):
        free *= 2
    return numbered(bisect_left(range(free), True, free // 2 + 1, key=is_free))


def make_folders(names: Iterable[str], folder: Path) -> None:
    """Make the subfolders that `names` lie in. `folder` itself is never made: it may be a share that has gone."""
    for parent in sorted({parent for name in names for parent in PurePosixPath(name).parents[:-1]}):
        (folder / parent).mkdir(exist_ok=True)


def move(path: Path, name: str, folder: Path) -> None:
    # Each time, because a consumer may remove a subfolder that it has emptied.
    make_folders([name], folder)
    path.rename(folder / name)


def place(files: Sequence[tuple[str, Path]], folder: Path) -> list[str]:
    """Move all the files into `folder`, or none, and give the names that they got."""
    with names_locked(folder):
        names, moved = free_names([name for name, _ in files], folder), []
        try:
            for name, (_, path) in zip(names, files, strict=True):
                move(path, name, folder)
                moved.append(folder / name)
        except OSError:
            for path in moved:
                path.unlink(missing_ok=True)
            raise
    return names


def _try_lock(path: Path) -> int | None:
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except PermissionError:
        # Another user has just made the file, and not yet opened it to others.
        if os.access(path.parent, os.W_OK):
            return None
        raise
    try:
        with suppress(OSError):
            os.fchmod(descriptor, 0o666)
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file since it was opened.
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    except OSError:
        os.close(descriptor)
        raise
    os.close(descriptor)
    return None
