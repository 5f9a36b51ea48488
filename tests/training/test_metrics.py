import numpy as np
import pytest
from scipy.special import expit

from training.fit.calibration import calibration_error, platt, reliability, review_bar
from training.metrics import Outcome, summarise


def test_figures_of_one_merge_and_one_over_split():
    true, predicted = [(0, 3), (3, 4), (4, 8), (8, 10)], [(0, 4), (4, 7), (7, 8), (8, 10)]
    figures = summarise(
        [Outcome(true, predicted, ["invoice", "invoice", "invoice", "letter"]), Outcome([(0, 2)], [(0, 2)])]
    )
    assert figures == pytest.approx(
        {
            "bundles": 2,
            "pages": 12,
            "precision": 2 / 3,
            "recall": 2 / 3,
            "f1": 2 / 3,
            "accuracy": 0.8,
            "merges": 1,
            "over_splits": 1,
            "exact_bundles": 0.5,
            "exact_document_f1": 0.4,
            "panoptic_quality": (0.75 + 0.75 + 1 + 1) / 5,
            "page_drags": 1,
            "same_kind_recall": 0.5,
        }
    )


def test_drags_come_from_the_best_assignment_not_the_greedy_one():
    assert summarise([Outcome([(0, 5), (5, 7)], [(0, 2), (2, 7)])])["page_drags"] == 3


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 3, 20_000)
    labels, boastful = (rng.random(20_000) < expit(honest)).astype(np.float32), 2 * honest + 1
    slope, offset = platt(boastful, labels, np.ones_like(labels))
    assert (slope, offset) == pytest.approx((0.5, -0.5), abs=0.05)
    before, after = (calibration_error(reliability(expit(x), labels)) for x in (boastful, slope * boastful + offset))
    assert after < 0.01 < 0.05 < before


def test_review_bar_stops_where_errors_begin():
    assert review_bar([0.99] * 20 + [0.95, 0.9, 0.85], [True] * 21 + [False, True]) == 0.905
