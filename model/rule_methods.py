"""The methods that use no model. Where a rule has nothing to go on, its probability is one half."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from model.arrays import Floats
from model.keys.decisive import SURE, settle
from model.keys.places import compare_places
from model.keys.tracks import Track
from model.page.profile import Profile

# Logits. A bare figure at a page's edge is not always its number.
_LIKELY, _NO_EVIDENCE = 2.5, 0.01
_AS_ASKED = 30.0


def by_page_number(pages: Sequence[Profile]) -> Floats:
    """A cut before each content page that is numbered 1."""
    restarts = any(found.number == 1 for page in pages[1:] for found in page.page_numbers[:1])
    return np.array([_numbered(left, right, restarts) for left, right in pairwise(pages)], np.float32)


def _numbered(left: Profile, right: Profile, restarts: bool) -> float:
    if not right.page_numbers:
        return -_LIKELY if any(found.number < found.total for found in left.page_numbers[:1]) else -_NO_EVIDENCE
    found = right.page_numbers[0]
    if found.number == 1:
        return SURE if found.labelled else _LIKELY
    runs_on = any(map(found.follows, left.page_numbers))
    # Numbers that never start again may run through a whole print run.
    if not restarts:
        return -_LIKELY
    return -SURE if runs_on else -_LIKELY


def by_count(
    profiles: Sequence[Profile], every: int, scored: Sequence[int], pages: Sequence[Profile], tracks: Sequence[Track]
) -> Floats:
    """A cut after each `every` pages. The caller's word is taken, except where the pages contradict it."""
    cuts = np.arange(1, len(profiles)) % every == 0
    trust = np.full(len(cuts), _AS_ASKED, np.float32)
    if len(profiles) % every:
        # A page is missing or extra somewhere, and every cut after it is wrong.
        trust[cuts] = _NO_EVIDENCE
    if len(pages) > 1:
        settled, rows = settle(pages, tracks, list(map(compare_places, pages, pages[1:]))), np.array(scored) - 1
        continues = by_page_number(pages) <= -SURE
        trust[rows[np.where(cuts[rows], settled.joins | continues, settled.restarts)]] = _NO_EVIDENCE
    return np.where(cuts, trust, -trust)
