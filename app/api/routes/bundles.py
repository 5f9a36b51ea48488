"""The routes on stored bundles."""

import re
from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt

from app.api.context import TheService
from app.api.downloads import JPEG, PDF, ZIP, archive_response, binary, document_response
from app.errors import ServiceError
from app.pipeline import pdf_steps
from app.schemas.bundles import RANGE_SCHEMA, BundleResult, BundleSummary, Output, Status
from app.service.bundles import find, find_done, refuse_protected
from app.service.corrections import correct
from app.service.retention import erase
from app.store import bundles as rows
from app.store.bundles import ListOrder

router = APIRouter(tags=["bundles"])

Index = Annotated[int, Path(ge=0, description="0-based.")]


class BundleList(Output):
    items: list[BundleSummary]
    total: int = Field(description="How many bundles pass the filters.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"ranges": [[0, 2], [2, 3]]}]})

    ranges: list[Annotated[tuple[StrictInt, StrictInt], RANGE_SCHEMA]] = Field(description="They must tile the bundle.")


@router.get("/bundles")
async def list_bundles(
    service: TheService,
    status: Status | None = None,
    needs_review: bool | None = None,
    confirmed: bool | None = None,
    order: ListOrder = ListOrder.NEWEST,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> BundleList:
    """List stored bundles. The review queue is `needs_review=true&order=least_sure`."""
    filters = {"status": status, "needs_review": needs_review, "confirmed": confirmed}
    items, total = await service.database.run(rows.page, filters, order, limit, offset)
    return BundleList(items=items, total=total, next_offset=offset + limit if offset + limit < total else None)


@router.get("/bundles/{id}", response_model=BundleResult)
async def get_bundle(service: TheService, id: str) -> Response:
    """A bundle's status and progress and, once it is done, its result. The `ETag` is its `revision`."""
    record = await find(service, id)
    return _versioned(record.result_json or record.result.model_dump_json(), record.summary.revision)


@router.delete("/bundles/{id}", status_code=204)
async def delete_bundle(service: TheService, id: str) -> None:
    """Erase a bundle with all its files, and cancel its job if that has not ended."""
    await find(service, id)
    await erase(service, id)


@router.get("/bundles/{id}/archive", response_class=Response, responses=binary(ZIP, "The parts and manifest.json."))
async def download_archive(service: TheService, id: str) -> Response:
    """All the parts, with names that sort in page order."""
    return await archive_response(service, await find_done(service, id))


@router.get("/bundles/{id}/documents/{n}", response_class=Response, responses=binary(PDF, "The part."))
async def download_document(service: TheService, id: str, n: Index) -> Response:
    """One part."""
    return await document_response(service, await find_done(service, id), n)


@router.get("/bundles/{id}/pages/{n}/preview", response_class=Response, responses=binary(JPEG, "The page."))
async def preview_page(
    service: TheService, id: str, n: Index, width: Annotated[int, Query(ge=32, le=2000, description="In pixels.")] = 600
) -> Response:
    """A picture of one page."""
    record = await find(service, id)
    refuse_protected(record.summary.password_protected, "its pages cannot be previewed")
    if n >= record.summary.pages:
        raise ServiceError("not_found", f"This bundle's pages are numbered 0 to {record.summary.pages - 1}.")
    async with service.files.local(record.source) as source:
        picture = await service.pipeline.pool.run(pdf_steps.preview, source, n, width)
    return Response(picture, media_type=JPEG, headers={"Cache-Control": "private, max-age=3600"})


@router.put("/bundles/{id}/ranges", response_model=BundleResult)
async def set_ranges(
    service: TheService,
    id: str,
    correction: Correction,
    if_match: Annotated[
        str | None, Header(alias="If-Match", description="The `ETag` last read. If it has changed, the answer is 412.")
    ] = None,
) -> Response:
    """Confirm or correct the ranges, and export the parts again."""
    record = await find_done(service, id)
    # A proxy that compresses marks the tag as weak.
    tags = re.findall(r"[^\s,\"]+", (if_match or "*").replace("W/", ""))
    current = "*" in tags or str(record.summary.revision) in tags
    return _versioned(await correct(service, record, correction.ranges, current), record.summary.revision + 1)


def _versioned(result: str, revision: int) -> Response:
    headers = {"ETag": f'"{revision}"', "Cache-Control": "no-store"}
    return Response(result, media_type="application/json", headers=headers)
