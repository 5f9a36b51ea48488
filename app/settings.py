"""The `UNBUNDLE_*` variables."""

import base64
import math
import re
from pathlib import Path
from typing import Annotated, Any, Self

from loky import cpu_count
from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic import PositiveFloat as Seconds
from pydantic import PositiveInt as Count
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import ServiceError
from model.head.checkpoint import SHIPPED
from pdfio.limits import Limits
from pdfio.options import ReadOptions

MB = 1 << 20
_REVIEW_HOURS = 30 * 24
_RETENTION_TIMES = ("retention_hours", "review_retention_hours")
# The cues are Python, so one model worker computes them on one core, for about this many PDF processes.
_CORES_PER_MODEL_WORKER = 4


def _words(value: Any) -> Any:
    return [word.strip() for word in value.split(",") if word.strip()] if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_words)]


class Settings(BaseSettings):
    """Each field is described in docs/configuration.md."""

    model_config = SettingsConfigDict(env_prefix="UNBUNDLE_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_key: SecretStr | None = None
    admin_key: SecretStr | None = None

    data_dir: Path = Field(default_factory=lambda: user_data_path("unbundle"))
    database_url: SecretStr | None = None
    storage_url: str | None = None
    retention_hours: Seconds = 72
    review_retention_hours: Seconds | None = None
    keep_examples: bool | None = None
    adopt_store: str | None = None

    device: CommaList = Field(("auto",), min_length=1)
    checkpoint: Path = SHIPPED
    review_below: float | None = Field(None, ge=0, le=1)
    encoder_dir: Path | None = None
    continuity_model: str | None = None
    ocr_model: Path | None = None
    separator_barcodes: CommaList = ()
    workers: Count = Field(default_factory=lambda: cpu_count())
    model_workers: Count = Field(default_factory=lambda: math.ceil(cpu_count() / _CORES_PER_MODEL_WORKER))

    max_upload_mb: Seconds = 500
    max_pages: Count = Limits.pages
    max_image_pixels: Count = Limits.image_pixels
    max_stream_mb: Count = Limits.stream_bytes // MB
    max_decompressed_mb: Count = Limits.decompressed_bytes // MB
    max_output_mb: Count = Limits.output_bytes // MB
    max_memory_mb: Count = 2048
    max_step_seconds: Seconds = 120
    max_bundle_seconds: Seconds = 3600
    max_retrain_seconds: Seconds = 6 * 3600
    max_upload_pause_seconds: Seconds = 60
    min_free_mb: int = Field(100, ge=0)
    max_waiting: int = Field(16, ge=0)
    max_backlog: Count = 10_000

    watch: str = ""
    run_jobs: bool = True
    takeover_seconds: Seconds = 15
    shutdown_seconds: Count = 60
    webhook_hosts: CommaList = ()
    webhook_secret: SecretStr | None = None

    @field_validator("data_dir", "checkpoint", "encoder_dir", "ocr_model")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("webhook_secret")
    @classmethod
    def _signing_key(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is None:
            return None
        key = re.fullmatch(r"(?:whsec_)?((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/=]{4})?)", secret.get_secret_value())
        if not key or len(base64.b64decode(key[1])) < 16:
            raise ValueError('use at least 16 bytes in base64, as from: echo "whsec_$(openssl rand -base64 32)"')
        return secret

    @model_validator(mode="after")
    def _webhooks_are_signed(self) -> Self:
        if self.webhook_hosts and self.webhook_secret is None:
            raise ValueError("UNBUNDLE_WEBHOOK_HOSTS needs UNBUNDLE_WEBHOOK_SECRET, which signs each message")
        return self

    @property
    def review_hours(self) -> float:
        """How long a bundle waits for review. A retention time that the operator set holds for it too."""
        chosen = "retention_hours" in self.model_fields_set
        return self.review_retention_hours or (self.retention_hours if chosen else _REVIEW_HOURS)

    @property
    def holds_examples(self) -> bool:
        """Whether confirmed bundles stay longer, for retraining. Never past a time that the operator set."""
        return self.keep_examples is None and self.model_fields_set.isdisjoint(_RETENTION_TIMES)

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(separator_barcodes=self.separator_barcodes, ocr_model=self.ocr_model, limits=self.limits)

    @property
    def limits(self) -> Limits:
        return Limits(
            pages=self.max_pages,
            image_pixels=self.max_image_pixels,
            stream_bytes=self.max_stream_mb * MB,
            decompressed_bytes=self.max_decompressed_mb * MB,
            output_bytes=self.max_output_mb * MB,
        )


def load_settings(**overrides: Any) -> Settings:
    """Read the environment. An override that is not None wins over it."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        faults = (
            (f"UNBUNDLE_{str(fault['loc'][0]).upper()}: " if fault["loc"] else "")
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        )
        raise ServiceError("invalid_setting", "; ".join(faults)) from None
