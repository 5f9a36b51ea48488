"""A picture of one page of a stored bundle."""

from contextlib import suppress
from typing import IO

from app.pipeline import pdf_steps
from app.pipeline.page_places import find_page
from app.service.context import Service
from app.service.sources import opened_source
from app.settings import MB
from app.store.bundles import Record
from app.store.part_places import find_part
from pdfio.errors import CodedError

# A part is fetched again for each preview, where the bundle's own file is kept for a run of them.
_LARGEST_PART = 4 * MB


async def preview(service: Service, record: Record, page: int, width: int, turn: int, password: str | None) -> bytes:
    """Finding a page in a file costs in step with its length, so that of a long bundle is taken from its part."""
    password = password if record.summary.password_protected else None
    # The archive may be lost or replaced, and a file has two passwords, of which its parts have one.
    with suppress(CodedError):
        if picture := await _from_part(service, record, page, width, turn, password):
            return picture
    async with opened_source(service, record, password) as bundle:
        arguments = bundle.path, page, width, turn, password
        return await service.pipeline.pool.run(pdf_steps.preview, *arguments, holds=record.summary.id)


async def _from_part(
    service: Service, record: Record, page: int, width: int, turn: int, password: str | None
) -> bytes | None:
    if not (record.part_places and record.page_places and (place := find_page(record.page_places, page))):
        return None
    if record.summary.password_protected and not password:
        return None
    with await service.files.open(str(record.archive)) as archive:
        part = await service.files.call(_small_part, archive, record.part_places, place.part)
    if part is None:
        return None
    arguments = part, place.position, width, (turn - place.turn) % 360, password
    return await service.pipeline.pool.run(pdf_steps.preview_of_part, *arguments)


def _small_part(archive: IO[bytes], places: bytes, index: int) -> bytes | None:
    if (part := find_part(archive, places, index)).size > _LARGEST_PART:
        return None
    archive.seek(part.start)
    return archive.read(part.size)
