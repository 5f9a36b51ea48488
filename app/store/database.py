"""The database: SQLite in the data folder, or Postgres."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from app.errors import ServiceError, explain
from app.settings import Settings

T = TypeVar("T")

_CONNECTIONS = 5
_WAIT_SECONDS, _SHORTEST_IDLE_SECONDS = 30, 5
# A server that has vanished is given up after about half a minute, where TCP would wait for hours.
POSTGRES_CONNECTION = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": _WAIT_SECONDS * 1000,
}
_MIGRATION_LOCK = 0x756E62756E646C65


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = _url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            self.url,
            # Parameters hold text from documents, and would otherwise appear in error messages.
            hide_parameters=True,
            pool_size=_CONNECTIONS,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": _WAIT_SECONDS} if self.is_sqlite else POSTGRES_CONNECTION,
        )
        # A frozen host keeps its locks until Postgres ends its transaction, which must come before its takeover.
        self.idle_seconds = max(_SHORTEST_IDLE_SECONDS, settings.takeover_seconds / 2)
        sa.event.listen(self.engine, "connect", _configure_sqlite if self.is_sqlite else self._configure_postgres)
        # Threads of its own, so that slow transfers to a bucket never hold up a query.
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "database")

    async def run(self, work: Callable[..., T], *arguments: Any, durable: bool = False) -> T:
        """Call `work(connection, *arguments)` in one transaction, off the event loop.

        Every commit survives the death of the process. One that is `durable` also survives a power cut.
        """
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, work, arguments, durable)

    async def migrate(self) -> None:
        try:
            await self.run(self._upgrade)
        except CommandError:
            raise ServiceError(
                "invalid_setting", "The database was written by a newer Unbundle. Upgrade, or restore a backup."
            ) from None

    async def scrub(self) -> None:
        """Empty SQLite's log, which still holds the rows that were deleted."""
        if self.is_sqlite:
            await self.run(lambda connection: connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all())

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()

    def _run(self, work: Callable[..., T], arguments: tuple[Any, ...], durable: bool) -> T:
        try:
            with self.engine.begin() as connection:
                if self.is_sqlite and connection.info.get("durable") != durable:
                    connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                    connection.info["durable"] = durable
                return work(connection, *arguments)
        except sa.exc.DBAPIError as error:
            if not (isinstance(error, sa.exc.OperationalError) or error.connection_invalidated):
                raise
            if (known := explain(error)).code == "disk_full":
                raise known from error
            raise ServiceError(
                "store_unavailable", "The database does not answer. Check that it runs, and UNBUNDLE_DATABASE_URL."
            ) from error

    def _configure_postgres(self, connection: Any, _record: Any) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = {round(self.idle_seconds * 1000)}")
        connection.execute(f"SET statement_timeout = {round((_WAIT_SECONDS + self.idle_seconds) * 1000)}")
        connection.commit()

    def _upgrade(self, connection: sa.Connection) -> None:
        if not self.is_sqlite:
            # A migration may be long, and loads its code between statements.
            connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '2min'")
        # Replicas that start together take turns.
        lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
        connection.exec_driver_sql(lock)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "unbundle.sqlite"))
    text = settings.database_url.get_secret_value()
    if not text.startswith(("postgres://", "postgresql://", "postgresql+psycopg://", "sqlite:///")):
        raise ServiceError(
            "invalid_setting", "UNBUNDLE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME."
        )
    url = sa.make_url(text)
    return url if url.drivername == "sqlite" else url.set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: Any, _record: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA secure_delete=ON")
