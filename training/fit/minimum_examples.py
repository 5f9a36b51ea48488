"""Whether there are examples enough to retrain on and to judge by."""

from collections.abc import Sequence

from model.values import Range
from training.errors import DataError

FEWEST_BUNDLES = 6
FEWEST_BOUNDARIES = 30
# Fields can be learnt without cuts, from this many documents with a corrected field.
FEWEST_DESCRIBED = 5


class TooFewError(DataError):
    """There are too few examples to learn cuts from."""


def check_enough(ranges: Sequence[Sequence[Range]]) -> None:
    """`ranges` holds each example's. A bundle of one page has no boundary, and does not count."""
    boundaries = [own[-1][1] - 1 for own in ranges if own[-1][1] > 1]
    if len(boundaries) < FEWEST_BUNDLES or sum(boundaries) < FEWEST_BOUNDARIES:
        raise TooFewError(
            f"Retraining needs at least {FEWEST_BUNDLES} different bundles with {FEWEST_BOUNDARIES} page boundaries "
            f"among them, and there are {len(boundaries)} with {sum(boundaries)}. Add more examples, "
            f"or correct the fields of {FEWEST_DESCRIBED} documents."
        )
