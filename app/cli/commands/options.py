"""The options that `split` and `watch` share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Option

from app.options import DEFAULT_TEMPLATE, Keeping
from model.values import Method


@dataclass(frozen=True, kw_only=True)
class SharedOptions:
    """One line for each field of `POST /split`, under the same name. `--help` imports this, so keep it light."""

    method: Annotated[Method, Option(help="How cuts are chosen.")] = Method.DYNAMIC
    max_pages: Annotated[int | None, Option(help="No document is longer.")] = None
    threshold: Annotated[float | None, Option(help="With --method threshold: cut above this probability.")] = None
    every: Annotated[int | None, Option(help="With --method every: the pages in each document.")] = None
    document_count: Annotated[int | None, Option(help="The number of documents, where known.")] = None
    cut_before: Annotated[list[int] | None, Option(help="A 0-based page that must start a document.")] = None
    join_before: Annotated[list[int] | None, Option(help="A 0-based page that must not start one.")] = None
    ranges: Annotated[str | None, Option(help="Export exactly these, as in '[[0,2],[2,3]]'.")] = None
    password: Annotated[str | None, Option(help="Opens an encrypted file.", envvar="UNBUNDLE_PASSWORD")] = None
    blank_pages: Annotated[Keeping, Option(help="Keep blank pages in the parts, or leave them out.")] = Keeping.KEEP
    separators: Annotated[Keeping, Option(help="Keep separator sheets in the parts, or leave them out.")] = Keeping.KEEP
    continuity: Annotated[bool, Option("--continuity", help="In the result: say where text runs on.")] = False
    name: Annotated[
        str, Option(help="Also: {pages}, {first_page}, {last_page}, {title}, {date}, {reference}.", metavar="TEMPLATE")
    ] = DEFAULT_TEMPLATE


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of `SharedOptions` in place of the command's first parameter, which gets them as one."""
    shared = inspect.signature(SharedOptions).parameters
    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]

    @wraps(command)
    def run(**given: Any) -> None:
        command(SharedOptions(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
