"""Fits the head's members with `BCEWithLogitsLoss`, an epoch at a time, so that a run can be resumed exactly."""

import hashlib
import io
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from model.arrays import Floats
from model.head.mlp import LAYERS, Head, member_logits
from pdfio.atomic import write_whole
from training.fit.muon import Muon

Track = Callable[[Sequence[int]], Iterable[int]]


@dataclass(frozen=True)
class Schedule:
    """`cue_dropout` hides a whole cue at a time, so that the head leans on none alone.

    With `muon`, that optimiser fits the hidden layers' matrices, and AdamW only the rest.
    """

    epochs: int = 6
    batch: int = 256
    learning_rate: float = 2e-3
    weight_decay: float = 0.2
    feature_dropout: float = 0.4
    cue_dropout: float = 0.2
    hidden_dropout: float = 0.25
    seed: int = 0
    muon: bool = False


@dataclass(frozen=True)
class Rows:
    """`weights` is members x rows, and 0 where a member must not learn from a row. `labels` may be so too."""

    features: Floats
    labels: Floats
    weights: Floats


def new_head(features: Floats, members: int, hidden: Sequence[int], seed: int) -> Head:
    rng = np.random.default_rng(seed)
    # The floor keeps a rare flag from becoming a huge input.
    weights = {"mean": features.mean(axis=0, dtype=np.float64), "scale": features[::4].std(axis=0) + 0.05}
    for layer, (inputs, outputs) in enumerate(pairwise([features.shape[1], *hidden, 1])):
        weights[f"weight{layer}"] = rng.uniform(-1, 1, (members, inputs, outputs)) / math.sqrt(inputs)
        weights[f"bias{layer}"] = np.zeros((members, 1, outputs))
    return Head({name: values.astype(np.float32) for name, values in weights.items()})


def fit(
    head: Head,
    rows: Rows,
    cues: NDArray[np.int64],
    schedule: Schedule,
    device: str = "cpu",
    state_folder: Path | None = None,
    track: Track = iter,
) -> Head:
    """Train on from `head`. `cues` gives each feature's cue. Each finished epoch is kept in `state_folder`."""
    # Products this small gain little from threads and stall on a busy machine; one thread also fixes the order of sums.
    torch.set_num_threads(1)
    weights = {
        name: torch.tensor(values, device=device, requires_grad=True)
        for name, values in head.weights.items()
        if name.startswith(("weight", "bias"))
    }
    optimisers = _optimisers(weights, schedule)
    state_file, first_epoch = state_folder and state_folder / _fingerprint(head, rows, schedule), 0
    if state_file and state_file.is_file():
        state = torch.load(state_file, map_location=device, weights_only=True)
        for name, values in weights.items():
            values.data.copy_(state["weights"][name])
        for optimiser, own in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(own)
        first_epoch = state["epoch"]

    inputs, labels, row_weights, cue_of = (
        torch.from_numpy(array).to(device)
        for array in (head.standardised(rows.features), rows.labels, rows.weights, cues)
    )
    network = {name: torch.tensor(values, device=device) for name, values in head.weights.items()} | weights
    loss_of = torch.nn.BCEWithLogitsLoss(reduction="none")
    steps, rng = math.ceil(len(inputs) / schedule.batch), torch.Generator(device)

    def kept(rate: float, *shape: int) -> torch.Tensor:
        return (torch.rand(shape, generator=rng, device=device) >= rate) / (1 - rate)

    for epoch in track(range(first_epoch, schedule.epochs)):
        rng.manual_seed(schedule.seed * 10_000 + epoch)
        for step, batch in enumerate(torch.randperm(len(inputs), generator=rng, device=device).split(schedule.batch)):
            done = (epoch * steps + step + 0.5) / (schedule.epochs * steps)
            seen = inputs[batch] * kept(schedule.feature_dropout, len(batch), len(cues))
            seen *= kept(schedule.cue_dropout, len(batch), int(cues.max()) + 1)[:, cue_of]
            logits = member_logits(network, seen, lambda h: h * kept(schedule.hidden_dropout, *h.shape[1:]))
            loss = (loss_of(logits, labels[..., batch].expand_as(logits)) * row_weights[:, batch]).mean()
            loss.backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(done / 0.05, (1 - done) / 0.95)
                optimiser.step()
                optimiser.zero_grad()
        if state_file:
            states = [optimiser.state_dict() for optimiser in optimisers]
            torch.save({"weights": weights, "optimisers": states, "epoch": epoch + 1}, saved := io.BytesIO())
            write_whole(state_file, saved.getvalue())
    return Head({**head.weights, **{name: values.detach().cpu().numpy() for name, values in weights.items()}})


def _optimisers(weights: dict[str, torch.Tensor], schedule: Schedule) -> list[torch.optim.Optimizer]:
    hidden = [f"weight{layer}" for layer in range(LAYERS - 1) if schedule.muon]
    rest = (values for name, values in weights.items() if name not in hidden)
    adam = torch.optim.AdamW(rest, weight_decay=schedule.weight_decay, fused=True)
    return [adam, Muon([weights[name] for name in hidden], schedule.weight_decay)] if hidden else [adam]


def _fingerprint(head: Head, rows: Rows, schedule: Schedule) -> str:
    digest = hashlib.sha256(repr(schedule).encode())
    for array in (*head.weights.values(), rows.features, rows.labels, rows.weights):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
