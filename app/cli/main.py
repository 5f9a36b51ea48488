"""The `unbundle` command."""

import gc
import sys

import typer

from app.cli.commands.continuity import train_continuity
from app.cli.commands.doctor import doctor
from app.cli.commands.serving import serve, worker
from app.cli.commands.split import split
from app.cli.commands.training import evaluate, generate, train
from app.cli.commands.watch import watch
from app.errors import explain
from pdfio.errors import CodedError

COMMANDS = (
    serve,
    split,
    watch,
    worker,
    doctor,
    generate,
    train,
    evaluate,
    train_continuity,
)

cli = typer.Typer(
    help="Split a PDF that holds several documents into one PDF for each.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in COMMANDS:
    cli.command()(command)


def main() -> None:
    """Any failure that a user can mend is one line: exit status 2 for a wrong command, 1 for the rest."""
    # Imports and requests make many small objects, and by default each 700 of them start a search for cycles.
    gc.set_threshold(10_000)
    try:
        sys.exit(cli(standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except Exception as error:
        if hasattr(error, "format_message"):
            message, status = error.format_message(), getattr(error, "exit_code", 2)
        elif isinstance(error, CodedError) or explain(error).code == "disk_full":
            message, status = str(explain(error)), 1
        elif isinstance(error, OSError):
            message, status = str(error), 1
        else:
            raise
        if message:
            print("unbundle:", *message.split(), file=sys.stderr)
        sys.exit(status)
