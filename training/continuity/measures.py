"""Precision, recall and their kin for pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from rich import box
from rich.table import Table

from model.continuity.pairs import MERGE_ABOVE
from training.continuity.examples import Example
from training.evaluation.tables import figure
from training.metrics import f_score

THRESHOLDS = (0.5, MERGE_ABOVE)
_HEADINGS = {
    "pairs": "pairs",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "f0.5": "F0.5",
    "false_positive_rate": "false-positive rate",
}

Measures = dict[str, float | None]
Report = dict[str, dict[str, Measures]]


def measures(labels: ArrayLike, probabilities: ArrayLike, threshold: float) -> Measures:
    true, merged = np.asarray(labels, bool), np.asarray(probabilities) > threshold
    hits, wrong, missed = (int(flags.sum()) for flags in (true & merged, ~true & merged, true & ~merged))
    return {
        "pairs": len(true),
        "precision": hits / (hits + wrong) if hits + wrong else None,
        "recall": hits / (hits + missed) if hits + missed else None,
        "f1": f_score(hits, wrong, missed) if hits + missed else None,
        "f0.5": f_score(hits, wrong, missed, 0.5) if hits + missed else None,
        "false_positive_rate": wrong / int((~true).sum()) if not true.all() else None,
    }


def report(examples: Sequence[Example], probabilities: ArrayLike) -> Report:
    """By kind, then by threshold."""
    labels, kinds = np.array([one.continuous for one in examples]), np.array([one.kind for one in examples])
    return {
        kind: {
            str(threshold): measures(labels[kinds == kind], np.asarray(probabilities)[kinds == kind], threshold)
            for threshold in THRESHOLDS
        }
        for kind in ("text", "table")
        if kind in kinds
    }


def report_table(title: str, kinds: Report) -> Table:
    table = Table("", "above", *_HEADINGS.values(), title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for kind, thresholds in kinds.items():
        for threshold, found in thresholds.items():
            table.add_row(kind, threshold, *(figure(found[key]) for key in _HEADINGS))
    return table
