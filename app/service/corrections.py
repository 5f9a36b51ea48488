"""A person confirms or corrects a bundle's ranges."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from app.errors import ServiceError, explain
from app.pipeline.packing import Delivery
from app.schemas.learning import Origin
from app.service.archives import store_archive
from app.service.bundles import refuse_protected
from app.service.context import Service
from app.service.examples import find, keep, labelled
from app.service.retention import expiring
from app.store import bundles as rows
from app.store import examples
from app.store.bundles import Record
from model.option_checks import check_options
from model.values import Range, SplitOptions

log = logging.getLogger("unbundle")


async def correct(service: Service, record: Record, ranges: Sequence[Range], seen_current: bool) -> str:
    """Export a finished bundle again with `ranges`, and give the new result.

    `seen_current` says that the caller was looking at the record's revision.
    """
    summary, asked = record.summary, record.order.options
    refuse_protected(summary.password_protected, "its ranges cannot be corrected")
    if not seen_current:
        raise _stale()
    options = SplitOptions(
        ranges=tuple(ranges), drop_blank_pages=asked.drop_blank_pages, drop_separators=asked.drop_separators
    )
    check_options(options, summary.pages)
    service.scratch.check_room()
    confirmed = expiring(service, summary).model_copy(update={"confirmed": True})
    async with service.scratch.workdir() as workdir, service.files.local(record.source) as source:
        delivery = Delivery(record.bundle_at(source), record.order, confirmed, workdir, service.settings.limits)
        split, packed = await service.pipeline.resplit(delivery, record.result, options)

        def save(connection: sa.Connection, columns: dict[str, Any]) -> bool:
            if saved := rows.update_revision(connection, summary.id, summary.revision, columns):
                examples.put(connection, labelled(confirmed, split.ranges, Origin.REVIEW))
            return saved

        save_row = partial(service.database.run, save, durable=True)
        if not await store_archive(service, delivery, packed, save_row, durable=True):
            raise _stale()
    await service.files.remove(str(record.archive))
    if service.settings.keep_examples:
        await _keep(service, summary.id)
    return packed.result


async def _keep(service: Service, bundle_id: str) -> None:
    """The correction is saved by now, so a failure here must not be reported as its own."""
    try:
        await keep(service, await find(service, bundle_id))
    except Exception as error:
        log.warning("example=%s was not kept, and will expire with its bundle: %s", bundle_id, explain(error).code)


def _stale() -> ServiceError:
    return ServiceError(
        "stale_revision", "Someone else has changed this bundle. Load it again, then redo your changes."
    )
