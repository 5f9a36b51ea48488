"""What a key that the caller has named demands of the cuts."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.arrays import Floats
from model.keys.decisive import with_a_cut
from model.keys.matching import Match
from model.keys.tracks import Track


@dataclass(frozen=True)
class Demands:
    """Positions in the bundle. Where pages without the key lie between two values, the cut's place is the model's
    choice: it is in `placed`, and keeps its probability."""

    cuts: frozenset[int] = frozenset()
    placed: frozenset[int] = frozenset()
    joins: frozenset[int] = frozenset()


def demands_of(key: Track, scored: Sequence[int], logits: Floats, separated: frozenset[int]) -> tuple[Demands, Floats]:
    """`scored` gives the position of each boundary between content pages, and `logits[i]` scores position i + 1."""
    cuts, placed, joins, logits = set[int](), set[int](), set[int](), logits.copy()
    for step in key.steps:
        positions = scored[step.boundaries]
        if not separated.isdisjoint(positions):
            continue
        if step.match is Match.SAME:
            joins.update(range(positions[0], positions[-1] + 1))
        elif len(positions) == 1 and step.match is Match.DIFFERENT:
            cuts.add(positions[0])
        elif step.match is Match.DIFFERENT:
            rows = [position - 1 for position in positions]
            logits[rows] = with_a_cut(logits[rows])
            placed.add(positions[int(logits[rows].argmax())])
    return Demands(frozenset(cuts), frozenset(placed), frozenset(joins)), logits
