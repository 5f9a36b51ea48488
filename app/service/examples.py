"""What the service does with examples: add, keep, erase, and lay out as a labelled folder."""

import asyncio
import json
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from pathlib import Path

from app.errors import ServiceError
from app.pipeline import pdf_steps
from app.pipeline.corrected import Change, Values
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.schemas.bundles import BundleSummary
from app.schemas.corrections import DocumentFields
from app.schemas.learning import Example, Origin
from app.service.archives import removed_on_failure
from app.service.bundles import refuse_protected
from app.service.context import Service
from app.service.retention import erase_example
from app.store import examples as rows
from app.store.files import digest_of
from model.values import Range, SplitOptions
from pdfio.errors import PdfError


def reviewed(bundle: BundleSummary, change: Change) -> Example:
    """A confirmed bundle, with its pages as its documents have them. As they came, they could teach wrong cuts."""
    parts = change.arrangement.keeping(change.empty_pages).parts
    order = [page for part in parts for page in part]
    ranges = list(pairwise(accumulate(map(len, parts), initial=0)))
    fields = [
        {name: values[name] for name in DocumentFields.model_fields if name in values} for values in change.by_person
    ]
    example = _labelled(bundle, ranges, fields, Origin.REVIEW)
    return example if order == list(range(bundle.pages)) else example.model_copy(update={"page_order": order})


def _labelled(bundle: BundleSummary, ranges: Sequence[Range], fields: list[Values], origin: Origin) -> Example:
    facts = bundle.model_dump(include={"id", "filename", "expires_at"})
    known = fields if any(fields) else None
    return Example(**facts, origin=origin, ranges=list(ranges), fields=known, labelled_at=datetime.now(UTC))


async def add(
    service: Service, upload: Path, filename: str, ranges: tuple[Range, ...], fields: list[Values]
) -> Example:
    """Keep an upload, which lies in a folder of its own."""
    try:
        bundle = await service.pipeline.admit(upload, upload.parent, SplitRequest(SplitOptions(ranges=ranges)))
    except PdfError as error:
        refuse_protected(error.code == "password_required", "it cannot be an example")
        raise
    example = _labelled(new_summary(filename, bundle), ranges, fields, Origin.UPLOAD)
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
    if not (example_id.isalnum() and await erase_example(service, example_id)):
        raise _not_found()


async def keep_learned(service: Service, folder: Path) -> None:
    """Keep the examples in a labelled folder. Each retraining starts from the base, and would forget any that went."""
    for labels in folder.glob("*.json"):
        try:
            await keep(service, await find(service, labels.stem))
        except ServiceError as error:
            if error.code != "not_found":
                raise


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
        if (digest := await asyncio.to_thread(digest_of, pdf)) in digests:
            pdf.unlink()
            continue
        digests.add(digest)
        if example.page_order:
            await service.background.pool.run(pdf_steps.reorder, pdf, example.page_order, service.settings.limits)
        pdf.with_suffix(".json").write_text(json.dumps(_labels(example)) + "\n", encoding="utf-8")
    return len(digests)


def _labels(example: Example) -> dict[str, object]:
    labels: dict[str, object] = {"ranges": example.ranges, "issuer": example.id, "filename": example.filename}
    if example.fields:
        labels["fields"] = example.fields
        if all(kinds := [fields.get("kind") for fields in example.fields]):
            labels["kinds"] = kinds
    return labels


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


def _not_found() -> ServiceError:
    return ServiceError("not_found", "No example has this id. It may have expired with its bundle, or been deleted.")
