"""`unbundle split`."""

import gc
import os
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from app.cli.commands.options import SharedOptions, with_shared_options


@with_shared_options
def split(
    options: SharedOptions,
    files: Annotated[list[Path], Argument(help="PDFs, TIFFs, JPEGs, PNGs or .eml mails.", metavar="FILE...")],
    output: Annotated[Path, Option("--output", "-o", help="Where the parts go.", file_okay=False)] = Path(),
    as_json: Annotated[bool, Option("--json", help="Print each result as one line of JSON.")] = False,
    checkpoint: Annotated[
        Path | None, Option(help="Use this model, whichever is active in the data folder.", exists=True, dir_okay=False)
    ] = None,
) -> None:
    """Split files into one PDF for each document. No file is ever overwritten."""
    # This process computes nothing, so NumPy need not start a thread for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import uvloop

    raise Exit(uvloop.run(_split(options, files, output, as_json, checkpoint)))


async def _split(
    options: SharedOptions, files: list[Path], output: Path, as_json: bool, checkpoint: Path | None
) -> int:
    """A small file takes less time than the imports, so the workers make theirs while this process makes its own."""
    from app.pipeline.workers.launcher import MODEL_WORKER, PDF_PROCESS, Launcher

    async with aclosing(Launcher()) as launcher:
        await launcher.start_early(PDF_PROCESS)
        order = options.order()
        if order.options.uses_model:
            await launcher.start_early(MODEL_WORKER)
        from app.cli.batch import split_files
        from app.settings import load_settings

        # Python would search all that was imported for cycles, several times, before it exits.
        gc.freeze()
        settings = load_settings(checkpoint=checkpoint)
        return await split_files(settings, files, output, order, as_json, checkpoint is None, launcher)
