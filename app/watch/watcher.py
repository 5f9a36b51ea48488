"""Splitting what arrives in a folder, and delivering it, setting it aside or leaving it to a person."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from secrets import token_hex

from app.errors import Cause, cause_of, explain, where, worth_retrying
from app.watch.inbox import Arrival, Arrivals
from app.watch.ledger import DONE, FAILED, REVIEW, Taken, digest_of, signature_of
from app.watch.namesakes import Namesake, find_namesake
from app.watch.notes import doubts
from app.watch.plan import Proposal, Propose, ReviewQueue, Watch

log = logging.getLogger("unbundle")

# These may only mean that the scanner is waiting for more paper, so they get twelve times as long to settle.
_UNFINISHED = ("empty_file", "incomplete_file", "damaged_file")
_PATIENCE = 12
_RETRY_SECONDS = 30
_GAVE_WAY = "A later file of this name holds all of this one, and is split in its place."


@dataclass
class Watcher:
    """It works on folders that have been claimed. `turns` limits how many files are split at once."""

    watch: Watch
    propose: Propose
    turns: asyncio.Semaphore
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    queue: ReviewQueue | None = None
    _in_hand: dict[Path, asyncio.Task[None]] = field(default_factory=dict)
    _retry_at: dict[Path, float] = field(default_factory=dict)
    _held: set[Path] = field(default_factory=set)
    _interrupted: bool = True

    def __post_init__(self) -> None:
        self._folders = self.watch.folders
        self._arrivals = Arrivals(self._folders, self.watch.settle)

    async def run(self) -> None:
        """Watch until `stop` is set, and then finish the files that are being split."""
        log.info("Watching %s", self._folders.inbox)
        complaint = None
        try:
            while not self.stop.is_set():
                try:
                    await self.poll()
                    complaint = None
                except Exception as error:
                    if complaint != (complaint := _cause(error)):
                        log.warning("%s cannot be watched for now: %s", self._folders.inbox, complaint)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.stop.wait(), min(1.0, max(0.1, self.watch.settle / 2)))
            await self.idle()
        finally:
            for task in self._in_hand.values():
                task.cancel()
            await self.idle()

    async def idle(self) -> None:
        await asyncio.gather(*self._in_hand.values(), return_exceptions=True)

    async def poll(self) -> None:
        if self._interrupted and not self._in_hand:
            await asyncio.to_thread(self._folders.resume)
            self._interrupted = False
        self._retry_at = {path: due for path, due in self._retry_at.items() if due > time.monotonic()}
        # Asked before looking: a file may be dealt with meanwhile, and what was seen of it is then out of date.
        busy = self._busy()
        for path, arrival in (await asyncio.to_thread(self._arrivals.settled)).items():
            if path not in busy:
                self._start(path, partial(self._take, path, arrival))
        if self.queue:
            await self._follow(self.queue)

    def _busy(self) -> set[Path]:
        return self._in_hand.keys() | self._retry_at.keys() | self._held

    @contextmanager
    def _holding(self, path: Path) -> Iterator[None]:
        """No work starts on a file while another of its name is compared with it."""
        self._held.add(path)
        try:
            yield
        finally:
            self._held.remove(path)

    def _start(self, path: Path, work: Callable[[], Awaitable[None]]) -> None:
        if path in self._held:
            return

        async def attempt() -> None:
            try:
                await work()
            except Exception as error:
                # The fault is a folder's, the disk's, a store's or the model's. The file stays where it is.
                log.warning("%r: %s; trying again in %d seconds", path.name, _cause(error), _RETRY_SECONDS)
                self._retry_at[path], self._interrupted = time.monotonic() + _RETRY_SECONDS, True

        self._in_hand[path] = asyncio.create_task(attempt())
        self._in_hand[path].add_done_callback(lambda _: self._in_hand.pop(path))

    async def _take(self, path: Path, arrival: Arrival) -> None:
        async with self.turns:
            if self.stop.is_set() or await asyncio.to_thread(signature_of, path) != arrival.signature:
                return
            taken = Taken(token_hex(16), path.name, await asyncio.to_thread(digest_of, path), arrival.signature)
            if before := self._folders.ledger.get(path):
                if before.digest == taken.digest:
                    await asyncio.to_thread(self._folders.remember, path, replace(before, signature=taken.signature))
                    return
                if before.digest is not None:
                    log.warning("%r: changed after it was taken, and is split again, whole", before.name)
                if before.queued and self.queue:
                    await self.queue.withdraw(before.ticket)
                taken = replace(taken, name=before.name, earlier=before.delivered, replaces=before.ticket)
            is_new = not (before and before.digest and before.folder != FAILED)
            if is_new and (namesake := find_namesake(self._folders.ledger, taken.name)):
                # After either return the file comes up again: when the other is dealt with, or when it has settled.
                if namesake.place in self._in_hand.keys() | self._held:
                    return
                with self._holding(namesake.place):
                    if await asyncio.to_thread(namesake.complete, path, taken):
                        return
                    taken = await self._after(namesake, path, taken)
            await self._split_or_set_aside(path, arrival, taken)

    async def _after(self, namesake: Namesake, path: Path, taken: Taken) -> Taken:
        """`taken`, with what has been delivered from the earlier file of its name, if that may be the same scan."""
        earlier = namesake.taken
        if not await asyncio.to_thread(namesake.gives_way_to, path, taken):
            return replace(taken, namesakes=earlier.delivered) if namesake.is_recent(taken) else taken
        log.warning("%r: came again with all that it held before, and is split again, whole", taken.name)
        if earlier.queued and self.queue:
            await self.queue.withdraw(earlier.ticket)
        superseded = replace(earlier, queued=False, accept=(), reason=_GAVE_WAY)
        await asyncio.to_thread(self._folders.remember, namesake.place, superseded)
        return replace(taken, earlier=tuple(dict.fromkeys([*earlier.delivered, *taken.earlier])))

    async def _split_or_set_aside(self, path: Path, arrival: Arrival, taken: Taken) -> None:
        try:
            async with self.propose(path, taken.name, self.watch) as proposal:
                await self._act_on(proposal, path, taken)
        except Exception as error:
            known = explain(error)
            if isinstance(error, OSError) or cause_of(known) is Cause.SURROUNDINGS:
                raise
            if known.code in _UNFINISHED and arrival.patient:
                arrival.due, arrival.patient = time.monotonic() + _PATIENCE * self.watch.settle, False
            elif worth_retrying(known, arrival.crashes + 1):
                log.warning("%r: %s; trying again", taken.name, _cause(error))
                arrival.crashes, self._interrupted = arrival.crashes + 1, True
            else:
                # That message lists labels from the pages, and the note is not encrypted.
                quotes = known.code == "key_not_found" and self.watch.order.password
                detail = "No page has the key." if quotes else known.detail
                await self._put_away(path, replace(taken, folder=FAILED, reason=f"{known.code}: {detail}"))

    async def _act_on(self, proposal: Proposal, path: Path, taken: Taken) -> None:
        result = proposal.result
        if not result.needs_review or self.watch.accept_unsure:
            await asyncio.to_thread(self._folders.stage, taken.ticket, proposal.parts)
            warnings = "\n".join(f"warning: {warning}" for warning in result.warnings)
            if await self._put_away(path, replace(taken, reason=warnings)):
                for warning in result.warnings:
                    log.warning("%r: %s", taken.name, warning)
            return
        ranges = json.dumps(result.ranges, separators=(",", ":"))
        accept = ("-o", str(self._folders.outbox), *self.watch.arguments, "--ranges", ranges)
        taken = replace(taken, folder=REVIEW, reason=doubts(result), accept=accept)
        if proposal.enqueue:
            taken = replace(taken, ticket=result.id, queued=True)
            # Noted first, as a state that matches no file: after a crash the bundle is withdrawn and split again.
            await asyncio.to_thread(self._folders.remember, path, replace(taken, digest=None, signature=None))
            await proposal.enqueue()
        await self._put_away(path, taken)

    async def _follow(self, queue: ReviewQueue) -> None:
        """Deliver the bundles that a person has confirmed, and let go of those that have left the queue."""
        busy, entries = self._busy(), self._folders.ledger.entries().items()
        waiting = {path: taken for path, taken in entries if taken.queued and path not in busy}
        confirmed = await queue.confirmed([taken.ticket for taken in waiting.values()]) if waiting else {}
        for path, taken in waiting.items():
            if self._folders.ledger.get(path) is not taken:
                # A later file has taken its place while the queue was asked.
                continue
            if taken.ticket not in confirmed:
                self._start(path, partial(self._release, queue, path, taken))
            elif confirmed[taken.ticket]:
                self._start(path, partial(self._deliver_confirmed, queue, path, taken))

    async def _deliver_confirmed(self, queue: ReviewQueue, path: Path, taken: Taken) -> None:
        if await asyncio.to_thread(self._folders.is_committed, taken.ticket):
            return
        signature = await asyncio.to_thread(signature_of, path)
        if signature not in (None, taken.signature) and await asyncio.to_thread(digest_of, path) != taken.digest:
            # The person saw only a part of the file. It is split again once it has settled.
            return
        async with queue.as_confirmed(taken.ticket, path, taken.name, self.watch) as proposal:
            await asyncio.to_thread(self._folders.stage, taken.ticket, proposal.parts)
        done = replace(taken, signature=signature, at=time.time(), folder=DONE, queued=False, accept=(), replaces=None)
        if await self._put_away(path, replace(done, reason=proposal.remark)):
            await queue.close(taken.ticket)

    async def _release(self, queue: ReviewQueue, path: Path, taken: Taken) -> None:
        if not await asyncio.to_thread(self._folders.is_committed, taken.ticket):
            await queue.close(taken.ticket)
            await asyncio.to_thread(self._folders.remember, path, replace(taken, queued=False))
            if taken.digest is not None:
                log.warning("%r: left the review queue undelivered, and stays in %s", path.name, REVIEW)

    async def _put_away(self, path: Path, taken: Taken) -> bool:
        if (final := await asyncio.to_thread(self._folders.put_away, path, taken)) is None:
            return False
        if final.folder == DONE:
            log.info("%r: delivered %d files", final.name, len(final.parts))
        else:
            queued = " and put in the review queue" * final.queued
            log.warning("%r: moved to %s%s, with the reason beside it", final.name, final.folder, queued)
        if final.earlier:
            count = len(final.earlier)
            log.warning("%r: %d files had been delivered before it changed; its .txt names them", final.name, count)
        return True


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return str(error.strerror)
    return f"{explain(error)} {where(error)}".strip()
