"""The files of a mail or a portfolio, and their pages in its bundle."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # Before the result: SQLite reads through a long column to reach those after it.
    sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("bundles", recreate="always" if sqlite else "never") as table:
        table.add_column(sa.Column("members", sa.JSON), insert_before="result_json" if sqlite else None)
