"""A semaphore whose waiters are served by when they are due."""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Turns:
    """`wanted` counts those that have a turn or wait for one."""

    def __init__(self, size: int) -> None:
        self._free = size
        self.wanted = 0
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    @asynccontextmanager
    async def take(self, patience: float) -> AsyncIterator[None]:
        """Those that arrive within `patience` seconds may go first. None after that can, so nothing starves."""
        self.wanted += 1
        try:
            await self._wait(time.monotonic() + patience)
            try:
                yield
            finally:
                self._pass_on()
        finally:
            self.wanted -= 1

    async def _wait(self, due: float) -> None:
        if self._free:
            self._free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (due, next(self._arrivals), turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            if not (turn := heapq.heappop(self._waiting)[-1]).cancelled():
                turn.set_result(None)
                return
        self._free += 1
