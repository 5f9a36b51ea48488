"""Finding and counting bundles. Each query takes a connection, for `Database.run`."""

from collections.abc import Sequence

import sqlalchemy as sa

from app.pipeline.search_text import folded
from app.schemas.bundles import BundleCounts, Status
from app.store.bundles import UNFINISHED, unexpired
from app.store.tables import bundles


def matching(words: str, ids: Sequence[str] = ()) -> list[sa.ColumnElement[bool]]:
    """Conditions on bundles: they hold each of the `words`, and are among `ids` if any are given."""
    conditions = [bundles.c.search_text.contains(word, autoescape=True) for word in folded(words).split()]
    return [*conditions, bundles.c.id.in_(ids)] if ids else list(conditions)


def counts(connection: sa.Connection, words: str) -> BundleCounts:
    groups = {
        "all": sa.true(),
        "needs_review": bundles.c.needs_review,
        "confirmed": bundles.c.confirmed,
        "unfinished": bundles.c.status.in_(UNFINISHED),
        "failed": bundles.c.status == Status.FAILED,
    }
    query = sa.select(*(sa.func.count().filter(condition).label(name) for name, condition in groups.items()))
    row = connection.execute(query.select_from(bundles).where(unexpired(), *matching(words))).one()
    return BundleCounts(**row._asdict())
