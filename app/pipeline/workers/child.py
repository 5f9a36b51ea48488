"""The inside of a worker process: run the calls that arrive on a socket, until the parent goes away."""

import gc
import logging
import os
import pickle
import resource
import signal
import socket
import struct
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

from app.errors import explain, trace
from app.pipeline.workers.hurry import HURRY
from pdfio.errors import CodedError

# The number of a call, and the length of the pickle that follows. A length of 0 hurries the call in hand.
HEADER = struct.Struct("!QQ")


def serve(channel: socket.socket, threads: int) -> None:
    sending = threading.Lock()

    def answer(number: int, call: bytes) -> None:
        reply = _run(call)
        with sending:
            channel.sendall(HEADER.pack(number, len(reply)) + reply)

    incoming = channel.makefile("rb")
    executor = ThreadPoolExecutor(threads)
    while len(header := incoming.read(HEADER.size)) == HEADER.size:
        number, size = HEADER.unpack(header)
        if size:
            HURRY.clear()
            executor.submit(answer, number, incoming.read(size))
        else:
            HURRY.set()


def _run(call: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(call)
        return pickle.dumps((function(*arguments), None))
    except BaseException as error:
        known: Any = explain(error)
        if not isinstance(error, CodedError):
            known.remote_trace = trace(error)
        return pickle.dumps((None, known))


def _import_steps(module: str) -> None:
    """What an import makes lasts as long as the process, so it is never searched for cycles."""
    gc.disable()
    # The first call imports the module again, and can tell the parent why that fails.
    with suppress(Exception):
        import_module(module)
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    descriptor, threads, niceness = map(int, sys.argv[2:])
    os.nice(niceness)
    # A core dump would put documents and passwords on the disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Ctrl-C and systemd signal every process; the parent stops this one once the work in hand is done.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # The PDF libraries quote documents in their warnings.
    logging.disable()
    warnings.simplefilter("ignore")
    _import_steps(sys.argv[1])
    # A page makes thousands of small objects, and by default each 700 of them start a search for cycles.
    gc.set_threshold(10_000)
    try:
        serve(socket.socket(fileno=descriptor), threads)
    finally:
        # Exit without waiting for threads, since a call may have hung.
        os._exit(0)
