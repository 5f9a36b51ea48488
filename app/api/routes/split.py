"""The routes that take a bundle."""

import asyncio
import re
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Form, Header, Request, Response
from pydantic import Field

from app.api.context import TheService
from app.api.downloads import ZIP, archive_response, binary
from app.api.uploads import SplitForm, UploadRoute, received
from app.errors import ServiceError
from app.schemas.bundles import BundleResult
from app.service.bundles import split_now
from app.service.jobs.splitting import submit
from app.service.jobs.webhooks import check_webhook_url

T = TypeVar("T")

router = APIRouter(route_class=UploadRoute, tags=["bundles"])

_FORM = Form(media_type="multipart/form-data")


class JobForm(SplitForm):
    """The fields of `POST /split`, and where to report the job's end."""

    webhook_url: str | None = Field(None, max_length=2000, description="Its host must be one that the operator listed.")


@router.post("/split", response_model=BundleResult, responses=binary(ZIP, "The result, or the archive."))
async def split_bundle(request: Request, service: TheService, form: Annotated[SplitForm, _FORM]) -> Response:
    """Split a bundle and wait for the result. With `Accept: application/zip`, the answer is the archive itself."""
    order = form.order()
    async with received(service, form.file) as upload:
        record, result = await _while_connected(request, split_now(service, upload, form.file.filename or "", order))
    if _prefers_zip(request.headers.get("accept", "")):
        return await archive_response(service, record)
    return Response(result, media_type="application/json")


@router.post("/bundles", status_code=202, response_description="The job, which now survives any crash.")
async def submit_bundle(
    response: Response,
    service: TheService,
    form: Annotated[JobForm, _FORM],
    idempotency_key: Annotated[
        str | None, Header(alias="Idempotency-Key", max_length=255, description="A repeated key gives the first job.")
    ] = None,
) -> BundleResult:
    """Split a bundle as a job. Poll `GET /bundles/{id}`, or give a `webhook_url`."""
    order = form.order()
    webhook_url = str(check_webhook_url(form.webhook_url, service.settings)) if form.webhook_url else None
    async with received(service, form.file) as upload:
        record = await submit(service, upload, form.file.filename or "", order, idempotency_key or None, webhook_url)
    response.headers["Location"] = f"/bundles/{record.summary.id}"
    return record.result


async def _while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Stop working for a client that has gone, or its retries would pile up."""
    task, gone = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        task.cancel()
        gone.cancel()
        await asyncio.gather(task, gone, return_exceptions=True)
    if task.cancelled():
        raise ServiceError("bad_request", "The client closed the connection.")
    return task.result()


def _prefers_zip(accept: str) -> bool:
    weights = {}
    for entry in accept.lower().split(","):
        weight = re.search(r";\s*q=([01](?:\.\d*)?)", entry)
        weights[entry.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0
    return max(weights.get(ZIP, 0), weights.get("application/octet-stream", 0)) > weights.get("application/json", 0)
