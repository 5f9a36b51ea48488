"""Pages travel between workers as pickled slices, which the parent process passes on without opening."""

import pickle
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from typing import Any

from app.pipeline.workers.hurry import HURRY
from pdfio.page import Page

# CPU time, after the first page: that one also pays for opening the file.
_SLICE_SECONDS = 0.4

# The slices of runs of pages that were read again, by the first page of each.
Closer = Mapping[int, Sequence[bytes]]


def take_slice(pages: Generator[Page, None, None], describe: Callable[[Page], Any]) -> tuple[int, bytes]:
    """How many pages could be read in a short turn, which is at least one, and what `describe` gives for them."""
    with closing(pages):
        described = [describe(next(pages))]
        deadline = time.process_time() + _SLICE_SECONDS
        while time.process_time() < deadline and not HURRY.is_set() and (page := next(pages, None)):
            described.append(describe(page))
    return len(described), pickle.dumps(described)


def unpack(slices: Sequence[bytes]) -> list[Any]:
    return [page for piece in slices for page in pickle.loads(piece)]
