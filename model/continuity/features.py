"""A pair as the head's inputs: named relations between its fragments, and the words at the break as vectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from model.arrays import Floats
from model.continuity.fragments import Fragment, fragments_of
from model.continuity.pairs import Pair
from model.continuity.table_cues import table_cues
from model.continuity.text_cues import text_cues

WINDOWS = ("last_words", "first_words")
PROJECTED = 24
_WORDS, _CHARACTERS = 4, 30
# Figures cost many tokens, and say nothing to the encoder.
_FIGURE = re.compile(r"\d(?:[\d.,/:-]*\d)?")


@dataclass(frozen=True)
class Relations:
    """A row of `values` for each pair, and one of `texts` for each of its windows."""

    values: Floats
    texts: list[str]


def relations_of(pairs: Sequence[Pair]) -> Relations:
    values, texts = np.empty((len(pairs), len(_relation_names())), np.float32), list[str]()
    for row, pair in zip(values, pairs, strict=True):
        previous, following = fragments_of(pair)
        row[:] = list(_relations(previous, following).values())
        tail, head = (_FIGURE.sub("1", " ".join(lines)).split() for lines in (previous.lines[-1:], following.lines[:1]))
        texts += " ".join(tail[-_WORDS:])[-_CHARACTERS:], " ".join(head[:_WORDS])[:_CHARACTERS]
    return Relations(values, texts)


def features(relations: Relations, vectors: Floats, projection: Floats) -> Floats:
    """`vectors` encodes `relations.texts`."""
    tails, heads = vectors[0::2], vectors[1::2]
    cosines = (tails * heads).sum(axis=1, keepdims=True)
    return np.hstack([relations.values, cosines, tails @ projection[0], heads @ projection[1]])


def feature_names() -> tuple[str, ...]:
    """Each is `cue.name`."""
    projected = (f"{window}.{axis}" for window in WINDOWS for axis in range(PROJECTED))
    return *_relation_names(), "meaning.cosine", *projected


def _relations(previous: Fragment, following: Fragment) -> dict[tuple[str, str], float]:
    cues = text_cues(previous, following) | table_cues(previous, following)
    return {(cue, name): value for cue, values in cues.items() for name, value in values.items()}


@cache
def _relation_names() -> tuple[str, ...]:
    return tuple(map(".".join, _relations(Fragment(()), Fragment(()))))
