"""MiniLM on the CPU, with 8-bit weights in ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from safetensors import safe_open

from model.encoder.base import Encoder, Tokens, Vectors, batches, padded
from model.encoder.files import EMBEDDING_SIZE
from pdfio.backends.graph_cache import cached_graph
from pdfio.backends.onnx import onnx_session


class QuantisedEncoder(Encoder):
    """8-bit ONNX Runtime on the CPU. A batch never mixes calls, so no result depends on what else is in flight."""

    # Small batches waste the least on padding, and keep every core busy on a short bundle.
    BATCH_TOKENS = 128

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "cpu")
        with safe_open(folder / "model.safetensors", "numpy") as weights:
            self._words = weights.get_tensor("embeddings.word_embeddings.weight").astype(np.float32, copy=False)
        self._session = cache(lambda layers: onnx_session(_graph(folder, layers)))
        self._threads = ThreadPoolExecutor(cpu_count(), "encoder")

    def pool(self, texts: Sequence[Tokens], layers: int | None) -> Vectors:
        groups = list(batches(texts, self.BATCH_TOKENS))
        pooled = np.empty((len(texts), EMBEDDING_SIZE), np.float32)
        for group, vectors in zip(
            groups,
            self._threads.map(partial(self._run, self._session(layers)), ([texts[i] for i in g] for g in groups)),
            strict=True,
        ):
            pooled[group] = vectors
        return pooled

    def _run(self, session: Any, texts: Sequence[Tokens]) -> Vectors:
        ids, mask = padded(texts)
        lengths = mask.sum(axis=1, dtype=np.int32)
        positions = np.tile(np.arange(ids.shape[1], dtype=np.int32), (len(ids), 1))
        (states,) = session.run(None, {"words": self._words[ids], "positions": positions, "lengths": lengths})
        return np.einsum("btd,bt->bd", states, (mask / lengths[:, None]).astype(np.float32))


def _graph(folder: Path, layers: int | None) -> bytes:
    def build() -> bytes:
        from model.encoder.onnx_graph import quantised_graph

        return quantised_graph(folder, layers)

    status = (weights := folder / "model.safetensors").stat()
    identity = f"{weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    return cached_graph(f"encoder-{layers or 'all'}", identity, ["model.encoder.onnx_graph"], build)
