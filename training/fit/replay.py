"""A sample of a model's training and validation boundaries, kept beside its checkpoint for retraining.

It holds the head's standardised input at low precision, and labels. It holds no text, no hash of any, and no image.
"""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from model.arrays import Floats
from model.cues import feature_names
from model.errors import ModelError
from model.head.checkpoint import Checkpoint
from model.head.mlp import Head, by_name
from pdfio.atomic import write_whole
from training.data.dataset import Boundaries
from training.fit.validation import calibration_weights

FORMAT_VERSION = 1
_ROWS = 6000
_STEPS_PER_DEVIATION = 4


@dataclass(frozen=True)
class Replay:
    """The first half of the rows is for learning and the second for the general check. `folds` names the member of
    the head that never saw a row's issuer."""

    model: str
    steps: NDArray[np.int8]
    labels: NDArray[np.bool_]
    folds: NDArray[np.int8]

    def half(self, head: Head, for_check: bool) -> tuple[Floats, Floats, NDArray[np.int8]]:
        """Features, labels and folds."""
        middle = len(self.labels) // 2
        rows = slice(middle, None) if for_check else slice(middle)
        features = self.steps[rows] / _STEPS_PER_DEVIATION * head.weights["scale"] + head.weights["mean"]
        return features.astype(np.float32), self.labels[rows].astype(np.float32), self.folds[rows]


def sample_replay(checkpoint: Checkpoint, training: Boundaries, validation: Boundaries, seed: int) -> Replay:
    rng, weights = np.random.default_rng(seed), calibration_weights(validation).astype(np.float64)
    count = min(_ROWS, len(training.labels), int(np.count_nonzero(weights)))
    # Boundaries of which the head is sure hold nothing in place, so doubtful ones are drawn more often.
    chance = expit(checkpoint.head.logits(training.features).astype(np.float64))
    doubt = (chance * (1 - chance)) ** 0.7 + 1e-9
    drawn = [
        (training, rng.choice(len(doubt), count, replace=False, p=doubt / doubt.sum())),
        (validation, rng.choice(len(weights), count, replace=False, p=weights / weights.sum())),
    ]
    inputs = checkpoint.head.standardised(np.concatenate([rows.features[chosen] for rows, chosen in drawn]))
    return Replay(
        checkpoint.version,
        np.rint(inputs * _STEPS_PER_DEVIATION).astype(np.int8),
        np.concatenate([rows.labels[chosen] for rows, chosen in drawn]).astype(bool),
        np.concatenate([rows.row_folds[chosen] for rows, chosen in drawn]).astype(np.int8),
    )


def replay_path(checkpoint: Path) -> Path:
    return checkpoint.with_suffix(".replay.npz")


def save_replay(replay: Replay, path: Path) -> None:
    # A feature's values compress best side by side.
    np.savez_compressed(
        content := io.BytesIO(),
        format_version=FORMAT_VERSION,
        model=replay.model,
        steps=replay.steps.T.copy(),
        labels=replay.labels,
        folds=replay.folds,
    )
    write_whole(path, content.getvalue())


def load_replay(path: Path, checkpoint: Checkpoint) -> Replay:
    remedy = "`unbundle train` writes it beside the checkpoint, and retraining needs the two together."
    if not path.is_file():
        raise ModelError("checkpoint_mismatch", f"{path} is missing. {remedy}")
    with np.load(path) as stored:
        if stored["format_version"] != FORMAT_VERSION or stored["model"] != checkpoint.version:
            raise ModelError("checkpoint_mismatch", f"{path} is for another model or format version. {remedy}")
        steps = stored["steps"].T
        if checkpoint.stored:
            steps = by_name(steps, checkpoint.stored.features, feature_names())
        return Replay(checkpoint.version, steps, stored["labels"], stored["folds"])
