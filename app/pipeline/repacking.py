"""Packing a bundle again as a person wants it. What has not changed is taken from its earlier archive."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.options import TextLayer
from app.pipeline import pdf_steps
from app.pipeline.arrangement import Arrangement
from app.pipeline.corrected import Change, runs_of
from app.pipeline.finishing import Finished, layers_in_archive
from app.pipeline.packing import Packed
from app.pipeline.steps import Steps
from model.values import Document, Gap


async def repack(steps: Steps, change: Change, archive: Path) -> Packed:
    split = change.split(await _describe(steps, change))
    delivery = replace(
        steps.delivery,
        gaps=await _gaps(steps, change),
        bookmarks=await steps.bookmarks() if change.needs_source else (),
        finished=await _text_layers(steps, change, archive),
        amendments=change.amendments(archive),
    )
    return await steps.run(pdf_steps.export, split, change.before.model, delivery)


async def _describe(steps: Steps, change: Change) -> Sequence[Document]:
    """The documents whose pages have changed."""
    if not (changed := list(change.to_read.values())):
        return ()
    profiles = await steps.read(sorted(page for pages in changed for page in pages))
    asked = steps.delivery.order.options
    documents = await steps.run(pdf_steps.describe, profiles.slices, profiles.pages, changed, asked)
    parts = [change.to_read.get(index, part) for index, part in enumerate(change.arrangement.parts)]
    return await steps.add_fields(documents, profiles, parts, list(change.to_read))


async def _gaps(steps: Steps, change: Change) -> tuple[Gap, ...]:
    gaps = {entry.before: Gap(entry.after, entry.before, entry.probability) for entry in change.before.continuity}
    if steps.delivery.order.options.continuity and change.needs_source:
        for run in change.joined():
            gaps |= {gap.before: gap for gap in await steps.gaps(run)}
    return tuple(gaps[page] for page in sorted(gaps))


async def _text_layers(steps: Steps, change: Change, archive: Path) -> Finished:
    """The layers of the earlier parts, and new ones for pages that were in none."""
    delivery = steps.delivery
    if delivery.order.text_layer is TextLayer.KEEP or not change.needs_source:
        return Finished(text_before=change.before.text_added)
    if not change.has_archive:
        return (await steps.read_and_finish(range(delivery.bundle.pages)))[1]
    former, password = Arrangement.of(change.before), delivery.password or ""
    earlier = archive, former.parts, change.before.text_added, password, delivery.workdir, delivery.limits
    pieces = [await steps.run(layers_in_archive, *earlier)]
    for run in runs_of(former.dropped - change.arrangement.dropped):
        pieces.append((await steps.read_and_finish(run))[1])
    return Finished.joined(pieces)
