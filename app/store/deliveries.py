"""The bundles that a watched folder has still to deliver. Each query takes a connection, for `Database.run`.

A row outlives its bundle, so that a confirmation is carried out even if the bundle is erased first. So it holds page
numbers, and no text.
"""

from collections.abc import Collection

import sqlalchemy as sa

from app.pipeline.arrangement import Arrangement
from app.schemas.corrections import Correction
from app.store.tables import deliveries


def add(connection: sa.Connection, bundle_id: str) -> None:
    connection.execute(deliveries.insert().values(bundle_id=bundle_id))


def is_owed(connection: sa.Connection, bundle_id: str) -> bool:
    return connection.scalar(sa.select(deliveries.c.bundle_id).filter_by(bundle_id=bundle_id)) is not None


def confirm(connection: sa.Connection, bundle_id: str, pages: Arrangement | None) -> None:
    """None takes a confirmation back. Nothing happens for a bundle that no folder waits for."""
    stored = pages and pages.as_correction().model_dump_json()
    connection.execute(deliveries.update().filter_by(bundle_id=bundle_id).values(confirmed_json=stored))


def confirmation(connection: sa.Connection, bundle_id: str) -> Correction | None:
    stored = connection.scalar(sa.select(deliveries.c.confirmed_json).filter_by(bundle_id=bundle_id))
    return Correction.model_validate_json(stored) if stored else None


def confirmed(connection: sa.Connection, ids: Collection[str]) -> set[str]:
    conditions = deliveries.c.bundle_id.in_(ids), deliveries.c.confirmed_json.is_not(None)
    return set(connection.scalars(sa.select(deliveries.c.bundle_id).where(*conditions)))


def forget(connection: sa.Connection, bundle_id: str) -> None:
    connection.execute(deliveries.delete().filter_by(bundle_id=bundle_id))
