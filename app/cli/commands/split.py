"""`unbundle split`."""

import os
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

    from app.cli.batch import split_files
    from app.settings import load_settings

    order, settings = options.order(), load_settings(checkpoint=checkpoint)
    raise Exit(uvloop.run(split_files(settings, files, output, order, as_json, retrained=checkpoint is None)))
