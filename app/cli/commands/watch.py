"""`unbundle watch`, and the same arguments as a value of the service's `--watch`."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from app.cli.commands.options import SharedOptions, declare, with_shared_options

if TYPE_CHECKING:
    from app.watch.plan import Watch

# A person who feeds sheets by hand needs ten to twenty seconds for each.
SETTLE_SECONDS = 30


@with_shared_options
def _read_watch(
    options: SharedOptions,
    inbox: Annotated[Path, Argument(help="Where the scanner writes.", exists=True, file_okay=False, writable=True)],
    outbox: Annotated[Path, Argument(help="Where the parts go.", file_okay=False)],
    settle: Annotated[float, Option(help="Seconds for which a file must stay unchanged.", min=0)] = SETTLE_SECONDS,
    accept_unsure: Annotated[bool, Option("--accept-unsure", help="Deliver bundles that need review, too.")] = False,
) -> "Watch":
    from app.watch.delivery import Folders
    from app.watch.plan import Watch

    folders = Folders(inbox.resolve(), outbox.resolve())
    return Watch(folders, options.order(), settle, accept_unsure, options.beside_ranges())


def watch(**given: Any) -> None:
    """Split each file that arrives in INBOX into OUTBOX. Originals move to done, review or failed inside INBOX."""
    import uvloop

    from app.cli.watching import watch_folder
    from app.settings import load_settings

    plan = _read_watch(**given)
    uvloop.run(watch_folder(load_settings(), plan))


declare(watch, inspect.signature(_read_watch).parameters.values())
