"""The options that `split` and `watch` share."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from app.options import DEFAULT_TEMPLATE, Keeping, NameIndex, Rotate, TextLayer
from model.values import DateOrder, Method

if TYPE_CHECKING:
    from app.pipeline.request import SplitRequest

T = TypeVar("T")

# Ranges replace the options that choose cuts, and a password is never written down.
_NOT_BESIDE_RANGES = (
    *("method", "max_pages", "threshold", "every", "document_count", "cut_before", "join_before"),
    *("ranges", "password"),
)


@dataclass(frozen=True, kw_only=True)
class SharedOptions:
    """One line for each field of `POST /split`, under the same name. `--help` imports this, so keep it light."""

    method: Annotated[Method, Option(help="How cuts are chosen.")] = Method.DYNAMIC
    max_pages: Annotated[int | None, Option(help="No document is longer.")] = None
    threshold: Annotated[float | None, Option(help="With --method threshold: cut above this probability.")] = None
    every: Annotated[int | None, Option(help="With --method every: the pages in each document.")] = None
    document_count: Annotated[int | None, Option(help="The number of documents, where known.")] = None
    cut_before: Annotated[list[str] | None, Option(help="0-based pages that must start a document, as in 2,5.")] = None
    join_before: Annotated[list[str] | None, Option(help="0-based pages that must not start one.")] = None
    ranges: Annotated[str | None, Option(help="Export exactly these, as in '[[0,2],[2,3]]'.")] = None
    password: Annotated[str | None, Option(help="Opens an encrypted file.", envvar="UNBUNDLE_PASSWORD")] = None
    blank_pages: Annotated[Keeping, Option(help="Keep blank pages in the parts, or leave them out.")] = Keeping.KEEP
    separators: Annotated[Keeping, Option(help="Keep separator sheets in the parts, or leave them out.")] = Keeping.KEEP
    key: Annotated[str | None, Option(help="Cut where the value of this label changes, as in 'Employee No'.")] = None
    key_pattern: Annotated[str | None, Option(help="The same, by a regular expression with one group.")] = None
    review_below: Annotated[float | None, Option(help="A document needs review under this confidence.")] = None
    date_order: Annotated[DateOrder, Option(help="For 03/04/2026, where its document does not tell.")] = DateOrder.AUTO
    continuity: Annotated[bool, Option("--continuity", help="In the result: say where text runs on.")] = False
    metadata: Annotated[str | None, Option(help="A JSON object of your own, given back in the result.")] = None
    name: Annotated[
        str,
        Option(
            help="Also: {pages}, {first_page}, {last_page}, {kind}, {issuer}, {date}, {reference}, {title}, {key}, "
            "{bookmark}. A slash makes a folder.",
            metavar="TEMPLATE",
        ),
    ] = DEFAULT_TEMPLATE
    name_index: Annotated[NameIndex, Option(help="Whether a name without an index gets one.")] = NameIndex.ADD
    rotate: Annotated[Rotate, Option(help="Turn pages that lie sideways or upside down.")] = Rotate.KEEP
    text_layer: Annotated[TextLayer, Option(help="Make scanned pages searchable.")] = TextLayer.KEEP

    def order(self) -> "SplitRequest":
        from app.pipeline.request import SplitRequest

        (order := SplitRequest.from_fields(vars(self))).check()
        return order

    def beside_ranges(self) -> tuple[str, ...]:
        """The arguments that give these options again, to a command that also has `--ranges`."""
        arguments = []
        for option in fields(self):
            if option.name not in _NOT_BESIDE_RANGES and (value := getattr(self, option.name)) != option.default:
                flag = f"--{option.name.replace('_', '-')}"
                arguments += [flag] if value is True else [flag, str(value)]
        return tuple(arguments)


def with_shared_options(command: Callable[..., T]) -> Callable[..., T]:
    """Show Typer each field of `SharedOptions` in place of the command's first parameter, which gets them as one."""
    shared = inspect.signature(SharedOptions).parameters

    @wraps(command)
    def run(**given: Any) -> T:
        return command(SharedOptions(**{name: given.pop(name) for name in shared}), **given)

    declare(run, [*list(inspect.signature(command).parameters.values())[1:], *shared.values()])
    return run


def declare(command: Any, parameters: Collection[inspect.Parameter]) -> None:
    """Have Typer read these as the command's parameters."""
    command.__signature__ = inspect.Signature(list(parameters))
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
