"""The training entry point: folders in, a calibrated checkpoint out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from rich.progress import track

from model.cues import feature_cues
from model.encoder.base import Encoder
from model.head.checkpoint import Checkpoint
from model.head.mlp import Head
from pdfio.options import ReadOptions
from training.data import dataset
from training.data.dataset import Boundaries
from training.data.documents import DocumentPages
from training.data.extraction import USUAL, Extractor, extract
from training.data.sources import LabelledFile, labelled_folder, training_folder
from training.errors import DataError
from training.fit.calibration import best_threshold
from training.fit.loop import Rows, Schedule, fit, new_head
from training.fit.replay import Replay, sample_replay
from training.fit.validation import calibrate, calibration_weights, held_out_logits, judge

HIDDEN = (64, 32)
# Chosen by cross-validation.
_SCHEDULE = Schedule(batch=1024, weight_decay=1, feature_dropout=0.25, cue_dropout=0.3, muon=True)
# Little data needs smaller batches and more passes to take enough steps.
_FEWEST_STEPS, _MOST_EPOCHS = 600, 60
_SMALLEST_BATCH, _BATCHES_AN_EPOCH = 256, 100


@dataclass(frozen=True)
class Plan:
    """`generate` adds that many generated bundles. `scan_share` of the short files are also trained on as scans.
    Each single document is composed into about `repeats` bundles."""

    folders: Sequence[Path]
    cache: Path
    generate: int = 0
    scan_share: float = 0
    epochs: int | None = None
    seed: int = 0
    repeats: float = 10
    reading: ReadOptions = USUAL
    workers: int | None = None

    def extractor(self, encoder: Encoder) -> Extractor:
        return partial(extract, encoder=encoder, cache=self.cache, options=self.reading, workers=self.workers)


def generate_folder(folder: Path, count: int, seed: int) -> None:
    from training.generator import write_bundle

    folder.mkdir(parents=True, exist_ok=True)
    for index in track(range(count), "Generating"):
        write_bundle(folder, seed, index)


def sources_of(plan: Plan) -> list[LabelledFile]:
    sources = [source for folder in plan.folders for source in training_folder(folder, plan.cache / "corpus")]
    if plan.generate:
        folder = plan.cache / "generated" / f"{plan.seed}-{plan.generate}"
        generate_folder(folder, plan.generate, plan.seed)
        sources += [replace(source, generated=True) for source in labelled_folder(folder)]
    if not sources:
        raise DataError("There is nothing to train on. Name a folder, or add generated bundles with --generate.")
    return sources


def read_plan(plan: Plan, encoder: Encoder) -> list[list[DocumentPages]]:
    return dataset.read_sources(sources_of(plan), plan.scan_share, plan.extractor(encoder))


def train(files: Sequence[list[DocumentPages]], plan: Plan, device: str = "cpu") -> tuple[Checkpoint, Replay]:
    projection = dataset.principal_directions(files)
    training, validation = (dataset.first_pass(b, projection) for b in dataset.compose(files, plan.repeats, plan.seed))
    first, head, training, validation = fit_passes(training, validation, plan, device)
    logits, weights = validation.with_settled(held_out_logits(head, validation)), calibration_weights(validation)
    review_below, metrics = judge(validation, logits)
    threshold = best_threshold(logits, validation.labels, weights)
    checkpoint = Checkpoint(first, head, projection, threshold, review_below, metrics)
    return checkpoint, sample_replay(checkpoint, training, validation, plan.seed)


def fit_passes(
    training: Boundaries, validation: Boundaries, plan: Plan, device: str = "cpu"
) -> tuple[Head, Head, Boundaries, Boundaries]:
    """Both heads, the second calibrated, and the boundaries with the second's features."""
    first = _fit_folds(training, plan, device, "Training the first pass")
    # The second pass must learn how far to trust the first on paper that the first has not seen.
    training, validation = (dataset.second_pass(rows, held_out_logits(first, rows)) for rows in (training, validation))
    head = _fit_folds(training, plan, device, "Training the second pass")
    return first, calibrate(head, validation), training, validation


def _fit_folds(training: Boundaries, plan: Plan, device: str, doing: str) -> Head:
    """Member k learns from every fold but k."""
    if training.labels.min() == training.labels.max():
        raise DataError("Training needs boundaries of both kinds: inside documents and between them.")
    weights = (training.row_folds != np.arange(dataset.FOLDS)[:, None]).astype(np.float32)
    batch = min(max(len(training.labels) // _BATCHES_AN_EPOCH, _SMALLEST_BATCH), _SCHEDULE.batch)
    enough = min(math.ceil(_FEWEST_STEPS * batch / len(training.labels)), _MOST_EPOCHS)
    return fit(
        new_head(training.features, dataset.FOLDS, HIDDEN, plan.seed),
        Rows(training.features, training.labels, weights),
        feature_cues()[: training.features.shape[1]],
        replace(_SCHEDULE, epochs=plan.epochs or max(_SCHEDULE.epochs, enough), batch=batch, seed=plan.seed),
        device,
        plan.cache / "runs",
        partial(track, description=doing),
    )
