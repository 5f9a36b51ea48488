"""A stored bundle's own file, which for a protected one opens only with the password that a request brings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from app.errors import ServiceError
from app.pipeline import pdf_steps
from app.service.context import Service
from app.store.bundles import Record
from pdfio.bundle import Bundle


@asynccontextmanager
async def opened_source(service: Service, record: Record, password: str | None) -> AsyncIterator[Bundle]:
    protected = record.summary.password_protected
    if protected:
        await _check_protected(service, record, password)
    async with service.files.local(record.source) as path:
        if protected:
            await service.pipeline.pool.run(pdf_steps.check_password, path, password)
        yield replace(record.bundle_at(path), needs_password=protected)


async def is_stored(service: Service, key: str) -> bool:
    folder, _, name = key.rpartition("/")
    return name in await service.files.names_in(folder)


async def _check_protected(service: Service, record: Record, password: str | None) -> None:
    if not await is_stored(service, record.source):
        raise ServiceError(
            "source_not_kept",
            "Only the documents of this protected file were kept, so they can be confirmed but not shown or changed. "
            "To change them, add the file again.",
        )
    if not password:
        raise ServiceError("password_protected", "This file needs its password. Send it as the header Bundle-Password.")
