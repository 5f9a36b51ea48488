"""The evidence that settles a boundary by itself, whatever else the pages look like."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.keys.matching import Match, plain_value
from model.keys.places import Places, compare_places, names_another_kind
from model.keys.tracks import PERSONAL, Step, Track, same_place
from model.page.label_roles import Role
from model.page.profile import Profile

Flags = NDArray[np.bool_]

# The logit of a settled boundary: a probability of 0.999.
SURE = 7.0
_PLAINLY_NEW, _DOUBTED = 4.0, 1.0
_SAME_HEIGHT = 0.02


@dataclass(frozen=True)
class Settled:
    """Each of `changes` is a run of boundaries across which a key changes, so that one of them is a cut. `restarts`
    marks where "n of n" is followed by "1 of m", and `joins` where a key holds, or nothing but the page number changes,
    and nothing speaks for a cut."""

    changes: list[slice]
    restarts: Flags
    joins: Flags

    def applied(self, logits: Floats, overruled: Collection[str] = ()) -> Floats:
        """`overruled` names the kinds of evidence that an office's examples have contradicted."""
        logits = logits.copy()
        if "restarts" not in overruled:
            logits[self.restarts] = logits[self.restarts].clip(min=SURE)
        if "joins" not in overruled:
            # If the head is sure of a new document all the same, the cut is made but doubted: missing one is worse.
            logits[self.joins] = np.where(
                logits[self.joins] < _PLAINLY_NEW, logits[self.joins].clip(max=-SURE), _DOUBTED
            )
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


def settle(pages: Sequence[Profile], tracks: Sequence[Track], places: Sequence[Places]) -> Settled:
    """`pages` are a bundle's content pages, at least two of them, and `places` compares each with the next."""
    number_holds, own_number_holds, key_holds, key_changes, counter_changes = np.zeros((5, len(pages) - 1), bool)
    for track in tracks:
        for step in track.steps:
            if step.match is not Match.SAME:
                is_counter = track.counts_pages and track.role not in PERSONAL
                changed = track.is_key or (track.role is Role.ANSWER and step.in_place and not track.listed)
                (counter_changes if is_counter else key_changes)[step.boundaries] |= changed
            elif not track.listed:
                number_holds[step.boundaries] |= track.role is Role.DOCUMENT
                own_number_holds[step.boundaries] |= track.role is Role.DOCUMENT and track.is_key
                key_holds[step.boundaries] |= track.settles and not _may_be_another(pages, places, step)
    restarts, runs_on, says_first = np.array([_numbering(left, right) for left, right in pairwise(pages)]).T
    # Numbering that never starts again may run through the whole file, and so says nothing against a cut.
    counts_own_pages = runs_on & bool(says_first.any())
    changes = [
        step.boundaries
        for track in tracks
        if track.settles
        for step in track.steps
        if step.match is Match.DIFFERENT
        and step.in_place
        and _fits_the_key(step)
        and not (own_number_holds[step.boundaries] | counts_own_pages[step.boundaries]).all()
    ]
    # Some programs print "1 of 1" on every sheet, which then says nothing.
    starts_again = says_first & any(
        found.labelled and found.number > 1 for page in pages for found in page.page_numbers
    )
    unchanged = np.array(
        [
            own.heading_same > 0 and not own.differing and _as_many_cells(*pair)
            for own, pair in zip(places, pairwise(pages), strict=True)
        ]
    )
    joins = (
        (key_holds | (runs_on & unchanged))
        & ~key_changes
        & ~(counter_changes & ~own_number_holds)
        & ~restarts
        & ~starts_again
    )
    return Settled(sorted(changes, key=lambda span: span.stop - span.start), restarts & ~number_holds & ~runs_on, joins)


def _as_many_cells(left: Profile, right: Profile) -> bool:
    """Whether no words were added or taken away, on pages that were read whole."""
    return not (left.scanned or right.scanned) and len(left.cells) == len(right.cells)


def _fits_the_key(step: Step) -> bool:
    """Two values of one key are about as long as each other."""
    lengths = [len(plain_value(one.found.value)) for one in (step.earlier, step.later)]
    return step.later.found.role is Role.NAME or abs(lengths[0] - lengths[1]) <= 1


def _may_be_another(pages: Sequence[Profile], places: Sequence[Places], step: Step) -> bool:
    """Whether the later page could start another document with the same key: next month's, a copy, or its order."""
    first, last = step.earlier.page, step.later.page
    if names_another_kind(pages[first], pages[last]):
        return True
    if not step.in_place:
        return False
    # The page before only quoted the number, which now stands where a document's own does.
    if (
        not same_place(step.earlier.found, step.later.found, _SAME_HEIGHT)
        and step.earlier.found.label != step.later.found.label
    ):
        return True
    compared = places[first] if last == first + 1 else compare_places(pages[first], pages[last])
    return compared.heading_numbers_differ > 0 or compared.is_copy


def _numbering(left: Profile, right: Profile) -> tuple[bool, bool, bool]:
    """Whether a last page is followed by a first, whether the numbers run on, and whether the right page says 1."""
    pairs = [(a, b) for a in left.page_numbers for b in right.page_numbers if a.labelled and b.labelled]
    restarts = any(
        a.number == a.total
        and b.number == 1
        and b.total
        and a.total + b.total > 2
        and abs(a.top - b.top) < _SAME_HEIGHT
        for a, b in pairs
    )
    runs_on = any(b.follows(a) for a, b in pairs)
    return restarts, runs_on, any(found.labelled and found.number == 1 for found in right.page_numbers)
