"""One file, by what it is: a bundle, or a container of further files."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from pdfio.intake.enclosure import Enclosure, printable
from pdfio.intake.files import File, Pages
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
    cover: Pages | None = None
    sealed: bool = False


def open_file(file: File, workdir: Path, password: str | None, limits: Limits) -> Pages | Container:
    """A file in memory came out of an encrypted one, so nothing in it may be quoted or written to `workdir`."""
    converted, sealed = workdir / "converted.pdf", isinstance(file, bytes)
    if is_tiff(file):
        from pdfio.intake.tiff import convert_tiff

        return convert_tiff(file, converted, limits)
    if is_photo(file):
        from pdfio.intake.photos import convert_photo

        return convert_photo(file, converted, limits)
    if is_mail(file):
        return Container(mail_files(file, limits), sealed=sealed)
    bundle, is_portfolio, attached = check_pdf(file, workdir, password, limits)
    sealed |= bool(bundle.password)
    if is_portfolio:
        files = portfolio_files(bundle.file, bundle.password, limits)
        return Container(files, None if is_placeholder(bundle) else bundle, sealed)
    if not attached:
        return bundle
    names = "" if sealed else f" ({', '.join(repr(printable(name)) for name in attached[:_MOST_NAMES])})"
    what = "A PDF is" if len(attached) == 1 else f"{len(attached)} PDFs are"
    warning = f"{what} attached to the file{names}. Attachments are kept but not split: send them on their own."
    return bundle._replace(warnings=(*bundle.warnings, warning))
