"""What to do with one folder, and what the watcher needs from whoever runs it."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from app.pipeline.request import SplitRequest
from app.schemas.bundles import BundleResult
from app.watch.delivery import Folders, Parts


@dataclass(frozen=True)
class Watch:
    """`arguments` are those of the command's options that still apply once the ranges are given."""

    folders: Folders
    order: SplitRequest
    settle: float
    accept_unsure: bool = False
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proposal:
    """A file's split. `enqueue` puts it in the review queue, under `result.id`; it is None where there is none.

    `remark` goes into the note beside the original.
    """

    result: BundleResult
    parts: Parts
    enqueue: Callable[[], Awaitable[None]] | None = None
    remark: str = ""


# Splits a file that arrived under a name. The parts can be read until the context is left.
Propose = Callable[[Path, str, Watch], AbstractAsyncContextManager[Proposal]]


class ReviewQueue(Protocol):
    async def confirmed(self, ids: Collection[str]) -> dict[str, bool]:
        """Whether a person has confirmed each bundle. One that has gone unconfirmed is left out."""

    def as_confirmed(
        self, bundle_id: str, path: Path, name: str, watch: Watch
    ) -> AbstractAsyncContextManager[Proposal]:
        """A confirmed bundle's files. If it has been erased since, they are made again from its original."""

    async def close(self, bundle_id: str) -> None:
        """The watcher no longer waits for this bundle."""

    async def withdraw(self, bundle_id: str) -> None:
        """Erase a bundle, if it is still there."""
