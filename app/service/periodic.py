"""Chores that run for as long as the service does."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from app.errors import explain, trace

log = logging.getLogger("unbundle")


async def attempt(chore: Callable[[], Awaitable[object]]) -> None:
    try:
        await chore()
    except Exception as error:
        log.warning("A background task failed: %s %s", explain(error), trace(error))


@asynccontextmanager
async def repeating(chore: Callable[[], Awaitable[object]], seconds: float) -> AsyncIterator[None]:
    """Run `chore` now and after each pause. One that fails is logged, and tried again next time."""

    async def repeat() -> None:
        while True:
            await attempt(chore)
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
