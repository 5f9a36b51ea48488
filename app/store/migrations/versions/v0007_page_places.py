"""Where each page of a long bundle lies among its parts."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # Before the result: SQLite reads through a long column to reach those after it.
    sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("bundles", recreate="always" if sqlite else "never") as table:
        table.add_column(sa.Column("page_places", sa.LargeBinary), insert_before="result_json" if sqlite else None)
