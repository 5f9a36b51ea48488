"""The bundles whose documents a watched folder has still to deliver."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "deliveries", sa.Column("bundle_id", sa.String(32), primary_key=True), sa.Column("confirmed_json", sa.Text)
    )
