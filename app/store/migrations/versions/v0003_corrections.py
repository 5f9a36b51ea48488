"""The text by which bundles are found, and the fields and page order of examples."""

import json

import sqlalchemy as sa
from alembic import op

from app.pipeline.search_text import folded

revision = "0003"
down_revision = "0002"

_SEARCHED = ("filename", "date", "reference", "title")


def upgrade() -> None:
    op.add_column("examples", sa.Column("fields", sa.JSON))
    op.add_column("examples", sa.Column("page_order", sa.JSON))
    op.add_column("bundles", sa.Column("search_text", sa.Text))
    bundles = sa.table("bundles", *map(sa.column, ("id", "filename", "result_json", "search_text")))
    connection = op.get_bind()
    for bundle_id, filename in connection.execute(sa.select(bundles.c.id, bundles.c.filename)).all():
        result = connection.scalar(sa.select(bundles.c.result_json).where(bundles.c.id == bundle_id))
        documents = json.loads(result)["documents"] if result else []
        text = " ".join([filename, *(document.get(name) or "" for document in documents for name in _SEARCHED)])
        connection.execute(bundles.update().where(bundles.c.id == bundle_id).values(search_text=folded(text)))
