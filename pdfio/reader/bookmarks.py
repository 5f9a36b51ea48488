"""A bundle's top-level bookmarks."""

import ctypes
from collections.abc import Iterator
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pdfio.backends.pdfium import open_document
from pdfio.bookmark import Bookmark

_LONGEST_TITLE = 300
_DEEPEST_HEADING = 8


def read_bookmarks(path: Path, password: str | None = None) -> tuple[Bookmark, ...]:
    """Those that lead to a page, in page order. Several may lead to one."""
    with open_document(path, password) as pdf:
        found = [(_page_of(pdf, item), item) for item in _top_level(pdf)]
        marks = [Bookmark(page, _title(item)) for page, item in found if page is not None]
    return tuple(sorted(marks, key=lambda mark: mark.page))


def _top_level(pdf: pdfium.PdfDocument) -> Iterator[raw.FPDF_BOOKMARK]:
    # pypdfium2's own walk logs each subtree that it is told to skip.
    item, seen = raw.FPDFBookmark_GetFirstChild(pdf, None), set[int]()
    while item and (address := ctypes.addressof(item.contents)) not in seen:
        seen.add(address)
        yield item
        item = raw.FPDFBookmark_GetNextSibling(pdf, item)


def _page_of(pdf: pdfium.PdfDocument, item: raw.FPDF_BOOKMARK) -> int | None:
    """A heading that has no page of its own stands for its first child."""
    for _ in range(_DEEPEST_HEADING):
        action = raw.FPDFBookmark_GetAction(item)
        # The page number of a link to another file would be taken for one of this file.
        if not action or raw.FPDFAction_GetType(action) == raw.PDFACTION_GOTO:
            destination = raw.FPDFBookmark_GetDest(pdf, item)
            if destination and 0 <= (page := raw.FPDFDest_GetDestPageIndex(pdf, destination)) < len(pdf):
                return int(page)
        if not (item := raw.FPDFBookmark_GetFirstChild(pdf, item)):
            break
    return None


def _title(item: raw.FPDF_BOOKMARK) -> str:
    size = raw.FPDFBookmark_GetTitle(item, None, 0)
    raw.FPDFBookmark_GetTitle(item, encoded := ctypes.create_string_buffer(size), size)
    return " ".join(encoded.raw.decode("utf-16-le", "replace").replace("\0", " ").split())[:_LONGEST_TITLE]
