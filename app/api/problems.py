"""Every error as `application/problem+json` (RFC 9457)."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.routing import Match

from app import metrics
from app.errors import ServiceError, explain, status_of, trace
from app.schemas.bundles import Output
from pdfio.errors import CodedError

log = logging.getLogger("unbundle")

MEDIA_TYPE = "application/problem+json"
_LONGEST_NAME = 60
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}
_EXAMPLE: dict[str, Any] = {
    "type": "about:blank",
    "title": "Unprocessable Entity",
    "status": 422,
    "code": "password_required",
    "detail": "The file is encrypted. Send its `password`.",
}


class Problem(Output):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the remedy, for people.")


def problem_response(error: BaseException, request_id: str) -> Response:
    known = explain(error)
    status = status_of(known)
    metrics.FAILURES.labels(known.code).inc()
    if status >= 500 or hasattr(error, "remote_trace"):
        log.warning("request=%s code=%s %s", request_id, known.code, trace(error))
    headers = {"Retry-After": "60"} if known.code == "backlog_full" else _HEADERS.get(status)
    # An error may quote a request, and JSON can carry half of a surrogate pair.
    detail = known.detail.encode(errors="replace").decode()
    problem = Problem(title=HTTPStatus(status).phrase, status=status, code=known.code, detail=detail)
    return Response(problem.model_dump_json(), status, headers, MEDIA_TYPE)


def quoted(name: str) -> str:
    """A field's name for a message. A request that is malformed can give a document's bytes as one."""
    return f"`{name}`" if len(name) <= _LONGEST_NAME and name.isprintable() else "One field"


def handle_framework_errors(app: FastAPI) -> None:
    """Anything else reaches the guard, which answers in the same way."""
    app.add_exception_handler(RequestValidationError, _invalid_request)
    app.add_exception_handler(HTTPException, _http_error)


async def _invalid_request(request: Request, error: Any) -> Response:
    # A fault's `input` is left out: it may be the password.
    faults = [
        f"{quoted('.'.join(map(str, fault['loc'][1:])) or fault['loc'][0])}: {_message(fault)}."
        for fault in error.errors()[:5]
    ]
    return problem_response(ServiceError("invalid_option", " ".join(faults)), request.state.request_id)


def _message(fault: dict[str, Any]) -> str:
    return "no such field" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")


async def _http_error(request: Request, error: Any) -> Response:
    response = problem_response(_cause(error), request.state.request_id)
    if error.status_code == 405:
        # Starlette names only the methods of the first route with this path.
        methods = ("GET", "POST", "PUT", "DELETE")
        response.headers["Allow"] = ", ".join(method for method in methods if _serves(request, method))
    return response


def _serves(request: Request, method: str) -> bool:
    return any(route.matches({**request.scope, "method": method})[0] == Match.FULL for route in request.app.routes)


def _cause(error: HTTPException) -> CodedError:
    if error.status_code == 404:
        return ServiceError("not_found", "Nothing is at this address. /docs lists the routes.")
    if error.status_code == 405:
        return ServiceError("method_not_allowed", "This address does not take that method. /docs lists the routes.")
    # FastAPI turns whatever is raised while it reads a body into a 400.
    if error.__cause__ and (known := explain(error.__cause__)).code != "internal_error":
        return known
    return ServiceError("bad_request", f"The request cannot be read: {str(error.detail).rstrip('.')}.")
