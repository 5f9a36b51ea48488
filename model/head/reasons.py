"""Why a boundary scored as it did."""

import numpy as np

from model.arrays import Floats
from model.cues import CUES, feature_cues
from model.head.mlp import Head

REASONS: dict[str, str] = {cue.__name__: str(cue.__doc__) for cue in CUES} | {
    "separator_sheet": "A separator sheet lies here.",
    "new_file": "Another file of the mail or portfolio begins here.",
    "key": "The key that the request named has another value.",
    "bookmark": "A bookmark leads to this page.",
    "merged_file": "A bookmark here is named like a file that was merged in.",
    "requested": "The request asked for a cut here.",
    "max_pages": "The document would otherwise be longer than the maximum.",
    "document_count": "This is among the likeliest cuts that give the stated number of documents.",
    "every": "The request asked for a cut after a fixed number of pages.",
}
_MOST_REASONS = 3
_LEAST_SHARE = 0.25


def strongest_cues(head: Head, features: Floats) -> list[tuple[str, ...]]:
    """For each row, the cues whose claim holds and without which the logit would fall the most."""
    cue_of = feature_cues()
    claims = features[:, np.flatnonzero(np.diff(cue_of, prepend=-1))] > 0.5
    reasons = []
    for holds, falls in zip(claims, head.falls_without(features, cue_of), strict=True):
        falls = falls * holds
        best = np.argsort(-falls)[:_MOST_REASONS]
        reasons.append(tuple(CUES[cue].__name__ for cue in best if falls[cue] > max(falls.max() * _LEAST_SHARE, 0)))
    return reasons
