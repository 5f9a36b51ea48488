"""Fits the field finder's linear heads: a softmax over candidates or kinds, with weights held near a prior."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from model.fields.candidates import Candidate
from model.fields.heads import Calibration, Weights, logit

Vector = NDArray[np.float64]
_STEPS = 120


class FieldQuestion(NamedTuple):
    """The candidates for one field of one document, and which of them are right. At least one is."""

    candidates: Sequence[Candidate]
    right: Sequence[bool]
    weight: float = 1.0


class KindRows(NamedTuple):
    """`allowed[i, k]` says whether kind k may be that of row i: a label can leave several open."""

    features: csr_array
    allowed: NDArray[np.bool_]
    weights: Vector


def common_features(named: Iterable[tuple[str, Iterable[str]]], least: int) -> list[str]:
    """The features that occur in at least this many families. `named` has each document's family and features."""
    by_family: dict[str, set[str]] = {}
    for family, features in named:
        by_family.setdefault(family, set()).update(features)
    counts = Counter(name for features in by_family.values() for name in features)
    return sorted(name for name, count in counts.items() if count >= least)


def sparse_rows(rows: Iterable[Mapping[str, float]], names: Sequence[str]) -> csr_array:
    columns = {name: column for column, name in enumerate(names)}
    values, indices, starts = list[float](), list[int](), [0]
    for row in rows:
        known = [name for name in row if name in columns]
        values += map(row.__getitem__, known)
        indices += map(columns.__getitem__, known)
        starts.append(len(values))
    return csr_array((values, indices, starts), shape=(len(starts) - 1, len(names)), dtype=np.float64)


def fit_ranker(
    questions: Sequence[FieldQuestion],
    names: Sequence[str],
    penalty: Callable[[str], float],
    base: Weights | None = None,
) -> dict[str, float]:
    """Weights for `names`, to be added to `base`."""
    candidates = [candidate for question in questions for candidate in question.candidates]
    features = sparse_rows((Counter(candidate.features) for candidate in candidates), names)
    offsets = np.array([sum(map(base.get, one.features, repeat(0.0))) for one in candidates]) if base else 0
    sizes = np.array([len(question.candidates) for question in questions])
    starts, transposed = np.cumsum(sizes) - sizes, features.T.tocsr()
    right = np.concatenate([question.right for question in questions])
    weights, penalties = np.array([one.weight for one in questions]), np.array([penalty(name) for name in names])

    def loss(vector: Vector) -> tuple[float, Vector]:
        scores = features @ vector + offsets
        shares = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        total, hit = np.add.reduceat(shares, starts), np.add.reduceat(shares * right, starts)
        slopes = shares * ((weights / total).repeat(sizes) - right * (weights / hit).repeat(sizes))
        value = weights @ np.log(total / hit) + penalties @ vector**2 / 2
        return value, transposed @ slopes + penalties * vector

    return dict(zip(names, _minimised(loss, len(names)).round(4).tolist(), strict=True))


def fit_kinds(rows: KindRows, penalty: float, shared: Collection[tuple[list[int], list[int]]]) -> Vector:
    """A weight for each feature and kind.

    Each of `shared` lists rows and columns of weights that have a common part, which is hardly penalised.
    """
    shape = rows.features.shape[1], rows.allowed.shape[1]
    size, transposed = shape[0] * shape[1], rows.features.T.tocsr()
    penalties = np.concatenate([np.full(size, penalty), np.full(len(shared), penalty / 10)])

    def matrix(vector: Vector) -> Vector:
        weights = vector[:size].reshape(shape).copy()
        for places, common in zip(shared, vector[size:], strict=True):
            weights[places] += common
        return weights

    def loss(vector: Vector) -> tuple[float, Vector]:
        scores = rows.features @ matrix(vector)
        shares = np.exp(scores - scores.max(1, keepdims=True)) + 1e-30
        total, hit = shares.sum(1), (shares * rows.allowed).sum(1)
        slopes = transposed @ (
            shares * ((rows.weights / total)[:, None] - rows.allowed * (rows.weights / hit)[:, None])
        )
        value = rows.weights @ np.log(total / hit) + penalties @ vector**2 / 2
        return value, np.concatenate([slopes.ravel(), [slopes[places].sum() for places in shared]]) + penalties * vector

    return matrix(_minimised(loss, len(penalties), _STEPS // 2))


def refit_kinds(features: csr_array, scores: Vector, targets: Vector, weights: Vector, penalty: float) -> Vector:
    """Weights to add to those that gave `scores`, so that each row's probabilities come near its `targets`."""
    shape, transposed = (features.shape[1], scores.shape[1]), features.T.tocsr()

    def loss(vector: Vector) -> tuple[float, Vector]:
        logs = log_softmax(scores + features @ vector.reshape(shape), axis=1)
        slopes = transposed @ (weights[:, None] * (np.exp(logs) - targets))
        return penalty * vector @ vector / 2 - weights @ (targets * logs).sum(1), slopes.ravel() + penalty * vector

    return _minimised(loss, shape[0] * shape[1], _STEPS // 3).reshape(shape)


class Judged(NamedTuple):
    """An answer for a held-out document."""

    probability: float
    scanned: bool
    trade: bool
    right: bool
    weight: float


def fit_calibration(answers: Sequence[Judged]) -> Calibration:
    inputs = np.array([(logit(one.probability), 1, one.scanned, not one.trade) for one in answers]).reshape(-1, 4)
    labels, weights = np.array([one.right for one in answers], float), np.array([one.weight for one in answers])
    unchanged = np.array(Calibration())

    def loss(change: Vector) -> tuple[float, Vector]:
        scores = inputs @ (unchanged + change)
        value = weights @ (np.logaddexp(0, scores) - labels * scores) + change @ change / 2
        return value, inputs.T @ (weights * (expit(scores) - labels)) + change

    return Calibration(*(unchanged + _minimised(loss, len(unchanged))).round(4).tolist())


def _minimised(loss: Callable[[Vector], tuple[float, Vector]], size: int, steps: int = _STEPS) -> Vector:
    options = {"maxiter": steps, "maxcor": 6, "ftol": 1e-6}
    return minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x
