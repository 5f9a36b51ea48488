"""What runs inside the PDF processes."""

import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from app.errors import explain, trace
from app.pipeline.finishing import Finished
from app.pipeline.packing import Delivery, Packed, pack
from app.pipeline.pickled import unpack
from model import splitting
from model.continuity.page_text import page_text
from model.page.profile import profile_page
from model.values import Document, Split, SplitOptions
from pdfio.backends.pdfium import open_document
from pdfio.bookmark import Bookmark
from pdfio.bundle import Bundle
from pdfio.errors import PdfError
from pdfio.export import export_parts
from pdfio.intake import admit as intake
from pdfio.limits import Limits
from pdfio.preview import render_preview
from pdfio.reader import ReadOptions, read_pages
from pdfio.reader.bookmarks import read_bookmarks
from pdfio.reader.finishing import Finishing
from pdfio.separators import separator_sheet


def warm() -> None:
    """The first call in a new process. Loading it imports this module, and so the PDF libraries."""
    # Silence stderr: PDF libraries print parts of the file there.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def admit(upload: Path, workdir: Path, password: str | None, limits: Limits) -> Bundle:
    with _blaming_the_file():
        return intake.admit(upload, workdir, password, limits)


def read(path: Path, start: int, stop: int, options: ReadOptions) -> bytes:
    """The profiles of `pages[start:stop]`, pickled."""
    with _blaming_the_file():
        return pickle.dumps([profile_page(page) for page in read_pages(path, start, stop, options)])


def read_and_finish(
    path: Path, start: int, stop: int, options: ReadOptions, upright: bool, add_text: bool
) -> tuple[bytes, Finished]:
    """The same profiles as `read` gives, and what makes those pages ready to file. Each page is drawn once for both."""
    finishing = Finishing(options, upright, add_text)
    with _blaming_the_file():
        profiles = [profile_page(page) for page in read_pages(path, start, stop, options, finishing.look_at)]
    return pickle.dumps(profiles), Finished(finishing.turns, finishing.text_layers)


def bookmarks(path: Path, password: str | None) -> tuple[Bookmark, ...]:
    with _blaming_the_file():
        return read_bookmarks(path, password)


def read_text(path: Path, start: int, stop: int, options: ReadOptions) -> bytes:
    """The same pages' running text, for continuity. A scan is read in full, which splitting has no need of."""
    with _blaming_the_file():
        pages = read_pages(path, start, stop, replace(options, whole_page=True))
        return pickle.dumps([page_text(page) for page in pages])


def split_by_rule(slices: Sequence[bytes], options: SplitOptions) -> Split:
    """Rules and given ranges need no model, so they do not wait for a model worker to start."""
    return splitting.split_by_rule(unpack(slices), options)


def describe(slices: Sequence[bytes], read: Sequence[int], documents: Sequence[Sequence[int]]) -> Sequence[Document]:
    """What each of these lists of pages is, as a document. `slices` hold the pages `read`."""
    profiles = dict(zip(read, unpack(slices), strict=True))
    ranges = tuple(pairwise(accumulate(map(len, documents), initial=0)))
    in_order = [profiles[page] for pages in documents for page in pages]
    return splitting.split_by_rule(in_order, SplitOptions(ranges=ranges)).documents


def export(split: Split, model: str | None, delivery: Delivery) -> Packed:
    with _blaming_the_file():
        return pack(split, model, delivery)


def preview(path: Path, index: int, width: int, turn: int = 0, password: str | None = None) -> bytes:
    with _blaming_the_file():
        return render_preview(path, index, width, turn, password)


def check_password(path: Path, password: str) -> None:
    try:
        with open_document(path, password):
            return
    except PdfError as error:
        if error.code == "password_required":
            raise PdfError("wrong_password", "That password does not open this file.") from None
        raise


def reorder(path: Path, order: Sequence[int], limits: Limits) -> None:
    """Replace a file by these of its pages."""
    target = path.with_suffix(".reordered")
    with _blaming_the_file():
        with open_document(path) as pdf:
            bundle = Bundle(path, len(pdf))
        with TemporaryDirectory(dir=path.parent) as loose:
            export_parts(bundle, [order], [target], Path(loose), None, limits)
    target.replace(path)


def separators() -> bytes:
    return separator_sheet()


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    """A damaged file can make a PDF library raise anything."""
    try:
        yield
    except Exception as error:
        if explain(error).code != "internal_error":
            raise
        damaged: Any = PdfError("damaged_file", "The file cannot be read to its end. Save or print it to PDF again.")
        damaged.remote_trace = trace(error)
        raise damaged from None
