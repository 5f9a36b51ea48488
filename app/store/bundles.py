"""Queries on bundles. Each takes a connection, for `Database.run`."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa
from pydantic import TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from app.pipeline.request import SplitRequest
from app.pipeline.search_text import folded
from app.schemas.bundles import BundleResult, BundleSummary, Failure, Progress, Status
from app.store.tables import bundles
from pdfio.bundle import Bundle, Member

FOLDER = "bundles"
UNFINISHED = (Status.QUEUED, Status.RUNNING)
_WITHOUT_RESULT = [column for column in bundles.c if column.name not in ("result_json", "search_text")]
_DETAILS = ("intake_warnings", "members", "part_places", "page_places")
_SUMMARY = [column for column in _WITHOUT_RESULT if column.name not in _DETAILS]
_MEMBERS = TypeAdapter(tuple[Member, ...])


class ListOrder(StrEnum):
    NEWEST = "newest"
    OLDEST = "oldest"
    LEAST_SURE = "least_sure"


_ORDER_BY: dict[ListOrder, tuple[Any, ...]] = {
    ListOrder.NEWEST: (bundles.c.created_at.desc(),),
    ListOrder.OLDEST: (bundles.c.created_at,),
    ListOrder.LEAST_SURE: (bundles.c.confidence.nulls_last(), bundles.c.created_at),
}


@dataclass(frozen=True)
class Record:
    """A stored bundle. `source` and `archive` are keys in the file store; `archive` is None until it is done."""

    summary: BundleSummary
    order: SplitRequest
    intake_warnings: tuple[str, ...] = ()
    webhook_url: str | None = None
    archive: str | None = None
    result_json: str | None = None
    upload_digest: str | None = None
    part_places: bytes | None = None
    members: tuple[Member, ...] = ()
    page_places: bytes | None = None

    @property
    def source(self) -> str:
        return source_of(self.summary.id)

    @property
    def result(self) -> BundleResult:
        if self.result_json:
            return BundleResult.model_validate_json(self.result_json)
        return BundleResult(**dict(self.summary))

    def bundle_at(self, path: Path) -> Bundle:
        return Bundle(path, self.summary.pages, warnings=self.intake_warnings, members=self.members)


def folder_of(bundle_id: str) -> str:
    return f"{FOLDER}/{bundle_id}"


def source_of(bundle_id: str) -> str:
    return f"{folder_of(bundle_id)}/source.pdf"


def stored_places(archive: str, places: bytes) -> bytes:
    """They name their archive: during an upgrade, a replica of release 0.1.0 may replace it and leave them."""
    return archive.encode() + places


def insert(connection: sa.Connection, record: Record, more: dict[str, Any]) -> Record:
    """Gives the record as it is stored, without its result."""
    summary = record.summary
    row = {
        **summary.model_dump(include={"id", "status", "filename", "pages", "password_protected", "revision"}),
        "pages_done": 0,
        "needs_review": False,
        "confirmed": False,
        "created_at": summary.created_at.timestamp(),
        "webhook_url": record.webhook_url,
        "upload_digest": record.upload_digest,
        "intake_warnings": record.intake_warnings,
        "members": _MEMBERS.dump_python(record.members, mode="json"),
        "search_text": folded(summary.filename),
        "order_json": record.order.to_json(),
    }
    connection.execute(bundles.insert(), row | more)
    return cast(Record, _find(connection, bundles.c.id == summary.id, with_result=False))


def get(connection: sa.Connection, bundle_id: str, with_result: bool = True) -> Record | None:
    """A result grows with its bundle, so a caller that needs one page or one part leaves it out."""
    return _find(connection, bundles.c.id == bundle_id, unexpired(), with_result=with_result)


def get_by_key(connection: sa.Connection, idempotency_key: str) -> Record | None:
    found = _find(connection, bundles.c.idempotency_key == idempotency_key, unexpired())
    if found is None:
        # An expired bundle may not have been erased yet, and must not hold on to its key.
        holder = bundles.update().where(bundles.c.idempotency_key == idempotency_key, ~unexpired())
        connection.execute(holder.values(idempotency_key=None))
    return found


def page(
    connection: sa.Connection,
    filters: dict[str, Any],
    order: ListOrder,
    limit: int,
    offset: int,
    more: Sequence[sa.ColumnElement[bool]] = (),
) -> tuple[list[BundleSummary], int]:
    """Some of the bundles whose columns equal `filters`, and how many there are in all."""
    conditions = [
        unexpired(),
        *more,
        *(bundles.c[name] == value for name, value in filters.items() if value is not None),
    ]
    query = sa.select(*_SUMMARY).where(*conditions).order_by(*_ORDER_BY[order], bundles.c.id)
    rows = connection.execute(query.limit(limit).offset(offset))
    return [_summary(row) for row in rows], _count(connection, *conditions)


def count(connection: sa.Connection) -> int:
    return _count(connection, unexpired())


def count_expiring_unreviewed(connection: sa.Connection, before: float) -> int:
    return _count(connection, bundles.c.needs_review == sa.true(), bundles.c.expires_at.between(time.time(), before))


def count_queued(connection: sa.Connection) -> int:
    return _count(connection, bundles.c.status == Status.QUEUED)


def update_unfinished(connection: sa.Connection, bundle_id: str, values: dict[str, Any]) -> bool:
    """False if the job has ended or been deleted, so that of two runs of one job only one ends it."""
    return _update(connection, values, bundles.c.id == bundle_id, bundles.c.status.in_(UNFINISHED))


def update_revision(connection: sa.Connection, bundle_id: str, revision: int, values: dict[str, Any]) -> bool:
    """False if the bundle is no longer at `revision`."""
    return _update(connection, values, bundles.c.id == bundle_id, bundles.c.revision == revision)


def set_expiry(connection: sa.Connection, bundle_id: str, revision: int, expires_at: datetime) -> None:
    """In the row and in its result, unless the bundle is no longer at `revision`."""
    query = sa.select(bundles.c.result_json).where(bundles.c.id == bundle_id, bundles.c.revision == revision)
    if stored := connection.scalar(query):
        result = json.loads(stored) | {"expires_at": to_jsonable_python(expires_at)}
        values = {"expires_at": expires_at.timestamp(), "result_json": to_json(result).decode()}
        update_revision(connection, bundle_id, revision, values)


def expired(connection: sa.Connection, after: str, limit: int) -> list[tuple[str, bool]]:
    """The ids that sort `after` one, each with whether its bundle was waiting for review."""
    query = sa.select(bundles.c.id, bundles.c.needs_review).where(
        bundles.c.expires_at <= time.time(), bundles.c.id > after
    )
    return [(row.id, row.needs_review) for row in connection.execute(query.order_by(bundles.c.id).limit(limit))]


def confirmed(connection: sa.Connection, ids: Collection[str]) -> dict[str, bool]:
    """Whether each of these is confirmed. One that has expired or been deleted is left out."""
    query = sa.select(bundles.c.id, bundles.c.confirmed).where(bundles.c.id.in_(ids), unexpired())
    return {row.id: row.confirmed for row in connection.execute(query)}


def existing(connection: sa.Connection, ids: Sequence[str]) -> set[str]:
    return set(connection.scalars(sa.select(bundles.c.id).where(bundles.c.id.in_(ids))))


def expire(connection: sa.Connection, bundle_id: str) -> bool:
    """Hide a bundle and end its job. Its row stays until its files are gone, so that erasing can be resumed."""
    hidden = {"expires_at": 0, "status": Status.FAILED, "revision": -1, "needs_review": False}
    return _update(connection, hidden, bundles.c.id == bundle_id)


def delete(connection: sa.Connection, bundle_id: str) -> None:
    connection.execute(bundles.delete().where(bundles.c.id == bundle_id))


def unexpired() -> sa.ColumnElement[bool]:
    return sa.or_(bundles.c.expires_at.is_(None), bundles.c.expires_at > time.time())


def _count(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(bundles).where(*conditions)).scalar_one()


def _update(connection: sa.Connection, values: dict[str, Any], *conditions: sa.ColumnElement[bool]) -> bool:
    return connection.execute(bundles.update().where(*conditions).values(values)).rowcount == 1


def _find(connection: sa.Connection, *conditions: sa.ColumnElement[bool], with_result: bool = True) -> Record | None:
    result = bundles.c.result_json if with_result else sa.null().label("result_json")
    row = connection.execute(sa.select(*_WITHOUT_RESULT, result).where(*conditions)).first()
    if row is None:
        return None
    return Record(
        _summary(row),
        SplitRequest.from_json(row.order_json),
        tuple(row.intake_warnings),
        webhook_url=row.webhook_url,
        archive=row.archive,
        result_json=row.result_json,
        upload_digest=row.upload_digest,
        part_places=_places(row),
        members=_MEMBERS.validate_python(row.members or ()),
        page_places=row.page_places,
    )


def _places(row: sa.Row[*tuple[Any, ...]]) -> bytes | None:
    stored, archive = row.part_places or b"", str(row.archive).encode()
    return stored.removeprefix(archive) if stored.startswith(archive) else None


def _summary(row: sa.Row[*tuple[Any, ...]]) -> BundleSummary:
    columns = row._asdict()
    for name in ("created_at", "expires_at"):
        columns[name] = columns[name] and datetime.fromtimestamp(columns[name], UTC)
    return BundleSummary(
        **columns,
        metadata=json.loads(row.order_json).get("metadata"),
        progress=Progress(pages_done=row.pages_done, pages=row.pages),
        error=Failure(code=row.error_code, detail=row.error_detail) if row.status == Status.FAILED else None,
    )
