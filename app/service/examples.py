"""What the service does with examples: add, keep, erase, and lay out as a labelled folder."""

import asyncio
import hashlib
import json
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from app.errors import ServiceError
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.schemas.bundles import BundleSummary
from app.schemas.learning import Example, Origin
from app.service.archives import removed_on_failure
from app.service.bundles import refuse_protected
from app.service.context import Service
from app.store import examples as rows
from model.values import Range, SplitOptions
from pdfio.errors import PdfError


def labelled(bundle: BundleSummary, ranges: Sequence[Range], origin: Origin) -> Example:
    facts = bundle.model_dump(include={"id", "filename", "expires_at"})
    return Example(**facts, origin=origin, ranges=list(ranges), labelled_at=datetime.now(UTC))


async def add(service: Service, upload: Path, filename: str, ranges: tuple[Range, ...]) -> Example:
    """Keep an upload, which lies in a folder of its own."""
    try:
        bundle = await service.pipeline.admit(upload, upload.parent, SplitRequest(SplitOptions(ranges=ranges)))
    except PdfError as error:
        refuse_protected(error.code == "password_required", "it cannot be an example")
        raise
    example = labelled(new_summary(filename, bundle), ranges, Origin.UPLOAD)
    async with removed_on_failure(service, rows.folder_of(example.id)):
        await service.files.move_in({rows.own_file(example.id): bundle.path}, durable=True)
        await service.database.run(rows.put, example, durable=True)
    return example


async def find(service: Service, example_id: str) -> Example:
    example = await service.database.run(rows.get, example_id) if example_id.isalnum() else None
    if example is None:
        raise _not_found()
    return example


async def keep(service: Service, example: Example) -> Example:
    """Give an example a copy of its bundle's file, so that it outlives the bundle."""
    if example.kept:
        return example
    async with service.scratch.workdir() as workdir:
        if not await _copy(service, example, workdir / "source.pdf"):
            raise _not_found()
        await service.files.move_in({rows.own_file(example.id): workdir / "source.pdf"}, durable=True)
    if kept := await service.database.run(rows.keep, example.id, durable=True):
        return kept
    await service.files.remove(rows.folder_of(example.id))
    raise _not_found()


async def erase(service: Service, example_id: str) -> None:
    await service.database.run(rows.delete, example_id, durable=True)
    await service.files.remove(rows.folder_of(example_id))
    await service.database.scrub()


async def write_labelled_folder(service: Service, folder: Path) -> int:
    """Write every example, and say how many.

    A file that was labelled twice is written once, with its latest ranges: a copy among the examples that judge a
    model would reward it for what it has only memorised.
    """
    folder.mkdir()
    digests = set()
    for example in await service.database.run(rows.newest):
        pdf = folder / f"{example.id}.pdf"
        if not await _copy(service, example, pdf):
            continue
        if (digest := await asyncio.to_thread(_digest, pdf)) in digests:
            pdf.unlink()
            continue
        digests.add(digest)
        labels = {"ranges": example.ranges, "issuer": example.id, "filename": example.filename}
        pdf.with_suffix(".json").write_text(json.dumps(labels) + "\n", encoding="utf-8")
    return len(digests)


async def _copy(service: Service, example: Example, target: Path) -> bool:
    """False if the example has been erased meanwhile."""
    try:
        async with service.files.local(rows.source_of(example)) as source:
            service.scratch.check_room(source.stat().st_size)
            await asyncio.to_thread(shutil.copyfile, source, target)
    except (ServiceError, FileNotFoundError):
        now = await service.database.run(rows.get, example.id)
        if now and now.kept == example.kept:
            raise
        return now is not None and await _copy(service, now, target)
    return True


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _not_found() -> ServiceError:
    return ServiceError("not_found", "No example has this id. It may have expired with its bundle, or been deleted.")
