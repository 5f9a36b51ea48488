"""The tables as they are today. A change here needs a migration; a test compares the two."""

import sqlalchemy as sa

metadata = sa.MetaData()

# Times are seconds since the epoch, which SQLite and Postgres compare alike.
bundles = sa.Table(
    "bundles",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("pages", sa.Integer, nullable=False),
    sa.Column("pages_done", sa.Integer, nullable=False),
    sa.Column("confidence", sa.Double),
    sa.Column("needs_review", sa.Boolean, nullable=False),
    sa.Column("confirmed", sa.Boolean, nullable=False),
    sa.Column("password_protected", sa.Boolean, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("error_code", sa.Text),
    sa.Column("error_detail", sa.Text),
    sa.Column("created_at", sa.Double, nullable=False, index=True),
    sa.Column("expires_at", sa.Double, index=True),
    sa.Column("idempotency_key", sa.Text, unique=True),
    sa.Column("webhook_url", sa.Text),
    sa.Column("archive", sa.Text),
    sa.Column("intake_warnings", sa.JSON, nullable=False),
    sa.Column("order_json", sa.Text, nullable=False),
    sa.Column("upload_digest", sa.Text),
    sa.Column("part_places", sa.LargeBinary),
    sa.Column("members", sa.JSON),
    sa.Column("page_places", sa.LargeBinary),
    sa.Column("result_json", sa.Text),
    sa.Column("search_text", sa.Text),
    sa.Index("ix_bundles_status", "status", "created_at"),
    sa.Index("ix_bundles_review", "needs_review", "confidence"),
)

# Only for bundles that wait longer for review until their parts are out.
fetched_parts = sa.Table(
    "fetched_parts",
    metadata,
    sa.Column("bundle_id", sa.String(32), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("part", sa.Integer, primary_key=True, autoincrement=False),
)

# The bundles that a watched folder has still to deliver, and the pages of those that are confirmed.
deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("bundle_id", sa.String(32), primary_key=True),
    sa.Column("confirmed_json", sa.Text),
)

# One row, which the file store names as its owner.
identity = sa.Table("identity", metadata, sa.Column("id", sa.String(32), primary_key=True))

# Each process that runs jobs raises its `beat` for as long as it lives.
executors = sa.Table(
    "executors",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("beat", sa.BigInteger, nullable=False),
)

# One that is kept has no expiry and a file of its own. The others read the file of the bundle with their id.
examples = sa.Table(
    "examples",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("origin", sa.String(16), nullable=False),
    sa.Column("filename", sa.Text, nullable=False),
    sa.Column("labelled_at", sa.Double, nullable=False, index=True),
    sa.Column("expires_at", sa.Double),
    sa.Column("ranges", sa.JSON, nullable=False),
    sa.Column("fields", sa.JSON(none_as_null=True)),
    sa.Column("page_order", sa.JSON(none_as_null=True)),
)

retrainings = sa.Table(
    "retrainings",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("progress", sa.Double, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("outcome", sa.JSON, nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("version", sa.String(32), primary_key=True),
    sa.Column("retraining_id", sa.String(32), nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
)

# One row. With no `version`, UNBUNDLE_CHECKPOINT serves.
active_model = sa.Table(
    "active_model", metadata, sa.Column("id", sa.Integer, primary_key=True), sa.Column("version", sa.String(32))
)
