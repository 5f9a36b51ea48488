"""Fine-tunes a whole sequence-pair model into a Hugging Face folder."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from model.continuity.pair_model import PairModel
from training.continuity.examples import Example
from training.fit.loop import Track


@dataclass(frozen=True)
class Recipe:
    """The defaults are those published with `lemoncoda/bertforocr-continuity-ep5`."""

    learning_rate: float = 2e-5
    batch: int = 8
    epochs: int = 5
    seed: int = 42


def fine_tune(base: str, examples: Sequence[Example], recipe: Recipe, device: str, track: Track = iter) -> PairModel:
    """AdamW, with a rate that falls in a line to zero."""
    torch.manual_seed(recipe.seed)
    model = PairModel(base, device, new_classifier=True)
    encodings = [model.tokens(example.pair) for example in examples]
    labels = torch.tensor([int(example.continuous) for example in examples], device=device)
    weights, per_epoch = list(model.network.train().parameters()), math.ceil(len(examples) / recipe.batch)
    optimiser = torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, recipe.epochs * per_epoch)
    order = [batch for _ in range(recipe.epochs) for batch in torch.randperm(len(examples)).split(recipe.batch)]
    for step in track(range(len(order))):
        logits = model.logits([encodings[index] for index in order[step]])
        torch.nn.functional.cross_entropy(logits, labels[order[step]]).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.network.eval()
    return model


def save_pair_model(model: PairModel, folder: Path) -> None:
    """`folder` must be absent or empty, and is never seen half-written."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        partial = Path(scratch, "model")
        model.network.save_pretrained(partial)
        model.tokenizer.save_pretrained(partial)
        partial.replace(folder)
