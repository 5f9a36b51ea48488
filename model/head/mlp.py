"""The MLP head: a few members of one shape, each trained with some issuers held out, whose logits are averaged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats

LAYERS = 3
_LARGEST_DEVIATION = 6
_KNEE = 2.5
STRAIGHT = (1, 1, 0, 0)

Dropout = Callable[[Any], Any]


def member_logits(weights: Mapping[str, Any], inputs: Any, dropout: Dropout = lambda values: values) -> Any:
    """Members x rows. Takes NumPy arrays in serving and torch tensors in training."""
    return _after_first_layer(weights, inputs @ weights["weight0"], dropout)


def _after_first_layer(weights: Mapping[str, Any], products: Any, dropout: Dropout = lambda values: values) -> Any:
    values = products + weights["bias0"]
    for layer in range(1, LAYERS):
        values = dropout(values.clip(min=0)) @ weights[f"weight{layer}"] + weights[f"bias{layer}"]
    return bent(values[..., 0], weights["bend"]) if "bend" in weights else values[..., 0]


def bent(logits: Any, bend: Any) -> Any:
    """One slope below zero and another above, an offset, and what the slope gains above `_KNEE`."""
    return (
        logits.clip(max=0) * bend[0] + logits.clip(min=0) * bend[1] + bend[2] + (logits - _KNEE).clip(min=0) * bend[3]
    )


def by_name(values: NDArray[Any], own: Sequence[str], wanted: Sequence[str], fill: int = 0) -> NDArray[Any]:
    """`values`, whose last axis has the names `own`, rearranged for the names `wanted`."""
    places = {name: place for place, name in enumerate(own)}
    padded = np.concatenate([values, np.full_like(values[..., :1], fill)], axis=-1)
    return padded[..., [places.get(name, -1) for name in wanted]]


@dataclass(frozen=True)
class Head:
    """`weights` holds each layer for all members, the `mean` and `scale` of each feature in training, and for a
    head that is calibrated on each side of zero apart, its `bend`. It computes in NumPy unless it has been put
    `on` a GPU."""

    weights: Mapping[str, Floats]
    on_device: Mapping[str, Any] | None = None

    def on(self, device: str) -> "Head":
        """The same head, computing in torch on `device`."""
        import torch

        return Head(self.weights, {name: torch.tensor(values, device=device) for name, values in self.weights.items()})

    def _compute(self, function: Callable[[Mapping[str, Any], Any], Any], inputs: Floats) -> Floats:
        if self.on_device is None:
            return function(self.weights, inputs)
        return function(self.on_device, self.on_device["mean"].new_tensor(inputs)).cpu().numpy()

    def with_inputs(self, own: Sequence[str], wanted: Sequence[str]) -> "Head":
        """A new input gets no weight. One that is gone counts as its training mean, as it did under dropout."""
        weights = dict(self.weights)
        weights["mean"], weights["scale"] = (
            by_name(weights[name], own, wanted, fill) for name, fill in (("mean", 0), ("scale", 1))
        )
        weights["weight0"] = np.ascontiguousarray(
            by_name(weights["weight0"].swapaxes(1, 2), own, wanted).swapaxes(1, 2)
        )
        if "bend" in weights:
            # Format version 1 has no third slope.
            weights["bend"] = np.pad(weights["bend"], (0, len(STRAIGHT) - len(weights["bend"])))
        return Head(weights)

    def standardised(self, features: Floats) -> Floats:
        values = features - self.weights["mean"]
        values /= self.weights["scale"]
        return np.clip(values, -_LARGEST_DEVIATION, _LARGEST_DEVIATION, out=values)

    def members(self, features: Floats) -> Floats:
        return self._compute(member_logits, self.standardised(features))

    def held_out(self, features: Floats, folds: NDArray[np.integer]) -> Floats:
        """Each row scored by the one member that never saw its fold."""
        return np.take_along_axis(self.members(features), folds[None], axis=0)[0]

    def logits(self, features: Floats) -> Floats:
        return self.members(features).mean(axis=0)

    def falls_without(self, features: Floats, groups: NDArray[np.int64]) -> Floats:
        """Rows x groups: how far the logit falls when one run of features is set to its mean, as dropout does."""
        inputs, first = self.standardised(features), self.weights["weight0"]
        products = inputs @ first
        edges = [*np.flatnonzero(np.diff(groups, prepend=-1)), len(groups)]
        variants = [products, *(products - inputs[:, a:b] @ first[:, a:b] for a, b in pairwise(edges))]
        logits = self._compute(_after_first_layer, np.concatenate(variants, axis=1)).mean(axis=0)
        logits = logits.reshape(len(variants), len(features))
        return (logits[0] - logits[1:]).T

    def bent_again(self, bend: Floats) -> "Head":
        """With its logits made steeper or flatter on each side by the slopes of `bend`, which has nothing else."""
        own = self.weights.get("bend", np.array(STRAIGHT, np.float32))
        return Head({**self.weights, "bend": own * np.append(bend[:2], [bend[:2].mean(), bend[1]])})

    def calibrated(self, slope: float, offset: float) -> "Head":
        weight, bias = f"weight{LAYERS - 1}", f"bias{LAYERS - 1}"
        return Head({**self.weights, weight: self.weights[weight] * slope, bias: self.weights[bias] * slope + offset})
