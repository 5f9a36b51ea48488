"""The routes on stored bundles."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response
from pydantic import Field, StringConstraints

from app.api.context import TheService
from app.api.downloads import JPEG, PDF, ZIP, archive_response, binary, document_response
from app.errors import ServiceError
from app.schemas.bundles import BundleCounts, BundleResult, BundleSummary, Output, Status
from app.service.bundles import delete, find, find_done, on_latest
from app.service.context import Service
from app.service.corrections import check_seen
from app.service.previews import preview
from app.store import bundles as rows
from app.store import search
from app.store.bundles import ListOrder, Record

router = APIRouter(tags=["bundles"])

Index = Annotated[int, Path(ge=0, description="0-based.")]
Words = Annotated[
    str, Query(max_length=200, description="Words that must all occur in the bundle's name, or its documents' fields.")
]
Revision = Annotated[int | None, Query(description="The `revision` last read. If it has changed, the answer is 412.")]
Id = Annotated[str, StringConstraints(pattern="^[0-9a-zA-Z]{1,32}$")]


def _password(
    password: Annotated[
        str | None,
        Header(alias="Bundle-Password", max_length=4096, description="A protected file's password, percent-encoded."),
    ] = None,
) -> str | None:
    return password and unquote(password)


Password = Annotated[str | None, Depends(_password)]


class BundleList(Output):
    items: list[BundleSummary]
    total: int = Field(description="How many bundles pass the filters.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


@router.get("/bundles")
async def list_bundles(
    service: TheService,
    status: Status | None = None,
    needs_review: bool | None = None,
    confirmed: bool | None = None,
    q: Words = "",
    id: Annotated[list[Id] | None, Query(max_length=100, description="Only these. Repeat it for each.")] = None,
    order: ListOrder = ListOrder.NEWEST,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> BundleList:
    """List stored bundles. The review queue is `needs_review=true&order=least_sure`."""
    filters = {"status": status, "needs_review": needs_review, "confirmed": confirmed}
    items, total = await service.database.run(rows.page, filters, order, limit, offset, search.matching(q, id or ()))
    return BundleList(items=items, total=total, next_offset=offset + limit if offset + limit < total else None)


@router.get("/counts")
async def count_bundles(service: TheService, q: Words = "") -> BundleCounts:
    """How many bundles are stored, by state."""
    return await service.database.run(search.counts, q)


@router.get("/bundles/{id}", response_model=BundleResult)
async def get_bundle(service: TheService, id: str) -> Response:
    """A bundle's status and progress and, once it is done, its result. The `ETag` is its `revision`."""
    return versioned(await find(service, id))


@router.delete("/bundles/{id}", status_code=204)
async def delete_bundle(service: TheService, id: str) -> None:
    """Erase a bundle with all its files, and cancel its job if that has not ended."""
    await delete(service, id)


@router.get(
    "/bundles/{id}/archive", response_class=Response, responses=binary(ZIP, "The parts and manifest.json.", ranges=True)
)
async def download_archive(request: Request, service: TheService, id: str, revision: Revision = None) -> Response:
    """All the parts, with names that sort in page order."""
    return await _of_revision(service, id, revision, lambda record: archive_response(service, record, request))


@router.get("/bundles/{id}/documents/{n}", response_class=Response, responses=binary(PDF, "The part.", ranges=True))
async def download_document(
    request: Request, service: TheService, id: str, n: Index, revision: Revision = None
) -> Response:
    """One part."""
    return await _of_revision(service, id, revision, lambda record: document_response(service, record, n, request))


@router.get("/bundles/{id}/pages/{n}/preview", response_class=Response, responses=binary(JPEG, "The page."))
async def preview_page(
    service: TheService,
    id: str,
    n: Index,
    password: Password,
    width: Annotated[int, Query(ge=32, le=2000, description="In pixels.")] = 600,
    turn: Annotated[int, Query(ge=0, le=270, multiple_of=90, description="Clockwise, in degrees.")] = 0,
) -> Response:
    """A picture of one page. No cache may keep it: it would outlive the key, and the bundle."""
    record = await find(service, id, with_result=False)
    if n >= record.summary.pages:
        raise ServiceError("not_found", f"This bundle's pages are numbered 0 to {record.summary.pages - 1}.")
    picture = await on_latest(service, record, lambda latest: preview(service, latest, n, width, turn, password))
    return Response(picture, media_type=JPEG, headers={"Cache-Control": "no-store"})


def versioned(record: Record) -> Response:
    headers = {"ETag": f'"{record.summary.revision}"', "Cache-Control": "no-store"}
    return Response(record.result_json or record.result.model_dump_json(), 200, headers, "application/json")


async def _of_revision(
    service: Service, bundle_id: str, revision: int | None, respond: Callable[[Record], Awaitable[Response]]
) -> Response:
    seen = None if revision is None else [str(revision)]
    check_seen(record := await find_done(service, bundle_id, with_result=False), seen)
    response = await respond(record)
    if seen:
        # A correction may have come before the archive was opened.
        check_seen(await find_done(service, bundle_id, with_result=False), seen)
    return response
