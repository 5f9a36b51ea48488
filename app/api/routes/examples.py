"""The routes on examples."""

import asyncio
import zipfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, Json, ValidationError

from app.api.context import TheService
from app.api.downloads import ZIP, binary, download
from app.api.uploads import UploadedBundle, UploadRoute, received
from app.errors import ServiceError
from app.pipeline.request import parse_ranges
from app.schemas.bundles import Output
from app.schemas.corrections import DocumentFields, Kind
from app.schemas.learning import Example
from app.service import examples
from app.store import examples as rows
from model.fields.meanings import KINDS

router = APIRouter(prefix="/admin/examples", tags=["learning"])
upload_router = APIRouter(prefix=router.prefix, tags=router.tags, route_class=UploadRoute)
kinds_router = APIRouter(tags=router.tags)


class _Labels(BaseModel):
    fields: Json[list[DocumentFields]] | None = None
    kinds: Json[list[Kind]] | None = None


class ExampleForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadedBundle
    ranges: str = Field(description="JSON: the documents, which must tile the bundle.", examples=["[[0,2],[2,3]]"])
    fields: str | None = Field(
        None,
        description="JSON: for each range, what is known of `kind`, `issuer`, `date`, `reference` and `title`.",
        examples=['[{"kind": "invoice", "date": "2026-02-27"}, {}]'],
    )
    kinds: str | None = Field(None, description="JSON: each range's kind.", examples=['["invoice","letter"]'])

    def known(self, count: int) -> list[dict[str, str | None]]:
        """What the form says of each of `count` documents."""
        try:
            given = _Labels.model_validate(self.model_dump(include={"fields", "kinds"}, exclude_none=True))
        except ValidationError as error:
            raise RequestValidationError(
                [fault | {"loc": ("body", *fault["loc"])} for fault in error.errors()]
            ) from None
        if any(labels is not None and len(labels) != count for labels in (given.fields, given.kinds)):
            raise ServiceError("invalid_option", f"`fields` and `kinds` need one entry for each of the {count} ranges.")
        kinds = [{"kind": kind} for kind in given.kinds] if given.kinds else [{}] * count
        fields = given.fields or [DocumentFields()] * count
        return [kind | own.model_dump(exclude_unset=True) for kind, own in zip(kinds, fields, strict=True)]


class ExampleList(Output):
    items: list[Example]
    total: int = Field(description="How many examples pass the filter.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class KindList(Output):
    items: list[str]


@kinds_router.get("/kinds")
async def list_kinds(service: TheService) -> KindList:
    """The kinds of document that the shipped model knows, and those that people have given to examples."""
    return KindList(items=sorted({*KINDS, *await service.database.run(rows.kinds)}))


@upload_router.post("", status_code=201)
async def add_example(
    response: Response, service: TheService, form: Annotated[ExampleForm, Form(media_type="multipart/form-data")]
) -> Example:
    """Add a labelled bundle. It stays until it is deleted."""
    ranges = parse_ranges(form.ranges)
    async with received(service, form.file) as upload:
        example = await examples.add(service, upload, form.file.filename or "", ranges, form.known(len(ranges)))
    response.headers["Location"] = f"{router.prefix}/{example.id}"
    return example


@router.get("")
async def list_examples(
    service: TheService,
    kept: bool | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> ExampleList:
    """The latest first. `kept=false` gives the confirmed bundles that will expire unless they are kept."""
    items = await service.database.run(rows.newest, kept, limit, offset)
    total = await service.database.run(rows.count, kept)
    return ExampleList(items=items, total=total, next_offset=offset + limit if offset + limit < total else None)


@router.get("/archive", response_class=Response, responses=binary(ZIP, "ID.pdf and ID.json for each example."))
async def export_examples(service: TheService) -> Response:
    """Every example, as a labelled folder for `unbundle train` and `unbundle evaluate`."""
    async with service.scratch.workdir() as workdir:
        await examples.write_labelled_folder(service, workdir / "examples")
        archive = await asyncio.to_thread(_zipped, workdir / "examples")
        # Open the file now: it stays readable after its folder is removed.
        return await download(archive.open("rb"), archive.stat().st_size, ZIP, archive.name)


@router.get("/{id}")
async def get_example(service: TheService, id: str) -> Example:
    """One example."""
    return await examples.find(service, id)


@router.post("/{id}/keep")
async def keep_example(service: TheService, id: str) -> Example:
    """Keep a confirmed bundle as an example after the bundle expires or is deleted."""
    return await examples.keep(service, await examples.find(service, id))


@router.delete("/{id}", status_code=204)
async def delete_example(service: TheService, id: str) -> None:
    """Erase an example. The bundle that it came from stays, and so do the models that learned from it."""
    await examples.erase(service, id)


def _zipped(folder: Path) -> Path:
    with zipfile.ZipFile(target := folder.with_suffix(".zip"), "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
            path.unlink()
    return target
