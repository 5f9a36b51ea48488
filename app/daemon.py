"""What the commands that run until stopped have in common."""

import asyncio
import logging
import signal


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("unbundle").setLevel(logging.INFO)
    # Silence the multipart parser: its warnings quote the bytes of a malformed upload.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def stop_signal() -> asyncio.Event:
    """An event that Ctrl-C and SIGTERM set, in place of ending the process."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
