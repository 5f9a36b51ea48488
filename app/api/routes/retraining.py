"""The routes on retraining jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.context import TheService
from app.errors import ServiceError
from app.schemas.bundles import Output
from app.schemas.learning import Retraining
from app.service.jobs.retraining import cancel, submit
from app.store import retrainings as rows

router = APIRouter(prefix="/admin/retrain", tags=["learning"])


class RetrainingList(Output):
    items: list[Retraining]


@router.post(
    "",
    status_code=202,
    response_description="The job, which now survives any crash.",
    responses={422: {"description": "Too few examples."}},
)
async def start_retraining(response: Response, service: TheService) -> Retraining:
    """Train on the examples, and serve the result if it is better. Poll `GET /admin/retrain/{id}`."""
    job = await submit(service)
    response.headers["Location"] = f"{router.prefix}/{job.id}"
    return job


@router.get("")
async def list_retrainings(service: TheService, limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> RetrainingList:
    """The latest first."""
    return RetrainingList(items=await service.database.run(rows.newest, limit))


@router.get("/{id}")
async def get_retraining(service: TheService, id: str) -> Retraining:
    """A job's status and progress and, once it is done, its figures. A promoted model is by then serving."""
    job = await service.database.run(rows.get, id) if id.isalnum() else None
    if job is None:
        raise ServiceError("not_found", "No retraining has this id. GET /admin/retrain lists them.")
    return job


@router.post("/{id}/cancel")
async def cancel_retraining(service: TheService, id: str) -> Retraining:
    """Stop a job. One that has already ended stays as it is."""
    await get_retraining(service, id)
    await cancel(service, id)
    return await get_retraining(service, id)
