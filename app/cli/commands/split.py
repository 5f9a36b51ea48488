"""`unbundle split`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from app.cli.commands.options import BlankPages, Every, MaxPages, MethodOption, Name, Separators, Threshold
from app.options import DEFAULT_TEMPLATE, Keeping
from model.values import Method


def split(
    files: Annotated[list[Path], Argument(help="PDFs or multi-page TIFFs.", metavar="FILE...")],
    output: Annotated[Path, Option("--output", "-o", help="Where the parts go.", file_okay=False)] = Path(),
    as_json: Annotated[bool, Option("--json", help="Print each result as one line of JSON.")] = False,
    method: MethodOption = Method.DYNAMIC,
    max_pages: MaxPages = None,
    threshold: Threshold = None,
    every: Every = None,
    document_count: Annotated[int | None, Option(help="The number of documents, where known.")] = None,
    cut_before: Annotated[list[int] | None, Option(help="A 0-based page that must start a document.")] = None,
    join_before: Annotated[list[int] | None, Option(help="A 0-based page that must not start one.")] = None,
    ranges: Annotated[str | None, Option(help="Export exactly these, as in '[[0,2],[2,3]]'.")] = None,
    password: Annotated[str | None, Option(help="Opens an encrypted file.", envvar="UNBUNDLE_PASSWORD")] = None,
    blank_pages: BlankPages = Keeping.KEEP,
    separators: Separators = Keeping.KEEP,
    continuity: Annotated[bool, Option("--continuity", help="With --json: say where text runs on.")] = False,
    name: Name = DEFAULT_TEMPLATE,
) -> None:
    """Split files into one PDF for each document. No file is ever overwritten."""
    given = dict(locals())
    import uvloop

    from app.cli.batch import split_files
    from app.pipeline.request import SplitRequest
    from app.settings import load_settings

    order = SplitRequest.from_fields(given)
    order.check()
    if not uvloop.run(split_files(load_settings(), files, output, order, as_json)):
        raise Exit(1)
