"""One file, by what it is: a bundle, or a container of further files."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from pathlib import Path

from pdfio.bundle import Bundle
from pdfio.intake.enclosure import Enclosure, printable
from pdfio.intake.mail import is_mail, mail_files
from pdfio.intake.pdf_checks import check_pdf
from pdfio.intake.portfolio import is_placeholder, portfolio_files
from pdfio.intake.signature import is_photo, is_tiff
from pdfio.limits import Limits

_MOST_NAMES = 10


@dataclass(frozen=True)
class Container:
    """`cover` is a portfolio's own pages, unless they only stand in for its files. A `sealed` one needs a password."""

    files: Generator[Enclosure, None, None]
    cover: Bundle | None = None
    sealed: bool = False


def open_file(
    path: Path, workdir: Path, password: str | None, limits: Limits, sealed: bool = False
) -> Bundle | Container:
    """`sealed` says that the file came out of an encrypted one, so that nothing in it may be quoted."""
    converted = workdir / "converted.pdf"
    if is_tiff(path):
        from pdfio.intake.tiff import convert_tiff

        return Bundle(converted, convert_tiff(path, converted, limits))
    if is_photo(path):
        from pdfio.intake.photos import convert_photo

        return Bundle(converted, convert_photo(path, converted, limits))
    if is_mail(path):
        return Container(mail_files(path, limits), sealed=sealed)
    bundle, is_portfolio, attached = check_pdf(path, workdir, password, limits)
    sealed |= bundle.needs_password
    if is_portfolio:
        key = bundle.key(password)
        return Container(
            portfolio_files(bundle.path, key, limits), None if is_placeholder(bundle, key) else bundle, sealed
        )
    if not attached:
        return bundle
    names = "" if sealed else f" ({', '.join(repr(printable(name)) for name in attached[:_MOST_NAMES])})"
    what = "A PDF is" if len(attached) == 1 else f"{len(attached)} PDFs are"
    warning = f"{what} attached to the file{names}. Attachments are kept but not split: send them on their own."
    return replace(bundle, warnings=(*bundle.warnings, warning))
