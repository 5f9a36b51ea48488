"""Stored files as responses, whole or by `Range`, a piece at a time."""

import asyncio
import os
import re
import unicodedata
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from app.api.problems import problem_response
from app.errors import ServiceError
from app.pipeline.naming import source_name
from app.service.bundles import find_done, on_latest
from app.service.context import Service
from app.service.retention import note_fetched
from app.settings import MB
from app.store.bundles import Record
from app.store.part_places import count_parts, find_part, places_in

ZIP, PDF, JPEG = "application/zip", "application/pdf", "image/jpeg"

# From a bucket, each piece is a request of its own.
_PIECE = 4 * MB
_ONE_RANGE = re.compile(r"bytes=(?:(\d{1,20})-(\d{0,20})|-(\d{1,20}))", re.IGNORECASE)


@dataclass(frozen=True)
class Resumable:
    """What lets a download be fetched in pieces. `tag` changes whenever the bytes do."""

    request: Request
    tag: str


def binary(media_type: str, description: str, *, ranges: bool = False) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`. openapi-python-client drops a download unless `octet-stream` is declared too."""
    schema = {"schema": {"type": "string", "format": "binary"}}
    content = {media_type: schema, "application/octet-stream": schema}
    descriptions = {200: description, 206: "The bytes that `Range` asks for."} if ranges else {200: description}
    return {status: {"description": text, "content": content} for status, text in descriptions.items()}


async def archive_response(service: Service, record: Record, request: Request | None = None) -> Response:
    async def respond(record: Record) -> Response:
        file = await service.files.open(str(record.archive))
        return await download(
            file,
            file.seek(0, os.SEEK_END),
            ZIP,
            f"{source_name(record.summary.filename)}.zip",
            resumable=Resumable(request, _tag(record)) if request else None,
            sent=partial(note_fetched, service, record),
        )

    return await on_latest(service, record, respond)


async def document_response(service: Service, record: Record, index: int, request: Request) -> Response:
    async def respond(record: Record) -> Response:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(await service.files.open(str(record.archive)))
            places = record.part_places or await _places_of_release_0_1(service, record, file)
            if index >= (count := count_parts(places)):
                raise ServiceError("not_found", f"This bundle's documents are numbered 0 to {count - 1}.")
            part = await asyncio.to_thread(find_part, file, places, index)
            on_failure.pop_all()
        return await download(
            file,
            part.size,
            PDF,
            PurePosixPath(part.name).name,
            start=part.start,
            resumable=Resumable(request, f"{_tag(record)}-{index}"),
            sent=partial(note_fetched, service, record, index),
        )

    return await on_latest(service, record, respond)


async def download(
    file: IO[bytes],
    size: int,
    media_type: str,
    name: str,
    *,
    start: int = 0,
    resumable: Resumable | None = None,
    sent: Callable[[], Awaitable[None]] | None = None,
) -> Response:
    """Send `size` bytes of an open file as an attachment, and close it. `sent` is called if they are all read out."""
    headers = {"Content-Disposition": attachment(name), "Cache-Control": "no-store"}
    first, end, status = 0, size, 200
    if resumable:
        headers |= {"Accept-Ranges": "bytes", "ETag": f'"{resumable.tag}"'}
        if wanted := _wanted(resumable, size):
            first, end, status = *wanted, 206
            if first >= end:
                file.close()
                return _past_the_end(resumable.request, size)
            headers["Content-Range"] = f"bytes {first}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - first)

    async def pieces() -> AsyncIterator[bytes]:
        with file:
            file.seek(start + first)
            for at in range(first, end, _PIECE):
                yield await asyncio.to_thread(file.read, min(_PIECE, end - at))
        if sent and end - first == size:
            await sent()

    if end - first <= _PIECE:
        return Response(b"".join([piece async for piece in pieces()]), status, headers, media_type)
    return StreamingResponse(pieces(), status, headers, media_type)


def attachment(name: str) -> str:
    """A `Content-Disposition` (RFC 6266). Clients such as `curl -J` read only the plain `filename`."""
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    plain = re.sub(r'[^ -~]|["%/:*?<>|;\\]', "_", letters)
    exact = "" if plain == name else f"; filename*=utf-8''{quote(name, safe='')}"
    return f'attachment; filename="{plain}"{exact}'


def _wanted(resumable: Resumable, size: int) -> tuple[int, int] | None:
    """The first byte and the end of the one range asked for. RFC 9110 lets anything else be answered in whole."""
    headers, tag = resumable.request.headers, f'"{resumable.tag}"'
    if not (asked := _ONE_RANGE.fullmatch(headers.get("range", ""))) or headers.get("if-range", tag) != tag:
        return None
    first, last, tail = asked.groups()
    if tail:
        return max(0, size - int(tail)), size
    if last and int(last) < int(first):
        return None
    return int(first), min(int(last) + 1, size) if last else size


def _past_the_end(request: Request, size: int) -> Response:
    error = ServiceError("range_not_satisfiable", f"`Range` starts past the end of the file, which has {size} bytes.")
    response = problem_response(error, request.state.request_id)
    response.headers["Content-Range"] = f"bytes */{size}"
    return response


def _tag(record: Record) -> str:
    return PurePosixPath(str(record.archive)).stem


async def _places_of_release_0_1(service: Service, record: Record, archive: IO[bytes]) -> bytes:
    """That release did not record them."""
    documents = (await find_done(service, record.summary.id)).result.documents
    return await asyncio.to_thread(places_in, archive, [document.filename for document in documents])
