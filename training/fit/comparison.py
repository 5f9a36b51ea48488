"""How a candidate model compares with the one in service. The API shows these, so nothing heavy is imported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    """`errors` counts the cuts that were missed and those that were wrongly made."""

    boundaries: int
    errors: int
    f1: float
    log_loss: float


@dataclass(frozen=True)
class Comparison:
    """`before` is the model that was serving, and `after` the candidate."""

    before: Measured
    after: Measured


@dataclass(frozen=True)
class FieldComparison:
    """Errors among the `values` that people gave, and the share of the general check's kinds that are right."""

    values: int
    errors_before: int
    errors_after: int
    general_before: float
    general_after: float
