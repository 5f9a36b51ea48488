"""What held-out logits say about a head."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from decoder import Constraints, decode, posteriors
from model.arrays import Floats
from model.head.mlp import Head
from training.data.dataset import Boundaries
from training.fit.calibration import best_bend, log_loss, platt, review_bar
from training.metrics import Outcome, ranges_of, summarise

_MADE_UP = ("generated", "generated scans")


def held_out_logits(head: Head, validation: Boundaries) -> Floats:
    return head.held_out(validation.features, validation.row_folds)


def calibration_weights(validation: Boundaries) -> Floats:
    """No kind of bundle outweighs the others by its size alone. Generated paper is too easy to calibrate on, so it
    counts only where there is nothing else."""
    _, kind, sizes = np.unique(validation.row_kinds, return_inverse=True, return_counts=True)
    real = ~np.isin(validation.row_kinds, _MADE_UP)
    return ((real if real.any() else ~real) / np.sqrt(sizes[kind])).astype(np.float32)


def calibrate(head: Head, validation: Boundaries) -> Head:
    labels, weights = validation.labels, calibration_weights(validation)
    head = head.calibrated(*platt(held_out_logits(head, validation), labels, weights))
    return Head({**head.weights, "bend": best_bend(held_out_logits(head, validation), labels, weights)})


def judge(validation: Boundaries, logits: Floats) -> tuple[float, dict[str, Any]]:
    """The confidence under which a bundle needs review, and the metrics for each kind of bundle."""
    outcomes, confidences = [], []
    for bundle, own in zip(validation.bundles, validation.by_bundle(logits), strict=True):
        outcomes.append(Outcome(ranges_of(bundle.labels), decode(own).ranges))
        confidences.append(posteriors(own, outcomes[-1].predicted, Constraints()).bundle)
    counted = [i for i, weights in enumerate(validation.by_bundle(calibration_weights(validation))) if weights[0]]
    bar = review_bar([confidences[i] for i in counted], [outcomes[i].exact for i in counted])

    by_kind = defaultdict(list)
    for index, bundle in enumerate(validation.bundles):
        by_kind[bundle.kind].append(index)
    kinds = validation.row_kinds
    metrics = {}
    for kind, indices in sorted(by_kind.items()):
        passed = Counter(outcomes[i].exact for i in indices if confidences[i] >= bar)
        metrics[kind] = summarise([outcomes[i] for i in indices]) | {
            "log_loss": log_loss(logits[kinds == kind], validation.labels[kinds == kind]),
            "review_rate": 1 - passed.total() / len(indices),
            "passed_exact": passed[True] / passed.total() if passed else None,
        }
    return bar, metrics
