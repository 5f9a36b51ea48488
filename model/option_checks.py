"""Checks on what a caller asks for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from decoder import Constraints, ContradictionError, DecodeError, check_count
from model.errors import ModelError
from model.keys.given import check_key
from model.values import Method, Range, SplitOptions

_CONSTRAINTS = ("max_pages", "document_count", "cut_before", "join_before")


@contextmanager
def decoder_errors() -> Iterator[None]:
    try:
        yield
    except DecodeError as error:
        code = "contradictory_constraints" if isinstance(error, ContradictionError) else "invalid_option"
        raise ModelError(code, str(error)) from error


def constraints_of(options: SplitOptions) -> Constraints:
    return Constraints(
        options.max_pages, options.document_count, frozenset(options.cut_before), frozenset(options.join_before)
    )


def check_options(options: SplitOptions, pages: int | None = None) -> None:
    """Raise what can be known without reading a page, and more once the number of pages is given."""
    with decoder_errors():
        check_count("every", options.every)
        constraints = constraints_of(options)
        if pages is not None:
            constraints.check(pages)
    if (options.method is Method.EVERY) != (options.every is not None):
        raise ModelError("invalid_option", "method=every and every=N go together. Give both or neither.")
    if options.threshold is not None and options.method is not Method.THRESHOLD:
        raise ModelError("invalid_option", "threshold applies only to method=threshold. Add that, or leave it out.")
    if options.threshold is not None and not 0 < options.threshold < 1:
        raise ModelError("invalid_option", f"threshold must lie between 0 and 1, not {options.threshold}.")
    if options.document_count and not options.uses_model and options.ranges is None:
        raise ModelError(
            "invalid_option", f"document_count needs the model, which method={options.method} does not use."
        )
    if options.review_below is not None and not 0 <= options.review_below <= 1:
        raise ModelError("invalid_option", f"review_below must lie between 0 and 1, not {options.review_below}.")
    check_key(options)
    if options.ranges is not None:
        given = [name for name in _CONSTRAINTS if getattr(options, name)]
        given += ["method"] * (options.method is not Method.DYNAMIC)
        if given:
            raise ModelError(
                "contradictory_constraints", f"ranges fixes the whole result, so leave out {' and '.join(given)}."
            )
        check_ranges(options.ranges, pages)


def check_ranges(ranges: Sequence[Range], pages: int | None = None) -> None:
    """Ranges must tile the bundle: in order, none empty, with no gap and no overlap."""
    if not ranges:
        raise ModelError("invalid_ranges", "ranges is empty. Give at least one, such as [[0, 3]].")
    reached = 0
    for start, end in ranges:
        if type(start) is not int or type(end) is not int:
            cause = "is not two whole numbers"
        elif start > reached:
            cause = f"leaves out the page at index {reached}"
        elif start < reached:
            cause = "overlaps the range before it" if reached else "starts before the first page"
        elif end <= start:
            cause = "holds no page"
        else:
            reached = end
            continue
        raise ModelError(
            "invalid_ranges",
            f"The range [{start}, {end}] {cause}. Ranges are half-open and 0-based: each starts where the last ended.",
        )
    if pages is not None and reached != pages:
        raise ModelError("invalid_ranges", f"The ranges end at {reached}, but the bundle has {pages} pages.")
