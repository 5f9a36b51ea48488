"""Trains the continuity head. Each member holds out some families, whose logits calibrate the whole."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from model.arrays import Floats
from model.continuity.features import PROJECTED, Relations, feature_names, features
from model.continuity.head import PairHead
from training.continuity.examples import Example
from training.errors import DataError
from training.fit.calibration import platt
from training.fit.loop import Rows, Schedule, fit, new_head

MEMBERS = 5
_HIDDEN = (96, 32)
_BATCH, _FEWEST_EPOCHS, _FEWEST_STEPS = 128, 8, 300
# A family with more pairs than this counts for less than its size, so that no issuer's habits become the rule.
_LARGE_FAMILY = 300


def folds_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    """Each example's fold. Families are dealt out in turn, so that no fold is empty."""
    if len({example.continuous for example in examples}) < 2:
        raise DataError("The pairs all have one label. Give both continuous and other pairs.")
    families = sorted({example.family for example in examples}, key=lambda name: (zlib.crc32(name.encode()), name))
    if len(families) < MEMBERS:
        raise DataError(f"The pairs come from {len(families)} families, and validation needs at least {MEMBERS}.")
    fold_of = {family: place % MEMBERS for place, family in enumerate(families)}
    return np.array([fold_of[example.family] for example in examples])


def train_head(
    examples: Sequence[Example], relations: Relations, vectors: Floats, epochs: int | None, seed: int
) -> tuple[PairHead, Floats]:
    """The head, and each example's probability from the member that did not see its family."""
    folds, sizes = folds_of(examples), Counter((example.family, example.kind) for example in examples)
    projection = np.stack([_principal_axes(vectors[side::2]) for side in range(2)])
    rows = features(relations, vectors, projection)
    labels = np.array([example.continuous for example in examples], np.float32)
    weights = np.sqrt(np.minimum(1, [_LARGE_FAMILY / sizes[one.family, one.kind] for one in examples])).astype(
        np.float32
    )
    _, cues = np.unique([name.partition(".")[0] for name in feature_names()], return_inverse=True)
    epochs = epochs or max(_FEWEST_EPOCHS, _FEWEST_STEPS * _BATCH // max(len(rows), _BATCH))
    schedule = Schedule(
        epochs,
        _BATCH,
        learning_rate=3e-3,
        weight_decay=0.5,
        feature_dropout=0.1,
        cue_dropout=0.03,
        hidden_dropout=0.1,
        seed=seed,
    )
    seen = (folds != np.arange(MEMBERS)[:, None]) * weights
    head = fit(new_head(rows, MEMBERS, _HIDDEN, seed), Rows(rows, labels, seen), cues, schedule)
    held_out = head.members(rows)[folds, np.arange(len(rows))]
    slope, offset = platt(held_out, labels, weights)
    return PairHead(head.calibrated(slope, offset), projection), expit(held_out * slope + offset)


def _principal_axes(vectors: Floats) -> Floats:
    _, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    return axes[:, : -PROJECTED - 1 : -1].astype(np.float32)
