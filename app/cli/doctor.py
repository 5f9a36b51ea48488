"""Try each part of an installation for real."""

import asyncio
import shutil
from collections.abc import Awaitable
from importlib.metadata import version
from pathlib import Path

from app.errors import explain
from app.pipeline.request import SplitRequest
from app.pipeline.run import Pipeline, open_pipeline
from app.settings import MB, Settings, load_settings
from app.store.checkpoints import version_of
from app.store.database import Database
from app.store.files import FileStore
from app.store.ownership import check_owner
from app.store.scratch import Scratch, open_scratch
from pdfio.scan.recogniser import check_ocr

_TOOLKIT = (
    "This container sees no GPU. To use one, install the NVIDIA Container Toolkit on the host, and start the GPU "
    "image with `docker compose --profile gpu up api-gpu` or `docker run --gpus all`."
)
_DRIVER = "The driver shows a GPU, but the model runs on the CPU. Set UNBUNDLE_DEVICE=cuda to learn why."


async def diagnose(root: Path = Path("/")) -> bool:
    """Print a line for each check. False if any failed."""
    settings = load_settings()
    print(f"Unbundle {version('unbundle')}, {settings.workers} PDF processes")
    with open_scratch(settings) as scratch:
        async with open_pipeline(settings) as pipeline:
            passed = [
                await _check("data folder", _data_folder(settings, scratch)),
                await _check("database", _database(settings)),
                await _check("file store", _file_store(settings, scratch)),
                await _check("checkpoint", _checkpoint(pipeline)),
                await _check("encoder", _encoder(pipeline, root)),
                await _check("OCR", _ocr(pipeline)),
            ]
            if all(passed):
                passed.append(await _check("split", _split(pipeline, scratch)))
    if _in_container(root) and not _sees_gpu(root):
        print(f"note    {_TOOLKIT}")
    return all(passed)


async def _check(name: str, check: Awaitable[str]) -> bool:
    try:
        print(f"ok      {name}: {await check}", flush=True)
    except Exception as error:
        print(f"FAILED  {name}: {explain(error)} {getattr(error, 'remote_trace', '')}".rstrip(), flush=True)
        return False
    return True


async def _data_folder(settings: Settings, scratch: Scratch) -> str:
    scratch.check_room()
    return f"{settings.data_dir}, {shutil.disk_usage(scratch.path).free / (1024 * MB):.1f} GB free"


async def _database(settings: Settings) -> str:
    database = Database(settings)
    try:
        await database.run(lambda connection: connection.exec_driver_sql("SELECT 1").all())
    finally:
        await asyncio.to_thread(database.close)
    return database.url.set(query={}).render_as_string(hide_password=True)


async def _file_store(settings: Settings, scratch: Scratch) -> str:
    files, database = FileStore(settings, scratch.path), Database(settings)
    try:
        await files.check()
        await check_owner(database, files)
    finally:
        await asyncio.to_thread(database.close)
    return "wrote and removed a file"


async def _checkpoint(pipeline: Pipeline) -> str:
    return f"version {await version_of(pipeline.settings.checkpoint)}"


async def _encoder(pipeline: Pipeline, root: Path) -> str:
    devices = await pipeline.models.start()
    idle_gpu = _sees_gpu(root) and pipeline.settings.device == ("auto",) and devices == ["cpu"]
    return f"computed on {', '.join(devices)}" + (f". {_DRIVER}" if idle_gpu else "")


async def _ocr(pipeline: Pipeline) -> str:
    await pipeline.pool.run(check_ocr, pipeline.settings.ocr_model)
    return "read a test image"


async def _split(pipeline: Pipeline, scratch: Scratch) -> str:
    from reportlab.pdfgen.canvas import Canvas

    async with scratch.workdir() as workdir:
        canvas = Canvas(str(workdir / "sample.pdf"))
        for number in (1, 2):
            canvas.drawString(72, 760, f"Invoice {number}")
            canvas.showPage()
        canvas.save()
        packed = await pipeline.split_file(workdir / "sample.pdf", workdir, SplitRequest())
    return f"a two-page sample gave {len(packed.files)} parts"


def _in_container(root: Path) -> bool:
    return (root / ".dockerenv").exists() or (root / "run/.containerenv").exists()


def _sees_gpu(root: Path) -> bool:
    # Under WSL, a GPU appears as /dev/dxg.
    return (root / "dev/nvidiactl").exists() or (root / "dev/dxg").exists()
