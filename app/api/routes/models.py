"""The routes on model versions."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from app.api.context import TheService
from app.api.downloads import Resumable, binary, download
from app.schemas.bundles import Output
from app.schemas.learning import ModelVersion

router = APIRouter(prefix="/admin/models", tags=["learning"])

_BYTES = "application/octet-stream"


class ActiveModel(Output):
    active: str = Field(description="The version that scores the next bundle.")


class ModelList(ActiveModel):
    items: list[ModelVersion]


@router.get("")
async def list_models(service: TheService) -> ModelList:
    """Every version, the newest first and the base last."""
    items = await service.checkpoints.versions()
    return ModelList(active=next(item.version for item in items if item.active), items=items)


@router.post("/{version}/activate")
async def activate_model(service: TheService, version: str) -> ActiveModel:
    """Promote or roll back. Every worker uses this version from its next bundle on."""
    await service.checkpoints.activate(version)
    return ActiveModel(active=version)


@router.get(
    "/{version}/checkpoint", response_class=Response, responses=binary(_BYTES, "A safetensors file.", ranges=True)
)
async def download_model(request: Request, service: TheService, version: str) -> Response:
    """The version as a file for UNBUNDLE_CHECKPOINT, which `unbundle split` and `unbundle watch` use."""
    path = await service.checkpoints.file_of(version)
    resumable = Resumable(request, version)
    return await download(path.open("rb"), path.stat().st_size, _BYTES, f"{version}.safetensors", resumable=resumable)
