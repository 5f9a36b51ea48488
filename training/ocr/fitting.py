"""Fit the quick recogniser to what the full one read."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional

from pdfio.backends.pdfium import Grey
from pdfio.scan.recogniser import UNKNOWN
from training.ocr.examples import Example
from training.ocr.network import Network, as_graph

_FEWEST_OCCURRENCES = 25
_LOOK_ALIKES = str.maketrans("‘’“”–‐", "''\"\"--")
# The full recogniser's probability for a character, and its mean over a line, below which it is guessing.
_LEAST_CERTAINTY, _LEAST_MEAN_CERTAINTY = 0.6, 0.8
# In pixels of width.
_BATCH, _WIDEST, _WIDTH_STEP = 6000, 640, 32
_UNCHANGED_SHARE = 0.2
_RATE, _WARM_UP = 4e-3, 0.02


def fit(examples: Sequence[Example], epochs: int, on_epoch: Callable[[float], None]) -> bytes:
    """The network as an ONNX graph. `on_epoch` is told each epoch's mean loss."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    examples = [
        one._replace(text=one.text.translate(_LOOK_ALIKES)) for one in examples if one.strip.shape[1] <= _WIDEST
    ]
    counts = Counter(character for example in examples for character in example.text if character != " ")
    characters = [*sorted(one for one, count in counts.items() if count >= _FEWEST_OCCURRENCES), UNKNOWN]
    classes = {character: index for index, character in enumerate([*characters, " "], 1)}
    labels = [
        torch.tensor([classes[one] for one in _label(example, classes)], dtype=torch.long) for example in examples
    ]
    network = Network(len(classes) + 1)
    matrices = [layer.get_parameter("matrix") for layer in list(network.layers)[1:]]
    others = [values for values in network.parameters() if not any(values is matrix for matrix in matrices)]
    optimisers = (
        torch.optim.Muon(matrices, _RATE, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE, weight_decay=0, fused=True),
    )
    for epoch in range(epochs):
        batches, losses = list(_batches([_varied(example.strip, rng) for example in examples])), []
        for step, position in enumerate(rng.permutation(len(batches))):
            members, strips = batches[position]
            loss = _loss(network, strips, [labels[member] for member in members])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = _RATE * min(progress / _WARM_UP, 1 - progress)
                optimiser.step()
            network.zero_grad()
            losses.append(loss.item())
        on_epoch(float(np.mean(losses)))
    return as_graph(network, characters)


def _label(example: Example, known: dict[str, int]) -> str:
    """Rare characters and guesses are taught as unknown, which hands them to the full recogniser."""
    guessed = bool(example.text) and example.certainties.mean() < _LEAST_MEAN_CERTAINTY
    text = "".join(
        character if character == " " or (character in known and sure and not guessed) else UNKNOWN
        for character, sure in zip(example.text, example.certainties >= _LEAST_CERTAINTY, strict=True)
    )
    return re.sub(f"{UNKNOWN}+", UNKNOWN, " ".join(text.split()))


def _varied(strip: Grey, rng: np.random.Generator) -> Grey:
    """As another typeface or another scanner might have it."""
    if rng.random() < _UNCHANGED_SHARE:
        return strip
    height, width = strip.shape
    across, down = np.exp(rng.normal(0, 0.09)), 1 - abs(rng.normal(0, 0.07))
    slant, tilt = rng.normal(0, 0.05) + 0.2 * (rng.random() < 0.04), rng.normal(0, 0.6) / width
    shift = rng.uniform(-1.5, 2) + slant * height / 2, rng.uniform(0, 1 - down) * height - tilt * width / 2
    motion = np.array([[across, -slant, shift[0]], [tilt, down, shift[1]]])
    varied = cv2.warpAffine(strip, motion, (max(round(width * across), 16), height), borderValue=255)
    if rng.random() < 0.3:
        varied = cv2.GaussianBlur(varied, (3, 3), rng.uniform(0.4, 0.9))
    if rng.random() < 0.3:
        varied = cv2.add(varied, rng.integers(-(noise := rng.integers(5, 40)), noise, varied.shape, np.int8), dtype=0)
    tones = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.35))
    return np.asarray(cv2.LUT(varied, tones.astype(np.uint8)), np.uint8)


def _batches(strips: Sequence[Grey]) -> Iterator[tuple[list[int], Grey]]:
    """Strips of like width, padded to one of a few widths, with their indices."""
    waiting = sorted(range(len(strips)), key=lambda index: strips[index].shape[1])
    while waiting:
        height, widest = strips[waiting[-1]].shape
        width = -(-widest // _WIDTH_STEP) * _WIDTH_STEP
        members = [waiting.pop() for _ in range(min(_BATCH // width, len(waiting)))]
        padded = np.full((len(members), height, width), 255, np.uint8)
        for target, member in zip(padded, members, strict=True):
            target[:, : strips[member].shape[1]] = strips[member]
        yield members, padded


def _loss(network: Network, strips: Grey, labels: Sequence[torch.Tensor]) -> torch.Tensor:
    """For each character."""
    with torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
        logits = network(1 - torch.from_numpy(strips)[:, None] / 255)
    steps, lengths = logits.float().log_softmax(2).transpose(0, 1), torch.tensor([len(label) for label in labels])
    widths = torch.full_like(lengths, len(steps))
    total = functional.ctc_loss(steps, torch.cat(list(labels)), widths, lengths, reduction="sum", zero_infinity=True)
    return total / (lengths.sum() + len(labels))
