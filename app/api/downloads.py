"""Stored files as responses, a megabyte at a time."""

import asyncio
import os
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.errors import ServiceError
from app.pipeline.naming import source_name
from app.service.bundles import find_done
from app.service.context import Service
from app.settings import MB
from app.store.bundles import Record

ZIP, PDF, JPEG = "application/zip", "application/pdf", "image/jpeg"


def binary(media_type: str, description: str) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`. openapi-python-client drops a download unless `octet-stream` is declared too."""
    schema = {"schema": {"type": "string", "format": "binary"}}
    return {200: {"description": description, "content": {media_type: schema, "application/octet-stream": schema}}}


async def archive_response(service: Service, record: Record) -> Response:
    record, file = await _open_archive(service, record)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return await download(file, size, ZIP, f"{source_name(record.summary.filename)}.zip")


async def document_response(service: Service, record: Record, index: int) -> Response:
    record, file = await _open_archive(service, record)
    if index >= (count := len(record.result.documents)):
        file.close()
        raise ServiceError("not_found", f"This bundle's documents are numbered 0 to {count - 1}.")

    def open_member() -> tuple[IO[bytes], zipfile.ZipInfo]:
        archive = zipfile.ZipFile(file)
        entry = archive.infolist()[index]
        return archive.open(entry), entry

    member, entry = await asyncio.to_thread(open_member)
    return await download(member, entry.file_size, PDF, entry.filename, file)


async def download(file: IO[bytes], size: int, media_type: str, name: str, *holders: IO[bytes]) -> Response:
    """Send an open file as an attachment, then close it and its `holders`."""

    def chunks() -> Iterator[bytes]:
        try:
            while chunk := file.read(MB):
                yield chunk
        finally:
            for each in (file, *holders):
                each.close()

    headers = {"Content-Disposition": _attachment(name), "Content-Length": str(size), "Cache-Control": "no-store"}
    if size <= MB:
        return Response(await asyncio.to_thread(b"".join, chunks()), headers=headers, media_type=media_type)
    return StreamingResponse(chunks(), headers=headers, media_type=media_type)


async def _open_archive(service: Service, record: Record) -> tuple[Record, IO[bytes]]:
    try:
        return record, await service.files.open(str(record.archive))
    except ServiceError:
        # A correction or a deletion may have removed the file since the record was read.
        record = await find_done(service, record.summary.id)
        return record, await service.files.open(str(record.archive))


def _attachment(name: str) -> str:
    encoded = quote(name, safe="")
    return f'attachment; filename="{name}"' if encoded == name else f"attachment; filename*=utf-8''{encoded}"
