"""When bundles expire, and erasing them."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from app.schemas.bundles import BundleSummary
from app.service.context import Service
from app.store import bundles as rows
from app.store import examples
from app.store.bundles import folder_of

_BATCH = 500


async def erase(service: Service, bundle_id: str) -> None:
    await service.database.run(rows.expire, bundle_id, durable=True)
    await _remove(service, bundle_id)
    await service.database.scrub()


async def erase_expired(service: Service) -> None:
    await service.files.drop_copies()
    while expired := await service.database.run(rows.expired, _BATCH):
        for bundle_id in expired:
            await _remove(service, bundle_id)
        await service.database.scrub()


async def erase_orphans(service: Service) -> None:
    """Remove the files of a process that died before it could record them."""
    await _erase_orphans(service, "bundles", rows.existing)
    await _erase_orphans(service, examples.FOLDER, examples.existing)


async def _erase_orphans(service: Service, root: str, existing: Callable[..., set[str]]) -> None:
    names = await service.files.names_in(root)
    # Younger ones may be about to be recorded, or belong to a database that was left out of the settings by mistake.
    cutoff = time.time() - max(1, service.settings.retention_hours) * 3600
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        for name in set(batch) - await service.database.run(existing, batch):
            if await service.files.last_change(f"{root}/{name}") < cutoff:
                await service.files.remove(f"{root}/{name}")


def expiring(service: Service, summary: BundleSummary) -> BundleSummary:
    """The summary with its time to live starting now."""
    expires_at = datetime.now(UTC) + timedelta(hours=service.settings.retention_hours)
    return summary.model_copy(update={"expires_at": expires_at})


async def _remove(service: Service, bundle_id: str) -> None:
    await service.database.run(examples.delete_unless_kept, bundle_id)
    await service.files.remove(folder_of(bundle_id))
    await service.database.run(rows.delete, bundle_id)
