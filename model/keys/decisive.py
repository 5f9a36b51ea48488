"""The evidence that settles a boundary by itself, whatever else the pages look like."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.keys.matching import Match
from model.keys.tracks import PERSONAL, Track
from model.page.label_roles import Role
from model.page.profile import Profile

Flags = NDArray[np.bool_]

# The logit of a settled boundary: about one error in a thousand.
SURE = 7.0
_SAME_HEIGHT = 0.02


@dataclass(frozen=True)
class Settled:
    """Each of `changes` is a run of boundaries across which a key changes, so that one of them is a cut. `restarts`
    marks where "n of n" is followed by "1 of m", and `joins` where the document's number stays the same."""

    changes: list[slice]
    restarts: Flags
    joins: Flags

    def applied(self, logits: Floats, overruled: Collection[str] = ()) -> Floats:
        """`overruled` names the kinds of evidence that an office's examples have contradicted."""
        logits = logits.copy()
        if "restarts" not in overruled:
            logits[self.restarts] = logits[self.restarts].clip(min=SURE)
        if "joins" not in overruled:
            logits[self.joins] = logits[self.joins].clip(max=-SURE)
        for span in () if "changes" in overruled else self.changes:
            logits[span] = with_a_cut(logits[span])
        return logits

    def contradictions(self, cuts: Flags) -> Counter[str]:
        """How often each kind of evidence is wrong about these true cuts."""
        changes = {(span.start, span.stop) for span in self.changes if not cuts[span].any()}
        return Counter(
            changes=len(changes), restarts=int((self.restarts & ~cuts).sum()), joins=int((self.joins & cuts).sum())
        )


def with_a_cut(logits: Floats) -> Floats:
    """The logits of these boundaries, given that at least one of them is a cut."""
    chances = 1 / (1 + np.exp(-logits.clip(-20, 20).astype(np.float64)))
    given = (chances / -np.expm1(np.log1p(-chances).sum())).clip(1e-9, 1 - 1e-9)
    raised = np.maximum(logits, np.log(given / (1 - given)).clip(max=SURE))
    raised[logits.argmax()] = max(raised[logits.argmax()], 0.01)
    return raised.astype(np.float32)


def settle(pages: Sequence[Profile], tracks: Sequence[Track]) -> Settled:
    """`pages` are a bundle's content pages, at least two of them."""
    number_holds, own_number_holds, something_changes = np.zeros((3, len(pages) - 1), bool)
    for track in tracks:
        for step in track.steps:
            if step.match is Match.SAME and track.role is Role.DOCUMENT and not track.listed:
                number_holds[step.boundaries] = True
                own_number_holds[step.boundaries] |= track.is_key
            elif step.match is not Match.SAME and track.is_key and (track.role in PERSONAL or not track.counts_pages):
                something_changes[step.boundaries] = True
    restarts, runs_on, says_first = np.array([_numbering(left, right) for left, right in pairwise(pages)]).T
    # Numbering that never starts again may run through the whole file, and so says nothing against a cut.
    counts_own_pages = runs_on & bool(says_first.any())
    changes = [
        step.boundaries
        for track in tracks
        if track.role in PERSONAL and track.is_key
        for step in track.steps
        if step.match is Match.DIFFERENT
        and step.in_place
        and not (own_number_holds[step.boundaries] | counts_own_pages[step.boundaries]).all()
    ]
    joins = own_number_holds & ~something_changes & ~restarts
    return Settled(sorted(changes, key=lambda span: span.stop - span.start), restarts & ~number_holds & ~runs_on, joins)


def _numbering(left: Profile, right: Profile) -> tuple[bool, bool, bool]:
    """Whether a last page is followed by a first, whether the numbers run on, and whether the right page says 1."""
    pairs = [(a, b) for a in left.page_numbers for b in right.page_numbers if a.labelled and b.labelled]
    # Some programs print "1 of 1" on every sheet.
    restarts = any(
        a.number == a.total
        and b.number == 1
        and b.total
        and a.total + b.total > 2
        and abs(a.top - b.top) < _SAME_HEIGHT
        for a, b in pairs
    )
    runs_on = any(b.number == a.number + 1 and a.total == b.total for a, b in pairs)
    return restarts, runs_on, any(found.labelled and found.number == 1 for found in right.page_numbers)
