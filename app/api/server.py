"""Listening."""

import asyncio
import logging
import signal
import socket
import tempfile
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.access import is_loopback
from app.api.application import create_app
from app.errors import ServiceError
from app.service.lifecycle import run_service
from app.settings import Settings
from app.watch.plan import Watch

log = logging.getLogger("unbundle")

_CLEAN_UP_SECONDS = 5


async def serve(settings: Settings, watches: Sequence[Watch]) -> None:
    if settings.api_key is None and not is_loopback(settings.host):
        raise ServiceError(
            "invalid_setting",
            f"Listening on {settings.host} opens the service to the network. Set UNBUNDLE_API_KEY to a long secret.",
        )
    with _bind(settings) as listener:
        async with run_service(settings, answers_requests=True, watches=watches) as service:
            # Starlette spools uploads to the temporary folder, which is often in memory.
            tempfile.tempdir = str(service.scratch.path)
            config = uvicorn.Config(
                _quiet_when_cut_off(create_app(service)),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                # Longer than clients keep a connection, so that none is closed just as it is used again.
                timeout_keep_alive=75,
                timeout_graceful_shutdown=settings.shutdown_seconds,
            )
            # uvicorn raises a signal again once it has stopped, which would end the process with jobs in hand.
            server = uvicorn.Server(config)
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: setattr(server, "should_exit", True))
            listener.listen(config.backlog)
            host, port = listener.getsockname()[:2]
            log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
            await server.serve([listener])
            # Requests that were cut off still need the service, to clean up and to answer.
            if cut_off := set(server.server_state.tasks):
                await asyncio.wait(cut_off, timeout=_CLEAN_UP_SECONDS)


def _quiet_when_cut_off(app: ASGIApp) -> ASGIApp:
    """The guard has answered such a request, so uvicorn need not log it as a crash."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(asyncio.CancelledError):
            await app(scope, receive, send)

    return call


def _bind(settings: Settings) -> socket.socket:
    """Take the port before the model loads, so that a clash is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise ServiceError(
            "invalid_setting",
            f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}. Change --host or --port.",
        ) from None
    return listener
