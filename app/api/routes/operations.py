"""Routes for those who run the service, and for those who feed its scanner."""

from typing import Literal

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from app import metrics
from app.api.context import TheService
from app.api.downloads import PDF, binary
from app.pipeline import pdf_steps
from app.schemas.bundles import Output
from app.store import bundles as rows

router = APIRouter(tags=["operations"])


class Health(Output):
    status: Literal["ok"] = "ok"


class Readiness(Output):
    status: Literal["ready"] = "ready"
    devices: list[str] = Field(description="Where each model worker computes.", examples=[["cpu"]])


@router.get("/health")
async def get_health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/ready")
async def get_readiness(service: TheService) -> Readiness:
    """The model is loaded and the database answers."""
    await service.database.run(lambda connection: connection.scalar(sa.select(1)))
    return Readiness(devices=await service.pipeline.models.start())


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(request: Request, service: TheService) -> Response:
    """This process's figures, for Prometheus."""
    metrics.QUEUE_DEPTH.labels("requests").set(sum(map(len, request.app.state.uploads.values())))
    metrics.QUEUE_DEPTH.labels("jobs").set(await service.database.run(rows.count_queued))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


@router.get("/separator-sheet", response_class=Response, responses=binary(PDF, "One page to print."))
async def download_separator_sheet(service: TheService) -> Response:
    """A sheet to lay between documents before scanning. It always cuts."""
    headers = {"Content-Disposition": 'inline; filename="separator-sheet.pdf"'}
    return Response(await service.pipeline.pool.run(pdf_steps.separators), media_type=PDF, headers=headers)
