"""Receiving a bundle: admission before the body is read, the form's fields, and the file on disk."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import Request, Response, UploadFile
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from app.api.forms import UploadRequest, check_envelope
from app.api.guard import too_large
from app.errors import ServiceError
from app.options import DEFAULT_TEMPLATE, Keeping, NameIndex, Rotate, TextLayer
from app.pipeline.request import SplitRequest, parse_pages
from app.service.context import Service
from app.settings import MB
from model.values import DateOrder, Method

_FORM_ALLOWANCE = MB

# Client generators know a file by `format`, not by the `contentMediaType` that FastAPI writes.
UploadedBundle = Annotated[
    UploadFile,
    WithJsonSchema({"type": "string", "format": "binary", "description": "A PDF, TIFF, JPEG, PNG or .eml mail."}),
]
PageList = Annotated[list[int], BeforeValidator(parse_pages)]


class UploadRoute(APIRoute):
    """A route that takes a file: `APIRouter(route_class=UploadRoute)`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def admit(request: Request) -> Response:
            service: Service = request.app.state.service
            check_envelope(request)
            request.state.stated_limit = service.settings.max_upload_mb * MB
            request.state.body_limit = request.state.stated_limit + _FORM_ALLOWANCE
            service.scratch.check_room(min(int(request.headers.get("content-length", 0)), request.state.body_limit))
            in_hand = request.app.state.uploads[self.path]
            if len(in_hand) >= 2 * service.settings.workers + service.settings.max_waiting:
                raise ServiceError("overloaded", "Too many uploads are in hand. Try again after `Retry-After` seconds.")
            in_hand.add(request.state.request_id)
            try:
                return await handle(UploadRequest(request.scope, request.receive))
            finally:
                in_hand.remove(request.state.request_id)

        return admit


class SplitForm(BaseModel):
    """Page indices are 0-based, and ranges half-open."""

    # A misspelt option would otherwise be ignored, and give a wrong split.
    model_config = ConfigDict(extra="forbid")

    file: UploadedBundle
    method: Method = Method.DYNAMIC
    max_pages: int | None = Field(None, ge=1, description="No document is longer.", examples=[20])
    threshold: float | None = Field(
        None, gt=0, lt=1, description="With `method=threshold`: cut above this, not the calibrated probability."
    )
    every: int | None = Field(None, ge=1, description="With `method=every`: the pages in each document.")
    document_count: int | None = Field(None, ge=1, description="The number of documents, where known.")
    cut_before: PageList = Field([], description="Pages that must start a document.")
    join_before: PageList = Field([], description="Pages that must not start a document.")
    ranges: str | None = Field(None, description="JSON: export exactly these.", examples=["[[0,2],[2,3]]"])
    password: str | None = Field(
        None, max_length=1024, repr=False, description="Opens an encrypted file. Never stored or logged."
    )
    blank_pages: Keeping = Keeping.KEEP
    separators: Keeping = Keeping.KEEP
    key: str | None = Field(
        None,
        description="A label as printed, whose value stands beside or under it. Pages are cut where it changes.",
        examples=["Employee No"],
    )
    key_pattern: str | None = Field(
        None, description="The same, as an RE2 regular expression with one group, for text and barcodes."
    )
    review_below: float | None = Field(None, ge=0, le=1, description="A document needs review under this confidence.")
    date_order: DateOrder = Field(
        DateOrder.AUTO, description="How to read a date such as 03/04/2026 where its document does not show the order."
    )
    continuity: bool = Field(False, description="Also say whether the text runs on at each gap inside a document.")
    metadata: str | None = Field(
        None, description="JSON: an object of your own, given back in results and webhooks.", examples=['{"batch": 7}']
    )
    name: str = Field(
        DEFAULT_TEMPLATE,
        description="The parts' names, from {source}, {index}, {pages}, {first_page}, {last_page}, {kind}, {issuer}, "
        "{date}, {reference}, {title}, {key} and {bookmark}. A slash makes a folder.",
    )
    name_index: NameIndex = Field(NameIndex.ADD, description="`omit`: put no index into a name that has none.")
    rotate: Rotate = Field(Rotate.KEEP, description="`upright`: turn pages that lie sideways or upside down.")
    text_layer: TextLayer = Field(TextLayer.KEEP, description="`add`: make scanned pages searchable.")

    def order(self) -> SplitRequest:
        return SplitRequest.from_fields(dict(self))


@asynccontextmanager
async def received(service: Service, file: UploadFile) -> AsyncIterator[Path]:
    """The upload as a file, in a folder of its own that is removed on leaving."""
    if (file.size or 0) > (limit := service.settings.max_upload_mb * MB):
        raise too_large(limit)
    async with service.scratch.workdir() as workdir:
        await asyncio.to_thread(_save, file, workdir / "upload")
        yield workdir / "upload"


def _save(file: UploadFile, path: Path) -> None:
    with file.file, path.open("wb") as target:
        shutil.copyfileobj(file.file, target, MB)
