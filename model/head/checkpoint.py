"""A trained model as one safetensors file: the head's weights, and a record of what they were trained for."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from model.arrays import Floats
from model.cues import feature_names, first_feature_names
from model.encoder.files import PAGE_LAYERS, SERVED
from model.errors import ModelError
from model.head.mlp import Head
from model.head.tensor_file import read_tensors, write_tensors

FORMAT_VERSION = 2
# In version 1, `review_below` was a bar for whole bundles, which would be too low for one document.
USUAL_REVIEW_BELOW = 0.97
_ENCODER = f"{SERVED.identity}, layer {PAGE_LAYERS}"
_RECORD_KEY = "unbundle"
_REMEDY = "Use the shipped model, or run `unbundle train` again."
SHIPPED = Path(__file__).parents[1] / "weights" / "boundaries.safetensors"


class Stored(NamedTuple):
    """A file's own version and inputs, and the digest of its weights once they are fitted to today's inputs."""

    version: str
    features: tuple[str, ...]
    fitted_digest: str


@dataclass(frozen=True)
class Checkpoint:
    """`first` makes the first pass and `head` the second. `threshold` serves the threshold method.

    A document whose confidence is under `review_below` needs review. `stored` is set if the file had other inputs
    than this release computes. `overruled` names the decisive evidence that is left to the head, because an office's
    examples contradict it.
    `lessons` is what corrections taught the field finder: see `model.fields.lessons`.
    """

    first: Head
    head: Head
    projection: Floats
    threshold: float
    review_below: float
    metrics: dict[str, Any] = field(default_factory=dict)
    overruled: tuple[str, ...] = ()
    stored: Stored | None = None
    lessons: dict[str, Any] = field(default_factory=dict)

    def on(self, device: str) -> "Checkpoint":
        """Both passes on a GPU. On the CPU they stay in NumPy, which spares the import of torch."""
        return self if device == "cpu" else replace(self, first=self.first.on(device), head=self.head.on(device))

    @property
    def arrays(self) -> dict[str, Floats]:
        arrays = {f"first.{name}": values for name, values in self.first.weights.items()}
        arrays |= {f"head.{name}": values for name, values in self.head.weights.items()}
        arrays["projection"] = self.projection
        return {name: np.ascontiguousarray(arrays[name]) for name in sorted(arrays)}

    @cached_property
    def version(self) -> str:
        """Names the weights: equal weights have the same version."""
        taught = json.dumps(self.lessons, sort_keys=True).encode() if self.lessons else b""
        digest = hashlib.sha256(b"".join(array.tobytes() for array in self.arrays.values()) + taught).hexdigest()[:12]
        return self.stored.version if self.stored and self.stored.fitted_digest == digest else digest


def save_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    record = {
        "format_version": FORMAT_VERSION,
        "encoder": _ENCODER,
        "features": feature_names(),
        "threshold": checkpoint.threshold,
        "review_below": checkpoint.review_below,
        "metrics": checkpoint.metrics,
        "lessons": checkpoint.lessons,
        "overruled": checkpoint.overruled,
    }
    write_tensors(path, checkpoint.arrays, _RECORD_KEY, record)


def load_checkpoint(path: Path = SHIPPED) -> Checkpoint:
    def refused(cause: str) -> ModelError:
        return ModelError("checkpoint_mismatch", f"{path} {cause}. {_REMEDY}")

    arrays, record = read_tensors(path, _RECORD_KEY, "an Unbundle checkpoint", _REMEDY)
    if (version := record.get("format_version")) not in (1, FORMAT_VERSION):
        raise refused(f"has format version {version}, and this release reads versions up to {FORMAT_VERSION}")
    if record["encoder"] != _ENCODER:
        raise refused(f"was trained over the encoder {record['encoder']}, not {_ENCODER}")
    first, head = (
        Head({name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)})
        for prefix in ("first.", "head.")
    )
    review_below = record["review_below"] if version > 1 else max(record["review_below"], USUAL_REVIEW_BELOW)
    checkpoint = Checkpoint(
        first,
        head,
        arrays["projection"],
        record["threshold"],
        review_below,
        record["metrics"],
        tuple(record.get("overruled", ())),
        lessons=record.get("lessons", {}),
    )
    if (features := tuple(record["features"])) == feature_names():
        return checkpoint
    if len(gone := sorted(set(features) - set(feature_names()))) > len(features) / 2:
        raise refused(f"was trained on other features ({', '.join(gone[:3])})")
    return _fitted(checkpoint, features)


def _fitted(checkpoint: Checkpoint, features: tuple[str, ...]) -> Checkpoint:
    """The same model over the inputs that this release computes."""
    first_features = features[: len(checkpoint.first.weights["mean"])]
    first = checkpoint.first.with_inputs(first_features, first_feature_names())
    fitted = replace(checkpoint, first=first, head=checkpoint.head.with_inputs(features, feature_names()))
    return replace(fitted, stored=Stored(checkpoint.version, features, fitted.version))
