"""Which model serves, and the local file of each version."""

import asyncio
import logging
import shutil
from pathlib import Path

from app.errors import ServiceError
from app.schemas.learning import ModelVersion
from app.store import models as rows
from app.store.database import Database
from app.store.files import FileStore
from model.errors import ModelError
from model.head.checkpoint import load_checkpoint

log = logging.getLogger("unbundle")


class Checkpoints:
    """The database is asked for each bundle, so every process switches at the moment that a change is committed.

    A version's file never changes, so a bundle that has been given one is scored by it alone.
    """

    def __init__(self, base: Path, database: Database, files: FileStore, folder: Path) -> None:
        self._base, self._database, self._files, self._folder = base, database, files, folder
        self._local: dict[str, Path | None] = {}
        self._fetching = asyncio.Lock()

    async def serving(self) -> Path:
        return await self.serving_when(await self._database.run(rows.active))

    async def serving_when(self, active: str | None) -> Path:
        """After an upgrade that changes the features, the base serves until the next retraining."""
        return (active and await self._fetch(active)) or self._base

    async def versions(self) -> list[ModelVersion]:
        """The newest first, and the base last."""
        serving, base = await self.serving(), await version_of(self._base)
        retrained = [row for row in await self._database.run(rows.newest) if row["version"] != base]
        files = [await self._fetch(row["version"]) for row in retrained]
        return [
            *(
                ModelVersion(**row, active=file == serving, base=False, usable=file is not None)
                for row, file in zip(retrained, files, strict=True)
            ),
            ModelVersion(version=base, active=serving not in files, base=True, usable=True),
        ]

    async def outdated_by(self) -> str | None:
        """The base's version, if the active version rests on another base and none has been trained on this one."""
        base, active = await version_of(self._base), await self._database.run(rows.active)
        if active in (None, base):
            return None
        for row in await self._database.run(rows.newest):
            if (file := await self._fetch(row["version"])) and await asyncio.to_thread(_base_of, file) == base:
                return None
        return base

    async def file_of(self, version: str) -> Path:
        """It reads no other version's file, so a rollback works even if the active one has been lost."""
        if version == await version_of(self._base):
            return self._base
        if version not in (row["version"] for row in await self._database.run(rows.newest)):
            raise ServiceError("not_found", "No model has this version. GET /admin/models lists them.")
        if not (file := await self._fetch(version)):
            raise ServiceError("model_outdated", "This model was trained on another release's features. Retrain.")
        return file

    async def activate(self, version: str) -> None:
        is_base = await self.file_of(version) == self._base
        await self._database.run(rows.activate, None if is_base else version, durable=True)
        log.info("model=%s was activated", version)

    async def _fetch(self, version: str) -> Path | None:
        """None if this release cannot load it."""
        if version not in self._local:
            async with self._fetching:
                if version not in self._local:
                    self._local[version] = await self._download(version)
        return self._local[version]

    async def _download(self, version: str) -> Path | None:
        path = self._folder / f"{version}.safetensors"
        async with self._files.local(rows.file_of(version)) as stored:
            await asyncio.to_thread(shutil.copyfile, stored, path)
        try:
            await version_of(path)
        except ModelError:
            log.warning("model=%s cannot be loaded by this release, and will not serve. Retrain.", version)
            return None
        log.info("model=%s was loaded", version)
        return path


async def version_of(checkpoint: Path) -> str:
    return await asyncio.to_thread(lambda: load_checkpoint(checkpoint).version)


def _base_of(checkpoint: Path) -> str | None:
    return load_checkpoint(checkpoint).metrics.get("base")
