"""The reference recipe, as a baseline: raw MiniLM vectors of two whole pages and their difference, into an MLP."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from rich.progress import track

from model.arrays import Floats
from model.encoder.base import Encoder
from model.encoder.files import EMBEDDING_SIZE
from model.head.mlp import Head
from model.head.tensor_file import read_tensors, write_tensors
from model.page.profile import profile_page
from pdfio.page import Page
from training.data import dataset
from training.data.extraction import Extracted, FileVariant, encoded, pages_of
from training.fit.from_scratch import Plan, sources_of
from training.fit.loop import Rows, Schedule, fit, new_head

SCHEDULE = Schedule(15, learning_rate=1e-3, weight_decay=0.01, feature_dropout=0, cue_dropout=0, hidden_dropout=0.1)
_RECORD_KEY, _FORMAT_VERSION = "unbundle-reference", 1
_PAIR_SIZE = 3 * (3 * EMBEDDING_SIZE + 8)
_HEADER_END, _FOOTER_START = 0.15, 0.85


def page_matrix(pages: Sequence[Page], encoder: Encoder, cache: Path | None = None) -> Floats:
    """For each page: the vectors of its header, body and footer, and 8 geometry values."""
    texts, geometry = [], []
    for page in pages:
        zones: list[list[str]] = [[], [], []]
        for line in page.lines:
            zones[(line.top > _HEADER_END) + (line.top > _FOOTER_START)].append(line.text)
        texts += [" ".join(zone).strip() for zone in zones]
        left, top, right, bottom = np.array([line[1:5] for line in page.lines] or [(0, 0, 0, 0)]).clip(0, 1).T
        extent = [left.min(), top.min(), right.max(), bottom.max(), (bottom - top).max() * 10]
        geometry.append([page.width / 1000, page.height / 1000, len(page.lines) / 100, *extent])
    return np.hstack([encoded(texts, encoder, cache).reshape(len(pages), -1), geometry], dtype=np.float32)


def pair_features(matrix: Floats) -> Floats:
    return np.hstack([matrix[:-1], matrix[1:], np.abs(matrix[:-1] - matrix[1:])])


def untrained_reference(seed: int = 0) -> Head:
    head = new_head(np.zeros((1, _PAIR_SIZE), np.float32), 1, (128, 128), seed)
    # The recipe does not standardise its input.
    return Head({**head.weights, "scale": np.ones(_PAIR_SIZE, np.float32)})


def train_reference(plan: Plan, encoder: Encoder) -> Head:
    files = dataset.read_sources(sources_of(plan), plan.scan_share, partial(_extract, encoder=encoder, plan=plan))
    bundles, _ = dataset.usable(dataset.compose(files, plan.repeats / 2, plan.seed)[0])
    labels = np.concatenate([bundle.labels for bundle in bundles])
    pairs = np.concatenate([pair_features(bundle.vectors) for bundle in bundles])
    rows = Rows(pairs, labels, np.ones((1, len(labels)), np.float32))
    schedule, one_cue = (
        replace(SCHEDULE, epochs=plan.epochs or SCHEDULE.epochs, seed=plan.seed),
        np.zeros(_PAIR_SIZE, np.int64),
    )
    epochs = partial(track, description="Training")
    return fit(untrained_reference(schedule.seed), rows, one_cue, schedule, encoder.device, plan.cache / "runs", epochs)


def _extract(readings: Sequence[FileVariant], encoder: Encoder, plan: Plan) -> Iterator[Extracted]:
    for pages in map(partial(pages_of, cache=plan.cache, options=plan.reading), readings):
        yield Extracted([profile_page(page) for page in pages], page_matrix(pages, encoder, plan.cache))


def save_reference(head: Head, path: Path) -> None:
    write_tensors(path, head.weights, _RECORD_KEY, _FORMAT_VERSION)


def load_reference(path: Path) -> Head:
    remedy = "Make one with `unbundle train --reference`."
    return Head(read_tensors(path, _RECORD_KEY, "a reference baseline", remedy)[0])
