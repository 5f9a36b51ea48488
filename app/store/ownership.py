"""A file store belongs to one database, because files that have no row are erased.

The store names its database in `owner.json`.
"""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from app.errors import ServiceError
from app.store import bundles, examples, models, tables
from app.store.database import Database
from app.store.files import FileStore

log = logging.getLogger("unbundle")

MARKER = "owner.json"
_FORMAT = 1
_BATCH = 500
_RECORDED: dict[str, Callable[[sa.Connection, Sequence[str]], set[str]]] = {
    bundles.FOLDER: bundles.existing,
    examples.FOLDER: examples.existing,
    models.FOLDER: models.existing,
}


@dataclass(frozen=True)
class Owner:
    """`left_alone` are the examples that the database did not know when it took the store. They are never erased."""

    database: str
    left_alone: Sequence[str] = ()


async def claim(database: Database, files: FileStore, adopt: str | None) -> None:
    """Mark a store as this database's, or refuse to use it. `adopt`, if it is the database's id, overrules a doubt."""
    identity = str(await database.run(_identity))
    owner = await _owner(files)
    if owner and owner.database == identity:
        return
    doubt = _FOREIGN if owner else await _doubt(database, files)
    if doubt and adopt != identity:
        # A replica that started at the same time may have marked the store, and begun to fill it.
        if (owner := await _owner(files)) and owner.database == identity:
            return
        raise _mismatch(doubt, identity)
    strangers = sorted(await unrecorded(database, files, examples.FOLDER))
    await files.write(MARKER, json.dumps({"format": _FORMAT, **asdict(Owner(identity, strangers))}).encode())
    if strangers:
        log.warning("%d examples in the file store are not in this database. They stay: see %s", len(strangers), MARKER)


async def check_owner(database: Database, files: FileStore) -> Owner | None:
    """Refuse a store that is another database's, and change nothing. None if it is not marked yet."""
    identity, owner = await database.run(_identity), await _owner(files)
    if owner and owner.database != identity:
        raise _mismatch(_FOREIGN, identity)
    return owner


async def unrecorded(database: Database, files: FileStore, folder: str) -> set[str]:
    """The names in one of the store's folders that have no row."""
    names = await files.names_in(folder)
    return set(names) - await _recorded(database, folder, names)


async def _recorded(database: Database, folder: str, names: Sequence[str]) -> set[str]:
    batches = (names[start : start + _BATCH] for start in range(0, len(names), _BATCH))
    return {name for batch in batches for name in await database.run(_RECORDED[folder], batch)}


async def _doubt(database: Database, files: FileStore) -> str | None:
    """Why a store with no mark may not be this database's. Ids are random, so one that both know settles it."""
    for folder in _RECORDED:
        if await _recorded(database, folder, await files.names_in(folder)):
            return None
    if any([await files.holds_files(folder) for folder in _RECORDED]):
        return "The file store holds files, and this database knows none of them."
    if await database.run(_needs_files):
        return "The file store holds none of this database's files. If it is a share, it may not be mounted."
    return None


def _needs_files(connection: sa.Connection) -> bool:
    return bool(bundles.count(connection) or examples.count(connection, kept=True) or models.newest(connection))


def _identity(connection: sa.Connection) -> str | None:
    """None for a database that has not been migrated yet."""
    if not sa.inspect(connection).has_table(tables.identity.name):
        return None
    return connection.scalar(sa.select(tables.identity.c.id))


async def _owner(files: FileStore) -> Owner | None:
    if (content := await files.read(MARKER)) is None:
        return None
    try:
        marker = json.loads(content)
        return Owner(marker["database"], marker["left_alone"])
    except (ValueError, KeyError, TypeError):
        raise ServiceError(
            "invalid_setting", f"{MARKER} in the file store cannot be read. Delete it, and start again."
        ) from None


_FOREIGN = "The file store belongs to another database."


def _mismatch(cause: str, identity: str | None) -> ServiceError:
    remedy = (
        "Set UNBUNDLE_DATABASE_URL (or UNBUNDLE_DATA_DIR) and UNBUNDLE_STORAGE_URL to a pair that belongs together, "
        "or give a new database an empty store."
    )
    override = f" To use these two all the same, start once with UNBUNDLE_ADOPT_STORE={identity}." if identity else ""
    return ServiceError("store_mismatch", f"{cause} Nothing was erased. {remedy}{override}")
