"""Probabilities that mean what they say, and the two thresholds, all from held-out logits."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit

from model.arrays import Floats
from model.head.mlp import STRAIGHT, bent

# Of the documents that pass without review, this share must be exactly right.
PASSED_RIGHT = 0.995
_BARS = np.arange(900, 991, 5) / 1000
_BINS = 10


def log_loss(logits: Floats, labels: Floats, weights: Floats | None = None) -> float:
    return float(np.average(np.logaddexp(0, logits * (1 - 2 * labels.astype(np.float64))), weights=weights))


def platt(logits: Floats, labels: Floats, weights: Floats) -> tuple[float, float]:
    """The slope and offset of least log loss."""
    slope, offset = _least_loss(lambda line: logits * line[0] + line[1], (1, 0), labels, weights).tolist()
    return slope, offset


def best_bend(logits: Floats, labels: Floats, weights: Floats, slopes_only: bool = False) -> Floats:
    """On unseen paper the head is wrong more often when sure of no cut than when sure of one, so the slopes differ."""
    free = np.array([1, 1, not slopes_only, not slopes_only], np.float32)
    return _least_loss(lambda bend: bent(logits, bend * free), STRAIGHT, labels, weights) * free


def _least_loss(
    logits: Callable[[Floats], Floats], unchanged: Sequence[float], labels: Floats, weights: Floats
) -> Floats:
    def loss(values: Floats) -> float:
        # The pull towards no change keeps data without errors from diverging.
        return log_loss(logits(values), labels, weights) + ((values - unchanged) ** 2).sum() / len(labels)

    return minimize(loss, unchanged, method="Nelder-Mead").x.astype(np.float32)


def best_threshold(logits: Floats, labels: Floats, weights: Floats) -> float:
    """The probability with the highest F1; of equals, the nearest to one half."""
    probabilities = expit(logits)

    def merit(threshold: float) -> tuple[float, float]:
        cut = probabilities > threshold
        return round(2 * (weights * labels * cut).sum() / max((weights * (labels + cut)).sum(), 1e-9), 4), -abs(
            threshold - 0.5
        )

    return max((step / 20 for step in range(1, 20)), key=merit)


def review_curve(confidences: ArrayLike, exact: ArrayLike) -> list[dict[str, float]]:
    """For each confidence as the bar: the share of documents under it, and the share of the others that are wrong."""
    order = np.argsort(-np.asarray(confidences), kind="stable")
    passed = np.arange(1, len(order) + 1)
    wrong = np.cumsum(~np.asarray(exact, bool)[order])
    return [
        {"confidence": float(bar), "review_rate": float(1 - count / len(order)), "error_rate": float(errors / count)}
        for bar, count, errors in zip(np.asarray(confidences)[order], passed, wrong, strict=True)
    ]


def passing(confidences: ArrayLike, right: ArrayLike, bar: float) -> dict[str, float | None]:
    """The share of documents that pass at this bar, and the share of those that are right."""
    passed = np.asarray(confidences) >= bar
    right_share = float(np.asarray(right)[passed].mean()) if passed.any() else None
    return {"documents_passed": float(passed.mean()), "right_among_passed": right_share}


def review_bar(confidences: ArrayLike, right: ArrayLike) -> float:
    """The lowest confidence at which passed documents are right often enough, kept between 0.9 and 0.99."""
    safe = (bar for bar in _BARS if (passing(confidences, right, bar)["right_among_passed"] or 0) >= PASSED_RIGHT)
    return float(next(safe, _BARS[-1]))


def reliability(probabilities: ArrayLike, labels: ArrayLike) -> list[dict[str, float]]:
    """Stated against observed frequency, in bins of equal width."""
    stated, observed = np.asarray(probabilities, np.float64), np.asarray(labels, np.float64)
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    return [
        {"stated": stated[inside].mean(), "observed": observed[inside].mean(), "count": int(inside.sum())}
        for inside in (bins == number for number in np.unique(bins))
    ]


def calibration_error(bins: Sequence[dict[str, float]]) -> float | None:
    count = sum(one["count"] for one in bins)
    return sum(abs(one["stated"] - one["observed"]) * one["count"] for one in bins) / count if count else None
