"""Whether there are examples enough to retrain on and to judge by."""

from collections.abc import Sequence

from model.values import Range
from training.errors import DataError

FEWEST_BUNDLES = 6
FEWEST_BOUNDARIES = 30


def check_enough(ranges: Sequence[Sequence[Range]]) -> None:
    """`ranges` holds each example's. A bundle of one page has no boundary, and does not count."""
    boundaries = [own[-1][1] - 1 for own in ranges if own[-1][1] > 1]
    if len(boundaries) < FEWEST_BUNDLES or sum(boundaries) < FEWEST_BOUNDARIES:
        raise DataError(
            f"Retraining needs at least {FEWEST_BUNDLES} different bundles with {FEWEST_BOUNDARIES} page boundaries "
            f"among them, and there are {len(boundaries)} with {sum(boundaries)}. Add more examples."
        )
