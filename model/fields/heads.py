"""The trained parts of the field finder, and their file. Each is linear in features that have names."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from model.arrays import Floats
from model.errors import ModelError
from model.fields.candidates import Candidate
from model.head.tensor_file import read_tensors, write_tensors

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "weights" / "fields.safetensors"
_RECORD_KEY = "unbundle-fields"
_REMEDY = "Install Unbundle again."

_ZEROS, _NO_ROWS = repeat(0.0), repeat(-1)

Weights = Mapping[str, float]


class Choice(NamedTuple):
    value: str | None
    probability: float


def ranked(candidates: Sequence[Candidate], weights: Weights, added: Weights | None = None) -> list[Choice]:
    """Each distinct answer in its best spelling, the likeliest first. The probabilities add up to 1."""
    scores = [sum(map(weights.get, candidate.features, _ZEROS)) for candidate in candidates]
    if added:
        scores = [
            sum(map(added.get, one.features, _ZEROS), score) for one, score in zip(candidates, scores, strict=True)
        ]
    best, values, shares = max(scores), dict[str, str | None](), dict[str, float]()
    for index in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        candidate = candidates[index]
        values.setdefault(candidate.key, candidate.value)
        shares[candidate.key] = shares.get(candidate.key, 0.0) + math.exp(scores[index] - best)
    total = sum(shares.values())
    return [Choice(values[key], shares[key] / total) for key in sorted(shares, key=shares.__getitem__, reverse=True)]


@dataclass(frozen=True)
class KindHead:
    """`weights` has a row for each of `features` and a column for each of `kinds`."""

    kinds: tuple[str, ...]
    features: tuple[str, ...]
    weights: Floats

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}

    def choose(self, features: Mapping[str, float]) -> Choice:
        rows = np.fromiter(map(self.rows.get, features, _NO_ROWS), np.intp, len(features))
        values = np.fromiter(features.values(), np.float32, len(features)) * (rows >= 0)
        scores = (values @ self.weights.take(rows, 0)).tolist()
        best = max(scores)
        return Choice(self.kinds[scores.index(best)], 1 / sum([math.exp(score - best) for score in scores]))


class Calibration(NamedTuple):
    """From a head's probability to how often such an answer was right on paper that the head had not seen."""

    slope: float = 1.0
    shift: float = 0.0
    scan_shift: float = 0.0
    text_shift: float = 0.0

    def __call__(self, probability: float, *, scanned: bool, trade: bool) -> float:
        """`trade` is whether the document is an invoice or the like, which keep to habits that other kinds do not."""
        shift = self.shift + self.scan_shift * scanned + self.text_shift * (not trade)
        return 1 / (1 + math.exp(-self.slope * logit(probability) - shift))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


@dataclass(frozen=True)
class FieldHeads:
    """`rankers` has weights for each field but the kind, and for the "order" of day and month."""

    kind: KindHead
    rankers: Mapping[str, Weights]
    calibrations: Mapping[str, Calibration]
    metrics: dict[str, Any] = field(default_factory=dict)


def save_heads(heads: FieldHeads, path: Path) -> None:
    arrays = {name: np.fromiter(weights.values(), np.float32) for name, weights in heads.rankers.items()}
    record = {
        "format_version": FORMAT_VERSION,
        "kinds": heads.kind.kinds,
        "features": {"kind": heads.kind.features} | {name: list(weights) for name, weights in heads.rankers.items()},
        "calibrations": heads.calibrations,
        "metrics": heads.metrics,
    }
    write_tensors(path, arrays | {"kind": heads.kind.weights}, _RECORD_KEY, record)


@cache
def load_heads(path: Path = SHIPPED) -> FieldHeads:
    arrays, record = read_tensors(path, _RECORD_KEY, "a field model", _REMEDY)
    if (version := record.get("format_version")) != FORMAT_VERSION:
        raise ModelError(
            "checkpoint_mismatch",
            f"{path} has format version {version}, and this release reads {FORMAT_VERSION}. {_REMEDY}",
        )
    names = record["features"]
    return FieldHeads(
        KindHead(tuple(record["kinds"]), tuple(names.pop("kind")), arrays["kind"]),
        {name: dict(zip(features, arrays[name].tolist(), strict=True)) for name, features in names.items()},
        {name: Calibration(*values) for name, values in record["calibrations"].items()},
        record["metrics"],
    )
