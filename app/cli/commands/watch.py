"""`unbundle watch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.cli.commands.options import BlankPages, Every, MaxPages, MethodOption, Name, Separators, Threshold
from app.options import DEFAULT_TEMPLATE, Keeping
from model.values import Method


def watch(
    inbox: Annotated[Path, Argument(help="Where the scanner writes.", exists=True, file_okay=False, writable=True)],
    outbox: Annotated[Path, Argument(help="Where the parts go.", file_okay=False)],
    settle: Annotated[float, Option(help="Seconds for which a file must stay unchanged.", min=0)] = 5,
    accept_unsure: Annotated[bool, Option("--accept-unsure", help="Deliver bundles that need review, too.")] = False,
    method: MethodOption = Method.DYNAMIC,
    max_pages: MaxPages = None,
    threshold: Threshold = None,
    every: Every = None,
    blank_pages: BlankPages = Keeping.KEEP,
    separators: Separators = Keeping.KEEP,
    name: Name = DEFAULT_TEMPLATE,
) -> None:
    """Split each file that arrives in INBOX into OUTBOX. Originals move to done, review or failed inside INBOX."""
    given = dict(locals())
    import uvloop

    from app.cli.watch.delivery import Folders
    from app.cli.watch.watcher import watch_folder
    from app.pipeline.request import SplitRequest
    from app.settings import load_settings

    order = SplitRequest.from_fields(given)
    order.check()
    folders = Folders(inbox.resolve(), outbox.resolve())
    uvloop.run(watch_folder(load_settings(), folders, order, settle, accept_unsure))
