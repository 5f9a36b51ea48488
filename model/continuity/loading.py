"""The continuity model that a setting names."""

from pathlib import Path

from model.continuity.head import SHIPPED, HeadScorer, load_head
from model.continuity.pairs import Scorer
from model.encoder.base import Encoder


def load_scorer(encoder: Encoder, name: str | None = None) -> Scorer:
    """`name` is a head's file, a Hugging Face folder or a model on the hub; None is the shipped head."""
    path = Path(name).expanduser() if name else SHIPPED
    if path.suffix == ".safetensors" or path.is_file():
        return HeadScorer(load_head(path), encoder)
    from model.continuity.pair_model import PairModel

    return PairModel(str(path), encoder.device)
