"""Which parts of a bundle that waits for review have been fetched. Each takes a connection, for `Database.run`."""

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from app.store.tables import fetched_parts


def add(connection: sa.Connection, bundle_id: str, revision: int, part: int) -> int:
    """How many different parts have been fetched, with this one."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    result = {"bundle_id": bundle_id, "revision": revision}
    connection.execute(insert(fetched_parts).values(**result, part=part).on_conflict_do_nothing())
    return connection.execute(sa.select(sa.func.count()).select_from(fetched_parts).filter_by(**result)).scalar_one()


def forget(connection: sa.Connection, bundle_id: str) -> None:
    connection.execute(fetched_parts.delete().where(fetched_parts.c.bundle_id == bundle_id))
