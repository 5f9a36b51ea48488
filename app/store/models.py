"""Queries on retrained models. Each takes a connection, for `Database.run`. A version of None is the base model."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from app.store.tables import active_model, models

FOLDER = "models"


def file_of(version: str) -> str:
    return f"{FOLDER}/{version}.safetensors"


def existing(connection: sa.Connection, names: Sequence[str]) -> set[str]:
    """Those of the folder's file names that belong to a version."""
    files = {file_of(version) for version in connection.scalars(sa.select(models.c.version))}
    return {name for name in names if f"{FOLDER}/{name}" in files}


def add(connection: sa.Connection, version: str, retraining_id: str) -> None:
    """The same examples give the same weights, so a version may come again after a rollback."""
    if not connection.scalar(sa.select(models.c.version).where(models.c.version == version)):
        connection.execute(models.insert().values(version=version, retraining_id=retraining_id, created_at=time.time()))


def newest(connection: sa.Connection) -> list[dict[str, Any]]:
    return [row._asdict() for row in connection.execute(sa.select(models).order_by(models.c.created_at.desc()))]


def active(connection: sa.Connection) -> str | None:
    return connection.scalar(sa.select(active_model.c.version))


def activate(connection: sa.Connection, version: str | None) -> None:
    connection.execute(active_model.update().values(version=version))


def succeed(connection: sa.Connection, version: str, predecessor: str | None) -> bool:
    """Activate `version`, unless `predecessor` is no longer the active one."""
    unchanged = active_model.update().where(active_model.c.version.is_not_distinct_from(predecessor))
    return connection.execute(unchanged.values(version=version)).rowcount == 1
