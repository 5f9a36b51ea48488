"""What held-out logits say about a head."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from model.arrays import Floats
from model.head.mlp import Head
from model.keys.bundle_keys import bundle_keys
from model.splitting import choose, placed
from model.values import SplitOptions
from training.data.dataset import Boundaries
from training.fit.calibration import best_bend, log_loss, passing, platt, review_bar
from training.metrics import Outcome, ranges_of, summarise

_TRADE_STEPS = (0.5, 0.8, 0.9, 0.95, 0.98, 0.99)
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
    """The confidence under which a document needs review, and the metrics for each kind of bundle."""
    outcomes, judged = [], []
    for bundle, own in zip(validation.bundles, validation.by_bundle(logits), strict=True):
        profiles, options = bundle.profiles, SplitOptions(review_below=0)
        scores = placed(len(profiles), range(1, len(profiles)), own, [()] * len(own))
        documents = choose(profiles, scores, None, options, bundle_keys(profiles, options)).documents
        outcomes.append(Outcome(ranges_of(bundle.labels), tuple((one.start, one.end) for one in documents)))
        # A document whose pages raise a doubt is reviewed at any bar.
        judged.append(np.array([0 if one.needs_review else one.confidence for one in documents]))

    def documents_of(indices: Sequence[int]) -> tuple[Floats, list[bool]]:
        return np.concatenate([judged[i] for i in indices]), [right for i in indices for right in outcomes[i].right]

    counted = [i for i, weights in enumerate(validation.by_bundle(calibration_weights(validation))) if weights[0]]
    bar = review_bar(*documents_of(counted))
    by_kind = defaultdict(list)
    for index, bundle in enumerate(validation.bundles):
        by_kind[bundle.kind].append(index)
    kinds, metrics = validation.row_kinds, {}
    for kind, indices in sorted(by_kind.items()):
        passed = Counter(outcomes[i].exact for i in indices if judged[i].min() >= bar)
        metrics[kind] = summarise([outcomes[i] for i in indices]) | {
            "log_loss": log_loss(logits[kinds == kind], validation.labels[kinds == kind]),
            "review_rate": 1 - passed.total() / len(indices),
            "passed_exact": passed[True] / passed.total() if passed else None,
            **passing(*documents_of(indices), bar),
        }
    trade = {str(step): passing(*documents_of(counted), step) for step in sorted({*_TRADE_STEPS, bar})}
    return bar, {"kinds": metrics, "review": trade}
