"""Queries on retraining jobs. Each takes a connection, for `Database.run`."""

import time
from secrets import token_hex
from typing import Any

import sqlalchemy as sa

from app.schemas.bundles import Status
from app.schemas.learning import Retraining
from app.store.bundles import UNFINISHED
from app.store.tables import retrainings


def insert(connection: sa.Connection, job_id: str | None = None) -> Retraining:
    job_id = job_id or token_hex(16)
    row = {"id": job_id, "status": Status.QUEUED, "progress": 0, "created_at": time.time(), "outcome": {}}
    connection.execute(retrainings.insert(), row)
    return _retraining(row)


def get(connection: sa.Connection, job_id: str) -> Retraining | None:
    return next(iter(newest(connection, 1, id=job_id)), None)


def newest(connection: sa.Connection, limit: int, **equal: str) -> list[Retraining]:
    query = sa.select(retrainings).filter_by(**equal).order_by(retrainings.c.created_at.desc()).limit(limit)
    return [_retraining(row._asdict()) for row in connection.execute(query)]


def update_unfinished(connection: sa.Connection, job_id: str, values: dict[str, Any]) -> bool:
    """False if the job has ended or been cancelled, so that of two runs of one job only one ends it."""
    unfinished = retrainings.update().where(retrainings.c.id == job_id, retrainings.c.status.in_(UNFINISHED))
    return connection.execute(unfinished.values(values)).rowcount == 1


def _retraining(columns: dict[str, Any]) -> Retraining:
    return Retraining(**(columns["outcome"] | columns))
