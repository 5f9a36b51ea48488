"""Any Hugging Face two-class sequence-pair model."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from model.arrays import Floats
from model.continuity.pairs import MAX_TOKENS, Pair, around_the_break, token_shares
from model.encoder.base import batches
from model.errors import ModelError

LABELS = ("not_continuous", "continuous")
_BATCH_TOKENS = {"cpu": 2048, "cuda": 32_768}


class PairModel:
    """Safe to call from many threads. With `new_classifier`, any encoder will do, as the start of a fine-tune."""

    def __init__(self, name: str, device: str = "cpu", new_classifier: bool = False) -> None:
        self.tokenizer, self.network = _load(name, new_classifier)
        self.network.to(device).eval()
        # Where a model's labels have other names, the second means that the pair runs on.
        self._continuous = {label.lower(): int(index) for index, label in self.network.config.id2label.items()}.get(
            LABELS[1], 1
        )
        self._cutter = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        self._cutter.no_padding()
        self._cutter.no_truncation()
        longest = min(MAX_TOKENS, getattr(self.network.config, "max_position_embeddings", MAX_TOKENS))
        self._budget = longest - self._cutter.num_special_tokens_to_add(is_pair=True)
        self._turn = threading.Lock()

    def tokens(self, pair: Pair) -> Encoding:
        """The previous fragment's tail and the following one's head, with the model's special tokens."""
        near = around_the_break(pair)
        previous, following = (self._cutter.encode(text, add_special_tokens=False) for text in vars(near).values())
        tail, head = token_shares(len(previous), len(following), self._budget)
        previous.truncate(tail, direction="left")
        following.truncate(head, direction="right")
        return self._cutter.post_process(previous, following)

    def logits(self, batch: Sequence[Encoding]) -> torch.Tensor:
        width, device = max(map(len, batch)), self.network.device
        columns = {"input_ids": ("ids", self.tokenizer.pad_token_id), "attention_mask": ("attention_mask", 0)}
        if "token_type_ids" in self.tokenizer.model_input_names:
            columns["token_type_ids"] = ("type_ids", 0)
        inputs = {
            name: torch.tensor([getattr(one, field) + [filler] * (width - len(one)) for one in batch], device=device)
            for name, (field, filler) in columns.items()
        }
        return self.network(**inputs).logits

    def probabilities(self, pairs: Sequence[Pair]) -> Floats:
        places = np.flatnonzero([pair.has_text for pair in pairs])
        encodings, probabilities = (
            [self.tokens(pairs[place]) for place in places.tolist()],
            np.zeros(len(pairs), np.float32),
        )
        for group in batches([one.ids for one in encodings], _BATCH_TOKENS[self.network.device.type]):
            # One batch at a time bounds the memory, however many requests are in flight.
            with self._turn, torch.inference_mode():
                logits = self.logits([encodings[index] for index in group])
                probabilities[places[group]] = logits.softmax(dim=1)[:, self._continuous].cpu().numpy()
        return probabilities


def _load(name: str, new_classifier: bool) -> tuple[Any, Any]:
    def refused(cause: str) -> ModelError:
        remedy = "Name a Hugging Face two-class sequence-pair model, or a folder that holds one."
        return ModelError("model_unavailable", f"The continuity model {name} {cause}. {remedy}")

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    labels = {"id2label": dict(enumerate(LABELS)), "label2id": {label: index for index, label in enumerate(LABELS)}}
    afresh: dict[str, Any] = {**labels, "ignore_mismatched_sizes": True} if new_classifier else {}
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network, loading = AutoModelForSequenceClassification.from_pretrained(
            name,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
            **afresh,
        )
    except Exception as error:  # The hub, the file formats and the model classes share no narrower base.
        raise refused(f"cannot be loaded ({type(error).__name__}: {str(error).strip()[:200]})") from error
    if network.config.num_labels != len(LABELS):
        raise refused(f"has {network.config.num_labels} classes")
    if loading["missing_keys"] and not new_classifier:
        raise refused(f"was not trained as a classifier: it lacks {min(loading['missing_keys'])}")
    # Without its files, transformers makes up a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens) or not tokenizer.is_fast or tokenizer.pad_token_id is None:
        raise refused("has no tokenizer.json with a padding token")
    return tokenizer, network
