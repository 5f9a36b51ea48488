"""Storing a bundle's archive together with its row."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from app.errors import ServiceError
from app.pipeline.packing import Delivery, Packed
from app.schemas.bundles import Status
from app.service.context import Service
from app.store import bundles as rows
from app.store.bundles import folder_of
from app.store.part_places import places_in

# Writes a bundle's columns, and says False if the bundle has been changed or deleted meanwhile.
SaveRow = Callable[[dict[str, Any]], Awaitable[bool]]


async def store_archive(
    service: Service,
    delivery: Delivery,
    packed: Packed,
    save_row: SaveRow,
    *,
    durable: bool,
    more_files: Mapping[str, Path] | None = None,
) -> str | None:
    """Store the files and then the row, and give the archive's key. If the row is not saved, no file stays."""
    summary = delivery.summary
    # A new key each time, so that two runs of one job, or two editors, never write to the same file.
    archive = f"{folder_of(summary.id)}/archive-{token_hex(8)}.zip"
    expires_at, part_places = await asyncio.to_thread(_read_manifest, delivery.archive, packed.manifest)
    columns = {
        "status": Status.DONE,
        "pages_done": summary.pages,
        "revision": summary.revision + 1,
        "confirmed": summary.confirmed,
        "expires_at": expires_at,
        "confidence": packed.confidence,
        "needs_review": packed.needs_review,
        "archive": archive,
        "part_places": rows.stored_places(archive, part_places),
        "page_places": packed.page_places,
        "result_json": packed.manifest,
        "search_text": packed.search_text,
    }

    async def store() -> str | None:
        try:
            await service.files.move_in({archive: delivery.archive, **(more_files or {})}, durable=durable)
            if await save_row(columns):
                return archive
        except Exception:
            # The first error is the one to report. What cannot be removed now goes with the bundle, or as an orphan.
            with suppress(Exception):
                await _discard(service, summary.id, archive)
            raise
        await _discard(service, summary.id, archive)
        return None

    # Shielded, so that a client that leaves now does not leave files without a row.
    return await asyncio.shield(store())


def _read_manifest(archive: Path, manifest: str) -> tuple[float, bytes]:
    result = json.loads(manifest)
    names = [document["filename"] for document in result["documents"]]
    return datetime.fromisoformat(result["expires_at"]).timestamp(), places_in(archive, names)


async def _discard(service: Service, bundle_id: str, archive: str) -> None:
    """Remove an archive that no row names, and the whole folder if the bundle has no row."""
    record = await service.database.run(rows.get, bundle_id)
    if record is None or record.archive != archive:
        await service.files.remove(archive if record else folder_of(bundle_id))


@asynccontextmanager
async def removed_on_failure(service: Service, key: str) -> AsyncIterator[None]:
    try:
        yield
    except Exception:
        # The first error is the one to report. What cannot be removed now goes later, as an orphan.
        with suppress(ServiceError):
            await service.files.remove(key)
        raise
