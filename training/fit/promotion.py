"""Whether a retrained model has earned a place in service."""

from model.arrays import Floats
from training.fit.calibration import log_loss
from training.fit.comparison import Comparison, Measured
from training.metrics import f_score

# Fewer errors than this cannot tell two models apart, so log loss decides.
_TELLING_ERRORS = 10
_LEAST_GAIN = 0.02
# On labels that mean nothing, a candidate gains by hedging. So it must also halve the errors of a constant answer.
_MOST_OF_CONSTANT = 0.5
# The general check's sampling noise.
_F1_SLACK, _LOSS_SLACK = 0.005, 0.01


def measured(logits: Floats, labels: Floats) -> Measured:
    cut, true = logits > 0, labels > 0
    hits, wrong, missed = int((cut & true).sum()), int((cut & ~true).sum()), int((~cut & true).sum())
    return Measured(len(labels), wrong + missed, f_score(hits, wrong, missed), log_loss(logits, labels))


def verdict(examples: Comparison, general: Comparison, base: Measured, rarer: int) -> tuple[bool, str]:
    """`rarer` counts the examples' cuts or their other boundaries, whichever are fewer."""
    before, after = examples.before, examples.after
    if rarer and after.errors > _MOST_OF_CONSTANT * rarer:
        return (
            False,
            f"The candidate gets {after.errors} of {after.boundaries} held-out boundaries wrong. Check the ranges.",
        )
    change = f"errors went from {before.errors} to {after.errors}"
    if before.errors >= _TELLING_ERRORS:
        better = after.errors < before.errors
    else:
        better = after.errors <= before.errors and after.log_loss < before.log_loss * (1 - _LEAST_GAIN)
        change = f"{change}, and log loss from {before.log_loss:.4f} to {after.log_loss:.4f}"
    if not better:
        return False, f"The candidate is no better on held-out examples: {change}."
    # The base is a bar too, so that the slack cannot add up over many promotions.
    for old in (general.before, base):
        if general.after.f1 < old.f1 - _F1_SLACK or general.after.log_loss > old.log_loss + _LOSS_SLACK:
            return False, f"The candidate is worse on the general check: {_general_change(old, general.after)}."
    return (
        True,
        f"On held-out examples {change}. On the general check {_general_change(general.before, general.after)}.",
    )


def _general_change(old: Measured, new: Measured) -> str:
    return f"F1 went from {old.f1:.3f} to {new.f1:.3f}, and log loss from {old.log_loss:.3f} to {new.log_loss:.3f}"
