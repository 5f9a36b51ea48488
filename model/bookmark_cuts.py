"""What a bundle's top-level bookmarks say about its documents."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from model.arrays import Floats
from model.errors import ModelError
from model.values import Document, Method, SplitOptions
from pdfio.bookmark import Bookmark

# Pictures are left out: a file of that kind is usually one page of a document.
_EXTENSION = re.compile(r"(?<=\S)\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|msg|eml|html?|xps)$", re.IGNORECASE)
# Acrobat leaves the extension out. Nobody writes a heading as "INV_2041" or "2026-03-01_Miller".
_FILE_STEM = re.compile(r"(?=.*\d{3})[^\W_][\w.-]*_[\w.-]*[^\W_]")
_PIECE_OF_A_DOCUMENT = re.compile(
    r"(?<![^\W\d_])(?:p|pg|page|seite|pagina|página|sheet|slide|part|teil|ch|chap|chapter|kapitel|section|img|image)"
    r"[\W_]*\d+(?![^\W_])|^OLE_LINK",
    re.IGNORECASE,
)
_COUNTED = re.compile(r"(.*?)(\d{1,9})\)?")
_LEAST_FILE_SHARE = 0.8
# What a bookmark adds to the logit of a cut. Pages that plainly run on still outweigh it.
_NAMES_A_FILE, _LOOKS_LIKE_A_FILE = 7.0, 4.0
_AS_ASKED = 30.0


def without_extension(title: str) -> str:
    return _EXTENSION.sub("", title)


def check_bookmarks(options: SplitOptions, bookmarks: Sequence[Bookmark]) -> None:
    if options.method is Method.BOOKMARKS and not bookmarks:
        raise ModelError("no_bookmarks", "The file has no bookmarks to cut at. Split it with another method.")


def by_bookmarks(pages: int, bookmarks: Sequence[Bookmark]) -> Floats:
    """The logit of a cut before each page but the first, for `method=bookmarks`."""
    marked = np.isin(np.arange(1, pages), [mark.page for mark in bookmarks])
    return np.where(marked, np.float32(_AS_ASKED), np.float32(-_AS_ASKED))


def merged_file_starts(bookmarks: Sequence[Bookmark], content: Sequence[int]) -> dict[int, float]:
    """If the bookmarks name merged files, what each adds to a cut: by i, for that before page `content[i + 1]`."""
    pages = [mark.page for mark in bookmarks]
    if not pages or not content or len(set(pages)) < len(pages):
        return {}
    weights = [_weight(mark.title) for mark in bookmarks]
    # Without extensions, one title proves nothing: all must be alike, and cover the bundle from its start.
    if sum(map(bool, weights)) < _LEAST_FILE_SHARE * len(pages) or len(pages) < 2 or pages[0] > content[0]:
        weights = [weight * (weight == _NAMES_A_FILE) for weight in weights]
    if _is_a_file_for_each_sheet(bookmarks, content[-1]):
        return {}
    rows = [bisect_left(content, page) - 1 for page in pages]
    return {row: weight for row, weight in zip(rows, weights, strict=True) if weight and 0 <= row < len(content) - 1}


def with_bookmarks(documents: Sequence[Document], bookmarks: Sequence[Bookmark]) -> tuple[Document, ...]:
    """Each document with the title of the bookmark under which it starts, or else of the first inside it."""
    titles = {mark.page: mark.title for mark in reversed(bookmarks)}
    pages = sorted(titles)

    def title(document: Document) -> str | None:
        dropped = set(document.dropped_pages)
        first = next((page for page in range(document.start, document.end) if page not in dropped), document.start)
        place = max(bisect_right(pages, first) - 1, 0)
        return titles[pages[place]] or None if pages and pages[place] < document.end else None

    return tuple(replace(document, bookmark=title(document)) for document in documents)


def _weight(title: str) -> float:
    if _PIECE_OF_A_DOCUMENT.search(title):
        return 0.0
    return _NAMES_A_FILE if _EXTENSION.search(title) else _LOOKS_LIKE_A_FILE if _FILE_STEM.fullmatch(title) else 0.0


def _is_a_file_for_each_sheet(bookmarks: Sequence[Bookmark], last_page: int) -> bool:
    """A scanner can save each page apart, under names that only count up."""
    if len(bookmarks) < 2 or any(b.page - a.page > 1 for a, b in pairwise(bookmarks)) or bookmarks[-1].page < last_page:
        return False
    names = [found for mark in bookmarks if (found := _COUNTED.fullmatch(without_extension(mark.title)))]
    return len(names) == len(bookmarks) and all(a[1] == b[1] and int(b[2]) - int(a[2]) == 1 for a, b in pairwise(names))
