"""The model that the service would use, for the commands that run without one."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from app.settings import Settings

if TYPE_CHECKING:
    from app.store.checkpoints import Checkpoints


class ActiveModel:
    """It only reads: no database is made or migrated, and the store's libraries load only where there is one."""

    def __init__(self, settings: Settings, folder: Path, stack: ExitStack) -> None:
        self._settings, self._folder, self._stack = settings, folder, stack
        self._checkpoints: Checkpoints | None = None
        self._opening = asyncio.Lock()

    async def checkpoint(self) -> Path:
        """The file that scores the next bundle."""
        async with self._opening:
            self._checkpoints = self._checkpoints or await self._open()
        return await self._checkpoints.serving() if self._checkpoints else self._settings.checkpoint

    async def _open(self) -> "Checkpoints | None":
        settings = self._settings
        if settings.database_url is None and not any(settings.data_dir.glob("*.sqlite")):
            return None
        import sqlalchemy as sa

        from app.store.checkpoints import Checkpoints
        from app.store.database import Database
        from app.store.files import FileStore
        from app.store.tables import active_model

        database = Database(settings)
        exists = not database.is_sqlite or Path(str(database.url.database)).exists()
        with ExitStack() as opened:
            opened.callback(database.close)
            if not exists or not await database.run(lambda link: sa.inspect(link).has_table(active_model.name)):
                return None
            self._stack.push(opened.pop_all())
        return Checkpoints(settings.checkpoint, database, FileStore(settings, self._folder), self._folder)


@contextmanager
def open_active_model(settings: Settings, folder: Path) -> Iterator[ActiveModel]:
    """A retrained version's file is copied into `folder`."""
    with ExitStack() as stack:
        yield ActiveModel(settings, folder, stack)
