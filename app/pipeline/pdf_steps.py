"""What runs inside the PDF processes."""

import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from app.pipeline import packing
from app.pipeline.finishing import Finished
from app.pipeline.packing import Delivery, Packed
from app.pipeline.pickled import Closer, take_slice, unpack
from model import splitting
from model.continuity.page_text import page_text
from model.fields.documents import Found, find_fields
from model.fields.finder import FieldFinder
from model.fields.lessons import Lessons
from model.head.checkpoint import load_checkpoint
from model.page.profile import profile_page
from model.values import DateOrder, Document, Split, SplitOptions
from pdfio.backends.pdfium import open_document
from pdfio.bookmark import Bookmark
from pdfio.bundle import Bundle
from pdfio.embedded_invoices import Stated, stated_fields
from pdfio.errors import PdfError
from pdfio.export import Export, export_parts
from pdfio.intake import admit as intake
from pdfio.limits import Limits
from pdfio.preview import Previews, render_preview
from pdfio.reader import OnPage, ReadOptions, each_page
from pdfio.reader.bookmarks import read_bookmarks
from pdfio.reader.finishing import Finishing
from pdfio.separators import separator_sheet

_previews = Previews()


def warm() -> None:
    """The first call in a new process. Loading it imports this module, and so the PDF libraries."""
    # Silence stderr: PDF libraries print parts of the file there.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def admit(upload: Path, workdir: Path, password: str | None, limits: Limits) -> Bundle:
    with _reading(upload):
        return intake.admit(upload, workdir, password, limits)


class Slice(NamedTuple):
    """The pickled `profiles` of so many `pages`, and by page the pickled `notes` of a scan, for a closer look."""

    pages: int
    profiles: bytes
    notes: dict[int, bytes]


def read(
    path: Path,
    start: int,
    stop: int,
    options: ReadOptions,
    earlier: Mapping[int, bytes] | None = None,
    on_page: OnPage | None = None,
) -> tuple[int, Slice]:
    """The first pages of `pages[start:stop]`."""
    notes = {page: pickle.loads(kept) for page, kept in (earlier or {}).items() if start <= page < stop}
    with _reading(path):
        count, profiles = take_slice(each_page(path, start, stop, options, on_page, notes), profile_page)
    scans = [page for page in range(start, start + count) if notes[page].readings]
    return count, Slice(count, profiles, {page: pickle.dumps(notes[page]) for page in scans})


def read_and_finish(
    path: Path, start: int, stop: int, options: ReadOptions, upright: bool, add_text: bool
) -> tuple[int, tuple[Slice, Finished]]:
    """The same profiles as `read` gives, and what makes those pages ready to file. Each page is drawn once for both."""
    finishing = Finishing(options, upright, add_text)
    count, piece = read(path, start, stop, options, on_page=finishing.look_at)
    return count, (piece, Finished(finishing.turns, finishing.text_layers))


def bookmarks(path: Path, password: str | None) -> tuple[Bookmark, ...]:
    with _reading(path):
        return read_bookmarks(path, password)


def read_text(path: Path, start: int, stop: int, options: ReadOptions) -> tuple[int, bytes]:
    """The same pages' running text, for continuity. A scan is read in full, which splitting has no need of."""
    with _reading(path):
        return take_slice(each_page(path, start, stop, replace(options, whole_page=True)), page_text)


def split_by_rule(slices: Sequence[bytes], options: SplitOptions, marks: Sequence[Bookmark] = ()) -> Split:
    """Rules and given ranges need no model, so they do not wait for a model worker to start."""
    return splitting.split_by_rule(unpack(slices), options, marks)


def describe(
    slices: Sequence[bytes], read: Sequence[int], documents: Sequence[Sequence[int]], asked: SplitOptions
) -> Sequence[Document]:
    """What each of these lists of pages is, as a document. `slices` hold the pages `read`."""
    profiles = dict(zip(read, unpack(slices), strict=True))
    ranges = tuple(pairwise(accumulate(map(len, documents), initial=0)))
    in_order = [profiles[page] for pages in documents for page in pages]
    options = SplitOptions(ranges=ranges, key=asked.key, key_pattern=asked.key_pattern)
    return splitting.split_by_rule(in_order, options).documents


def fields(
    parts: Sequence[Sequence[int]],
    slices: Sequence[bytes],
    pages: Sequence[int],
    closer: Closer,
    checkpoint: Path,
    date_order: DateOrder,
) -> list[Found]:
    again = {page: profile for start, run in closer.items() for page, profile in enumerate(unpack(run), start)}
    found = find_fields(dict(zip(pages, unpack(slices), strict=True)) | again, parts, _finder(checkpoint), date_order)
    return [Found(one.guesses) if one.read_again in again else one for one in found]


@lru_cache(maxsize=4)
def _finder(checkpoint: Path) -> FieldFinder:
    return FieldFinder(lessons=Lessons.from_record(load_checkpoint(checkpoint).lessons))


def electronic_invoices(path: Path, password: str | None, parts: Sequence[Sequence[int]]) -> dict[int, Stated]:
    with _reading(path):
        return stated_fields(path, password, parts)


def write_parts(split: Split, delivery: Delivery) -> Export:
    with _reading(delivery.bundle.path):
        return packing.write_parts(split, delivery)


def export(split: Split, model: str | None, delivery: Delivery) -> Packed:
    with _reading(delivery.bundle.path):
        return packing.pack(split, model, delivery)


def preview(path: Path, index: int, width: int, turn: int = 0, password: str | None = None) -> bytes:
    with _reading(path):
        # A file that needs a password is not left open.
        return (
            render_preview(path, index, width, turn, password)
            if password
            else _previews.render(path, index, width, turn)
        )


def preview_of_part(part: bytes, index: int, width: int, turn: int, password: str | None) -> bytes:
    return render_preview(part, index, width, turn, password)


def close_previews() -> None:
    _previews.close()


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
    with _reading(path):
        with open_document(path) as pdf:
            bundle = Bundle(path, len(pdf))
        with TemporaryDirectory(dir=path.parent) as loose:
            export_parts(bundle, [order], [target], Path(loose), None, limits)
    target.replace(path)


def separators() -> bytes:
    return separator_sheet()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """The PDF libraries take a failing disk for a damaged file, so the disk is tried before the file is blamed."""
    try:
        yield
    except PdfError as error:
        if error.code == "damaged_file":
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass
        raise
