"""Queries on examples. Each takes a connection, for `Database.run`."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from app.schemas.learning import Example
from app.store import bundles
from app.store.tables import examples

FOLDER = "examples"


def folder_of(example_id: str) -> str:
    return f"{FOLDER}/{example_id}"


def own_file(example_id: str) -> str:
    return f"{folder_of(example_id)}/source.pdf"


def source_of(example: Example) -> str:
    return own_file(example.id) if example.kept else bundles.source_of(example.id)


def put(connection: sa.Connection, example: Example) -> None:
    """Add an example, or give new ranges to the one with its id. One that is kept stays kept."""
    labels = example.model_dump(include={"ranges", "fields", "page_order"})
    labels["labelled_at"] = example.labelled_at.timestamp()
    expires_at = example.expires_at and example.expires_at.timestamp()
    unless_kept = sa.case((examples.c.expires_at.is_not(None), sa.cast(expires_at, sa.Double)))
    relabel = examples.update().where(examples.c.id == example.id).values(**labels, expires_at=unless_kept)
    if not connection.execute(relabel).rowcount:
        facts = example.model_dump(include={"id", "origin", "filename"})
        connection.execute(examples.insert().values(**facts, **labels, expires_at=expires_at))


def get(connection: sa.Connection, example_id: str) -> Example | None:
    row = connection.execute(sa.select(examples).where(examples.c.id == example_id, _unexpired())).first()
    return Example(**row._asdict()) if row else None


def newest(
    connection: sa.Connection, kept: bool | None = None, limit: int | None = None, offset: int = 0
) -> list[Example]:
    query = sa.select(examples).where(*_filters(kept)).order_by(examples.c.labelled_at.desc(), examples.c.id)
    return [Example(**row._asdict()) for row in connection.execute(query.limit(limit).offset(offset))]


def count(connection: sa.Connection, kept: bool | None) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(examples).where(*_filters(kept))).scalar_one()


def kinds(connection: sa.Connection) -> set[str]:
    labelled = connection.scalars(sa.select(examples.c.fields).where(examples.c.fields.is_not(None), _unexpired()))
    return {kind for documents in labelled for fields in documents if (kind := fields.get("kind"))}


def keep(connection: sa.Connection, example_id: str) -> Example | None:
    connection.execute(examples.update().where(examples.c.id == example_id, _unexpired()).values(expires_at=None))
    return get(connection, example_id)


def existing(connection: sa.Connection, ids: Sequence[str]) -> set[str]:
    """Those of `ids` that have a file of their own."""
    return set(connection.scalars(sa.select(examples.c.id).where(examples.c.id.in_(ids), *_filters(kept=True))))


def hide(connection: sa.Connection, example_id: str) -> bool:
    """Its row stays until its file is gone, so that erasing can be resumed."""
    return connection.execute(examples.update().where(examples.c.id == example_id).values(expires_at=0)).rowcount == 1


def delete(connection: sa.Connection, example_id: str) -> None:
    connection.execute(examples.delete().where(examples.c.id == example_id))


def hidden(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(examples.c.id).where(examples.c.expires_at == 0)))


def delete_unless_kept(connection: sa.Connection, example_id: str) -> None:
    connection.execute(examples.delete().where(examples.c.id == example_id, examples.c.expires_at.is_not(None)))


def _unexpired() -> sa.ColumnElement[bool]:
    return sa.func.coalesce(examples.c.expires_at > time.time(), sa.true())


def _filters(kept: bool | None) -> list[sa.ColumnElement[bool]]:
    is_kept = examples.c.expires_at.is_(None)
    return [_unexpired()] if kept is None else [_unexpired(), is_kept if kept else ~is_kept]
