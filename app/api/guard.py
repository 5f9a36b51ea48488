"""What every request passes through: an id, the access check, limits on the body, errors, and a line in the log."""

import asyncio
import logging
import secrets
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import metrics
from app.api.access import Access
from app.api.problems import problem_response
from app.errors import ServiceError, trace
from app.settings import MB

log = logging.getLogger("unbundle")

# A body that is read into memory. A route that takes a file raises `request.state.body_limit`.
_BODY_LIMIT = 16 * MB
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")
_UNLOGGED = ("/health", "/ready", "/metrics")
_STOPPING = "The service stopped before it could finish this request. Send it again."


class Guard:
    """Middleware, because FastAPI reads a whole body before it runs a route's dependencies."""

    def __init__(self, app: ASGIApp, access: Access, pause_seconds: float) -> None:
        self._app, self._access, self._pause_seconds = app, access, pause_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request_id, started, status = secrets.token_hex(8), time.monotonic(), 0
        scope.setdefault("state", {}).update(request_id=request_id, body_limit=_BODY_LIMIT)

        async def stamping(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                stamps = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message.get("headers", ()), *stamps]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._access.check(scope["method"], scope["path"], headers)
            await self._app(scope, self._limited(scope, receive, int(headers.get("content-length", 0))), stamping)
        except Exception as error:
            if status:
                log.warning("request=%s broke off: %s", request_id, trace(error))
            else:
                await problem_response(error, request_id)(scope, receive, stamping)
        except asyncio.CancelledError:
            # The server cancels the requests that outlast its shutdown, and would answer them in plain text.
            if not status:
                await problem_response(ServiceError("shutting_down", _STOPPING), request_id)(scope, receive, stamping)
            raise
        finally:
            _record(scope, status, time.monotonic() - started)

    def _limited(self, scope: Scope, receive: Receive, declared: int) -> Receive:
        received, more = 0, True

        async def limited() -> Message:
            nonlocal received, more
            if not more:
                return await receive()
            _check_size(declared, scope)
            try:
                async with asyncio.timeout(self._pause_seconds):
                    message = await receive()
            except TimeoutError:
                raise ServiceError("upload_stalled", "The request stopped arriving. Send it again.") from None
            received, more = received + len(message.get("body", b"")), message.get("more_body", False)
            _check_size(received, scope)
            return message

        return limited


def too_large(limit: float) -> ServiceError:
    return ServiceError("upload_too_large", f"The request is over the limit of {limit / MB:.3g} MB. Send it in pieces.")


def _check_size(size: int, scope: Scope) -> None:
    if size > (limit := scope["state"]["body_limit"]):
        raise too_large(scope["state"].get("stated_limit", limit))


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, never the path or the query: those are the caller's text.
    route = getattr(scope.get("route"), "path", "-")
    method = scope["method"] if scope["method"] in _METHODS else "-"
    metrics.REQUESTS.labels(method, route, status).observe(seconds)
    if route not in _UNLOGGED:
        log.info("request=%s %s %s %d %.0fms", scope["state"]["request_id"], method, route, status, seconds * 1000)
