"""One worker process, as its parent sees it.

The standard library's pool cannot stop one call, and fails every call when one process dies.
"""

import asyncio
import pickle
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

import psutil

from app.pipeline.workers.child import HEADER

T = TypeVar("T")


class ProcessDiedError(Exception):
    pass


class WorkerProcess:
    """Runs module-level functions in a child, `threads` at a time. Arguments and results are pickled."""

    def __init__(
        self, child: asyncio.subprocess.Process, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._child, self._writer = child, writer
        self._numbers = count()
        self._usage: psutil.Process | None = None
        with suppress(psutil.Error):
            self._usage = psutil.Process(child.pid)
        self._calls: dict[int, asyncio.Future[bytes]] = {}
        self._listener = asyncio.create_task(self._listen(reader))

    @classmethod
    async def start(cls, steps: str, threads: int, niceness: int, environment: Mapping[str, str]) -> "WorkerProcess":
        ours, theirs = socket.socketpair()
        with theirs:
            child = await asyncio.create_subprocess_exec(
                # -P: a folder named `app` or `model` in the current one must not be imported.
                *(sys.executable, "-P", "-m", "app.pipeline.workers.child"),
                *(steps, str(theirs.fileno()), str(threads), str(niceness)),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
            )
        return cls(child, *await asyncio.open_connection(sock=ours, limit=1 << 22))

    @property
    def alive(self) -> bool:
        return not self._listener.done()

    @property
    def memory(self) -> int:
        with suppress(psutil.Error):
            return self._usage.memory_info().rss if self._usage else 0
        return 0

    @property
    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self._usage.cpu_times()[:2]) if self._usage else 0
        return 0

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        if not self.alive:
            raise ProcessDiedError
        number, call = next(self._numbers), pickle.dumps((function, arguments))
        self._calls[number] = reply = asyncio.get_running_loop().create_future()
        try:
            # If the socket has closed, `_listen` fails this call.
            with suppress(RuntimeError):
                self._writer.write(HEADER.pack(number, len(call)) + call)
            result, error = pickle.loads(await reply)
        finally:
            del self._calls[number]
        if error:
            raise error
        return result

    def hurry(self) -> None:
        with suppress(RuntimeError):
            self._writer.write(HEADER.pack(0, 0))

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._child.kill()
        await asyncio.shield(self._listener)
        await self._child.wait()

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError, OSError):
            while True:
                number, size = HEADER.unpack(await reader.readexactly(HEADER.size))
                message = await reader.readexactly(size)
                if (reply := self._calls.get(number)) and not reply.done():
                    reply.set_result(message)
        self._writer.close()
        for reply in self._calls.values():
            if not reply.done():
                reply.set_exception(ProcessDiedError())
