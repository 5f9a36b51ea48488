"""Texts to vectors with frozen MiniLM: tokenise, run, and take the masked mean."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from model.encoder.files import EMBEDDING_SIZE

Vectors = NDArray[np.float32]
Tokens = Sequence[int]

MAX_TOKENS = 256


class Encoder(ABC):
    """Safe to call from many threads."""

    def __init__(self, folder: Path, device: str) -> None:
        self.device = device
        self.identity = f"{type(self).__name__} {device} {(folder / 'model.safetensors').stat().st_size}"
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def encode(self, texts: Sequence[str], layers: int | None = None) -> Vectors:
        """One unit vector for each text, and zeros for an empty one. Each distinct text is run once.

        With `layers`, the states are taken after that many layers, and not after the last.
        """
        places = {text: place for place, text in enumerate(dict.fromkeys(filter(None, texts)), 1)}
        vectors = np.zeros((len(places) + 1, EMBEDDING_SIZE), np.float32)
        if places:
            pooled = self.pool([self.tokenizer.encode(text).ids for text in places], layers)
            vectors[1:] = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return vectors[[places.get(text, 0) for text in texts]]

    @abstractmethod
    def pool(self, texts: Sequence[Tokens], layers: int | None) -> Vectors:
        """The mean of each text's token states."""


def batches(texts: Sequence[Tokens], budget: int) -> Iterator[list[int]]:
    """Indices of texts of like length, at most `budget` tokens a batch with padding, the longest first."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    start = 0
    while start < len(order):
        size = max(1, budget // len(texts[order[start]]))
        yield order[start : start + size]
        start += size


def padded(texts: Sequence[Tokens]) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    lengths = np.array([len(text) for text in texts])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int32)
    ids[mask] = np.concatenate(texts)
    return ids, mask
