"""`unbundle watch`, and the same arguments as a value of the service's `--watch`."""

import inspect
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from app.cli.commands.options import SharedOptions, declare, with_shared_options
from app.errors import ServiceError
from pdfio.errors import CodedError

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


def parse_watches(texts: Sequence[str]) -> list["Watch"]:
    """Each text is the arguments of `unbundle watch`, quoted as in a shell, for folders separated by semicolons."""
    parser = Typer(add_completion=False)
    parser.command(add_help_option=False)(_read_watch)
    try:
        watches = [parser(words, standalone_mode=False) for text in texts for words in _commands(text)]
    except Exception as error:
        if not hasattr(error, "format_message") and not isinstance(error, ValueError | CodedError):
            raise
        fault = error.format_message() if hasattr(error, "format_message") else error
        raise ServiceError("invalid_setting", f"--watch or UNBUNDLE_WATCH: {fault}") from None
    if len({watch.folders.inbox for watch in watches}) < len(watches):
        raise ServiceError("invalid_setting", "--watch or UNBUNDLE_WATCH: One INBOX is given twice.")
    return watches


def _commands(text: str) -> Iterator[list[str]]:
    words = shlex.shlex(text, posix=True, punctuation_chars=";")
    words.whitespace_split, words.commenters = True, ""
    return (list(command) for is_semicolon, command in groupby(words, ";".__eq__) if not is_semicolon)
