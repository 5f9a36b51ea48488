"""The routes on examples."""

import asyncio
import zipfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from app.api.context import TheService
from app.api.downloads import ZIP, binary, download
from app.api.uploads import UploadedBundle, UploadRoute, received
from app.pipeline.request import parse_ranges
from app.schemas.bundles import Output
from app.schemas.learning import Example
from app.service import examples
from app.store import examples as rows

router = APIRouter(prefix="/admin/examples", tags=["learning"])
upload_router = APIRouter(prefix=router.prefix, tags=router.tags, route_class=UploadRoute)


class ExampleForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadedBundle
    ranges: str = Field(description="JSON: the documents, which must tile the bundle.", examples=["[[0,2],[2,3]]"])


class ExampleList(Output):
    items: list[Example]
    total: int = Field(description="How many examples pass the filter.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


@upload_router.post("", status_code=201)
async def add_example(
    response: Response, service: TheService, form: Annotated[ExampleForm, Form(media_type="multipart/form-data")]
) -> Example:
    """Add a labelled bundle. It stays until it is deleted."""
    ranges = parse_ranges(form.ranges)
    async with received(service, form.file) as upload:
        example = await examples.add(service, upload, form.file.filename or "", ranges)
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
    await examples.find(service, id)
    await examples.erase(service, id)


def _zipped(folder: Path) -> Path:
    with zipfile.ZipFile(target := folder.with_suffix(".zip"), "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
            path.unlink()
    return target
