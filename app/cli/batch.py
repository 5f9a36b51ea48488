"""Many files to one folder, with the model loaded once."""

import asyncio
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.cli.printing import Report
from app.errors import Cause, cause_of, explain
from app.pipeline.packing import Packed
from app.pipeline.placing import free_names
from app.pipeline.request import SplitRequest
from app.pipeline.run import Pipeline, open_pipeline
from app.pipeline.together import together
from app.schemas.bundles import BundleResult
from app.settings import Settings


async def split_files(
    settings: Settings, files: Sequence[Path], output: Path, order: SplitRequest, as_json: bool
) -> bool:
    """A file that fails stops no other. False if any did."""
    output.mkdir(parents=True, exist_ok=True)
    report, waiting = Report(files, as_json), iter(enumerate(files))
    # Inside the output folder, so that a part appears there whole, by a rename.
    with tempfile.TemporaryDirectory(prefix=".unbundle-", dir=output) as scratch, report.progress:
        async with open_pipeline(settings) as pipeline:
            lanes = [_split_each(pipeline, waiting, Path(scratch), order, report) for _ in range(2 * settings.workers)]
            await together([*lanes, pipeline.models.start()] if order.options.uses_model else lanes)
    return not report.failures


async def _split_each(
    pipeline: Pipeline, waiting: Iterator[tuple[int, Path]], scratch: Path, order: SplitRequest, report: Report
) -> None:
    for index, path in waiting:
        workdir = scratch / str(index)
        workdir.mkdir()
        try:
            report.add(
                index, _publish(await pipeline.split_file(path, workdir, order, report.on_pages), scratch.parent)
            )
        except Exception as error:
            known = explain(error)
            if cause_of(known) is Cause.SURROUNDINGS:
                raise
            report.add(index, known)
        finally:
            await asyncio.to_thread(shutil.rmtree, workdir)


def _publish(packed: Packed, output: Path) -> BundleResult:
    names = free_names([name for name, _ in packed.files], output)
    for name, (_, path) in zip(names, packed.files, strict=True):
        path.rename(output / name)
    result = BundleResult.model_validate_json(packed.result)
    documents = [
        entry.model_copy(update={"filename": name}) for entry, name in zip(result.documents, names, strict=False)
    ]
    return result.model_copy(update={"documents": documents, "attachments": names[len(documents) :]})
