"""The default model: a small head over the frozen encoder, kept as one safetensors file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from model.arrays import Floats
from model.continuity.features import feature_names, features, relations_of
from model.continuity.pairs import Pair
from model.encoder.base import Encoder
from model.encoder.files import SERVED
from model.errors import ModelError
from model.head.mlp import Head
from model.head.tensor_file import read_tensors, write_tensors

SHIPPED = Path(__file__).parents[1] / "weights" / "continuity.safetensors"
_FORMAT_VERSION = 1
_KEY = "unbundle-continuity"


@dataclass(frozen=True)
class PairHead:
    head: Head
    projection: Floats


@dataclass(frozen=True)
class HeadScorer:
    model: PairHead
    encoder: Encoder

    def probabilities(self, pairs: Sequence[Pair]) -> Floats:
        relations = relations_of(pairs)
        logits = self.model.head.logits(
            features(relations, self.encoder.encode(relations.texts), self.model.projection)
        )
        return np.exp(-np.logaddexp(0, -logits)) * np.array([pair.has_text for pair in pairs], np.float32)


def _record() -> dict[str, object]:
    return {"format_version": _FORMAT_VERSION, "encoder": SERVED.identity, "features": list(feature_names())}


def save_head(model: PairHead, path: Path) -> None:
    write_tensors(path, {**model.head.weights, "projection": model.projection}, _KEY, _record())


def load_head(path: Path = SHIPPED) -> PairHead:
    remedy = "Use the shipped model, or run `unbundle train-continuity` again."
    arrays, record = read_tensors(path, _KEY, "a continuity head", remedy)
    if different := [name for name, value in _record().items() if record.get(name) != value]:
        raise ModelError("checkpoint_mismatch", f"{path} differs from this release in {', '.join(different)}. {remedy}")
    projection = arrays.pop("projection")
    return PairHead(Head(arrays), projection)
