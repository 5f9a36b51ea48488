"""MiniLM in torch: half precision on a GPU, and float32 on the CPU as the standard that the fast path is held to."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoModel

from model.encoder.base import Encoder, Tokens, Vectors, batches, padded
from model.encoder.files import EMBEDDING_SIZE


class _Call(NamedTuple):
    texts: Sequence[Tokens]
    layer: int
    result: Future[Vectors]


class TorchEncoder(Encoder):
    """Callers tokenise on their own threads, while one thread feeds the device all that has queued up meanwhile."""

    def __init__(self, folder: Path, device: str) -> None:
        super().__init__(folder, device)
        on_cpu = device == "cpu"
        self.batch_tokens = 2048 if on_cpu else 65_536
        precision = torch.float32 if on_cpu else torch.float16
        self.network = AutoModel.from_pretrained(folder, dtype=precision).to(device).eval()
        self._waiting: queue.SimpleQueue[_Call] = queue.SimpleQueue()
        threading.Thread(target=self._feed, name="encoder", daemon=True).start()

    def pool(self, texts: Sequence[Tokens], layers: int | None) -> Vectors:
        self._waiting.put(call := _Call(texts, layers or -1, Future()))
        return call.result.result()

    def _feed(self) -> None:
        while True:
            calls = [self._waiting.get()]
            calls += [self._waiting.get() for _ in range(self._waiting.qsize())]
            for layer in {call.layer for call in calls}:
                self._answer([call for call in calls if call.layer == layer], layer)

    def _answer(self, calls: Sequence[_Call], layer: int) -> None:
        try:
            pooled = self._pool_within_memory([text for call in calls for text in call.texts], layer)
        except Exception as error:
            for call in calls:
                call.result.set_exception(error)
            return
        for call in calls:
            call.result.set_result(pooled[: len(call.texts)])
            pooled = pooled[len(call.texts) :]

    def _pool_within_memory(self, texts: Sequence[Tokens], layer: int) -> Vectors:
        while True:
            try:
                return self._pool(texts, layer)
            except torch.OutOfMemoryError:
                if self.batch_tokens <= max(map(len, texts)):
                    raise
            self.batch_tokens //= 2
            torch.cuda.empty_cache()

    @torch.inference_mode()
    def _pool(self, texts: Sequence[Tokens], layer: int) -> Vectors:
        order, means = [], []
        for group in batches(texts, self.batch_tokens):
            ids, mask = (torch.from_numpy(array).to(self.device) for array in padded([texts[i] for i in group]))
            states = (
                self.network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[layer].float()
            )
            means.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
            order += group
        pooled = np.empty((len(texts), EMBEDDING_SIZE), np.float32)
        pooled[order] = torch.cat(means).cpu().numpy()
        return pooled
