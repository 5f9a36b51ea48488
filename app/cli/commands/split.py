"""`unbundle split`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from app.cli.commands.options import SharedOptions, with_shared_options


@with_shared_options
def split(
    options: SharedOptions,
    files: Annotated[list[Path], Argument(help="PDFs or multi-page TIFFs.", metavar="FILE...")],
    output: Annotated[Path, Option("--output", "-o", help="Where the parts go.", file_okay=False)] = Path(),
    as_json: Annotated[bool, Option("--json", help="Print each result as one line of JSON.")] = False,
) -> None:
    """Split files into one PDF for each document. No file is ever overwritten."""
    import uvloop

    from app.cli.batch import split_files
    from app.pipeline.request import SplitRequest
    from app.settings import load_settings

    order = SplitRequest.from_fields(vars(options))
    order.check()
    if not uvloop.run(split_files(load_settings(), files, output, order, as_json)):
        raise Exit(1)
