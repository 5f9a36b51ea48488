"""The files of a PDF portfolio."""

import re
from collections.abc import Generator

import pikepdf
from pikepdf import Dictionary, Integer, Object, Real

from pdfio.backends.pdfium import open_document
from pdfio.backends.qpdf import at, decoded, each, open_pdf
from pdfio.export.attachments import Attachment, Attachments
from pdfio.intake.enclosure import Enclosure
from pdfio.intake.files import File, Pages
from pdfio.limits import Limits

_NAMES_A_READER = re.compile(r"adobe|acrobat|foxit|pdf.?(?:portfolio|package|paket)", re.I)
_MOST_PLACEHOLDER_CHARACTERS = 600


def attached_files(pdf: pikepdf.Pdf) -> list[Attachment]:
    """Whether they are attached to the file, to a page or to a comment."""
    pages = [page.obj for page in pdf.pages]
    comments = [[item for item in each(page.get("/Annots")) if isinstance(item, Dictionary)] for page in pages]
    return Attachments(pdf.Root, pages, comments, range(len(pages))).loose()


def portfolio_files(portfolio: File, password: str, limits: Limits) -> Generator[Enclosure, None, None]:
    """In the order that the portfolio gives them by number, or else by name, with 2 before 10."""
    with open_pdf(portfolio, password, limits) as pdf:
        files = attached_files(pdf)
        limits.check_members(len(files))
        fields = [str(field) for field in each(at(pdf.Root, "/Collection", "/Sort", "/S"))[:1]]

        def place(file: Attachment) -> tuple[float, str]:
            number: Object | None = at(file.specification, "/CI", *fields)
            name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.casefold())
            return float(number) if isinstance(number, Integer | Real) else 0, name

        for file in sorted(files, key=place):
            yield Enclosure(file.name, decoded(file.stream))


def is_placeholder(portfolio: Pages) -> bool:
    """Whether its one page is empty, or only asks for a program that can show portfolios."""
    if portfolio.pages > 1:
        return False
    with open_document(portfolio.file, portfolio.password) as pdf:
        page = pdf[0]
        text = page.get_textpage().get_text_range()
        is_empty = next(page.get_objects(), None) is None
    return is_empty or (len(text) < _MOST_PLACEHOLDER_CHARACTERS and bool(_NAMES_A_READER.search(text)))
