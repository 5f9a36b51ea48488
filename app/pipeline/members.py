"""What the files of a mail or a portfolio mean for its split."""

from dataclasses import replace

from app.schemas.bundles import Failure, FileResult
from model.errors import ModelError
from model.option_checks import check_options
from model.values import Split, SplitOptions
from pdfio.bundle import Bundle


def cutting_between_files(options: SplitOptions, bundle: Bundle) -> SplitOptions:
    """Given ranges, and a join that the caller asks for, overrule the cut."""
    starts = bundle.member_starts.difference(options.join_before)
    if options.ranges is not None or not starts:
        return options
    return replace(options, cut_before=tuple(sorted(starts.union(options.cut_before))))


def check_file_cuts(options: SplitOptions, bundle: Bundle) -> None:
    try:
        check_options(cutting_between_files(options, bundle), bundle.pages)
    except ModelError as error:
        raise ModelError(error.code, f"{error} Each file inside this one counts as cut_before.") from error


def with_file_reasons(split: Split, bundle: Bundle) -> Split:
    starts = bundle.member_starts
    boundaries = tuple(
        replace(boundary, reasons=("new_file",))
        if boundary.before in starts and boundary.reasons == ("requested",)
        else boundary
        for boundary in split.boundaries
    )
    return replace(split, boundaries=boundaries)


def file_results(bundle: Bundle) -> list[FileResult]:
    return [
        FileResult(
            name=member.name,
            range=member.pages,
            error=Failure(code=member.code, detail=member.detail or "") if member.code else None,
        )
        for member in bundle.members
    ]
