"""Which processes are dead. DBOS recovers a dead one's jobs, but leaves noticing the death to its user."""

import time

import sqlalchemy as sa

from app.store.database import Database
from app.store.scratch import Scratch
from app.store.tables import executors


class Heartbeat:
    """A beat is a counter, timed by whoever watches it, so the machines' clocks need not agree.

    Taking a live process for dead costs only repeated work: a job ends once, whoever else runs it.
    """

    def __init__(self, database: Database, scratch: Scratch, patience: float) -> None:
        self._database, self._patience = database, patience
        self._id, self._abandoned = scratch.path.name, scratch.abandoned
        self._seen: dict[str, tuple[int, float]] = {}

    async def start(self) -> None:
        await self._forget(*self._abandoned)
        await self.beat()

    async def beat(self) -> None:
        await self._database.run(self._beat)

    async def stop(self) -> None:
        await self._forget(self._id)

    async def dead_among(self, ids: set[str]) -> list[str]:
        beats = await self._database.run(lambda connection: connection.execute(sa.select(executors)).all())
        now = time.monotonic()
        self._seen = {
            name: self._seen[name] if self._seen.get(name, (None,))[0] == beat else (beat, now) for name, beat in beats
        }
        silent = {name for name, (_, since) in self._seen.items() if now - since > self._patience} - {self._id}
        if silent:
            await self._forget(*silent)
        return [name for name in ids if name in silent or name not in self._seen]

    def _beat(self, connection: sa.Connection) -> None:
        raised = executors.update().where(executors.c.id == self._id).values(beat=executors.c.beat + 1)
        if not connection.execute(raised).rowcount:
            connection.execute(executors.insert().values(id=self._id, beat=0))

    async def _forget(self, *ids: str) -> None:
        # A host that froze in the middle of a beat still has its row locked.
        unlocked = sa.select(executors.c.id).where(executors.c.id.in_(ids)).with_for_update(skip_locked=True)
        await self._database.run(
            lambda connection: connection.execute(executors.delete().where(executors.c.id.in_(unlocked)))
        )
