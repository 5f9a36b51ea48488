"""The database's identity, what was uploaded, where each part lies in its archive, and which parts were fetched."""

from secrets import token_hex

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    identity = op.create_table("identity", sa.Column("id", sa.String(32), primary_key=True))
    op.bulk_insert(identity, [{"id": token_hex(8)}])
    op.create_table(
        "fetched_parts",
        sa.Column("bundle_id", sa.String(32), primary_key=True),
        *(sa.Column(name, sa.Integer, primary_key=True, autoincrement=False) for name in ("revision", "part")),
    )
    # Before the result: SQLite reads through a long column to reach those after it.
    sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("bundles", recreate="always" if sqlite else "never") as table:
        for column in (sa.Column("upload_digest", sa.Text), sa.Column("part_places", sa.LargeBinary)):
            table.add_column(column, insert_before="result_json" if sqlite else None)
