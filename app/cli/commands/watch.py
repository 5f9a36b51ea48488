"""`unbundle watch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.cli.commands.options import SharedOptions, with_shared_options


@with_shared_options
def watch(
    options: SharedOptions,
    inbox: Annotated[Path, Argument(help="Where the scanner writes.", exists=True, file_okay=False, writable=True)],
    outbox: Annotated[Path, Argument(help="Where the parts go.", file_okay=False)],
    settle: Annotated[float, Option(help="Seconds for which a file must stay unchanged.", min=0)] = 5,
    accept_unsure: Annotated[bool, Option("--accept-unsure", help="Deliver bundles that need review, too.")] = False,
) -> None:
    """Split each file that arrives in INBOX into OUTBOX. Originals move to done, review or failed inside INBOX."""
    import uvloop

    from app.cli.watch.delivery import Folders
    from app.cli.watch.watcher import watch_folder
    from app.pipeline.request import SplitRequest
    from app.settings import load_settings

    order = SplitRequest.from_fields(vars(options))
    order.check()
    folders = Folders(inbox.resolve(), outbox.resolve())
    uvloop.run(watch_folder(load_settings(), folders, order, settle, accept_unsure))
