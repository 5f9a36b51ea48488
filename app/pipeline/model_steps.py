"""What runs inside a model worker: the encoder, the head and the decoder, and continuity."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from app.pipeline.pickled import unpack
from model.continuity import gaps
from model.continuity.loading import load_scorer
from model.continuity.pairs import Pair, Scorer
from model.encoder.base import Encoder
from model.encoder.files import PAGE_LAYERS
from model.encoder.loading import load_encoder
from model.head.checkpoint import Checkpoint, load_checkpoint
from model.second_look import pages_to_read_again
from model.splitting import split_pages, texts_to_encode
from model.values import Gap, Split, SplitOptions
from pdfio.bookmark import Bookmark

# A long bundle is encoded in pieces, so that a short one gets its turn between them.
_TEXTS_PER_CALL = 512
_loaded: list[Encoder] = []
_loading_scorer = threading.Lock()


def load(device: str, folder: Path | None) -> str:
    """Load the encoder, compute on its device, and name the device."""
    _loaded.append(load_encoder(device, folder))
    _encoder().encode(["Invoice 1 of 2"], PAGE_LAYERS)
    return _encoder().device


class Scored(NamedTuple):
    """`batches` has the size of each call to the encoder, and `read_again` the pages that deserve a closer look."""

    split: Split
    model: str
    batches: list[int]
    read_again: list[int]


def split(
    slices: Sequence[bytes],
    checkpoint: Path,
    options: SplitOptions,
    closer: Mapping[int, Sequence[bytes]] | None = None,
    bookmarks: Sequence[Bookmark] = (),
) -> Scored:
    """`closer` holds runs of pages that have been read again, by the first page of each."""
    profiles, model = unpack(slices), _checkpoint(checkpoint)
    for start, run in (closer or {}).items():
        pages = unpack(run)
        profiles[start : start + len(pages)] = pages
    texts = texts_to_encode(profiles)
    calls = [texts[start : start + _TEXTS_PER_CALL] for start in range(0, len(texts), _TEXTS_PER_CALL)]
    vectors = np.concatenate([_encoder().encode(call, PAGE_LAYERS) for call in calls])
    result = split_pages(profiles, vectors, model, options, bookmarks)
    read_again = [] if closer else pages_to_read_again(profiles, result)
    return Scored(result, model.version, [len(call) for call in calls], read_again)


def checkpoint_version(path: Path) -> str:
    return _checkpoint(path).version


def score_pairs(pairs: Sequence[Pair], model: str | None) -> list[float]:
    return _scorer(model).probabilities(pairs).tolist()


def score_gaps(slices: Sequence[bytes], first_page: int, model: str | None) -> list[Gap]:
    return gaps.score_gaps(unpack(slices), _scorer(model), first_page)


def _encoder() -> Encoder:
    return _loaded[0]


@lru_cache(maxsize=4)
def _checkpoint(path: Path) -> Checkpoint:
    return load_checkpoint(path).on(_encoder().device)


def _scorer(model: str | None) -> Scorer:
    """Loaded when it is first asked for, by one thread."""
    with _loading_scorer:
        return _cached_scorer(model)


@cache
def _cached_scorer(model: str | None) -> Scorer:
    return load_scorer(_encoder(), model)
