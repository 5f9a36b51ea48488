"""A labelled document as what each head learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from model.fields.candidates import Candidate
from model.fields.dates import date_candidates, order_candidates, reading
from model.fields.issuers import issuer_candidates
from model.fields.paper import Paper
from model.fields.references import reference_candidates
from model.fields.titles import title_candidates
from model.values import DateOrder
from training.fields.fitting import FieldQuestion
from training.fields.labels import Truth
from training.fields.scores import is_right


@dataclass(frozen=True)
class Sample:
    """Documents of one `family` are held out together. `doubted` fields teach less than those in `truth`, and are not
    scored. `share` is how much it counts in the figures and the calibration: an issuer's documents add up to 1."""

    paper: Paper
    truth: Truth
    family: str
    weight: float = 1.0
    doubted: Truth = field(default_factory=dict)
    share: float = 0.0

    @property
    def labels(self) -> Mapping[str, str | None]:
        return {**self.doubted, **self.truth}

    def weight_of(self, name: str) -> float:
        return self.weight if name in self.truth else self.weight / 2


def question(sample: Sample, name: str, kind: str = "", title: str = "") -> FieldQuestion | None:
    """None where the sample says nothing of this field. Where no candidate is right, nothing is the right choice."""
    paper = sample.paper
    if name == "order":
        order = _true_order(sample)
        return (
            _asked(order_candidates(paper), [order is DateOrder.DMY, order is DateOrder.MDY], sample.weight)
            if order
            else None
        )
    if name not in sample.labels:
        return None
    candidates = candidates_for(name, paper, kind, title, _true_order(sample) or DateOrder.DMY)
    for strictly in (True, False):
        right = [
            bool(one.value and is_right(name, one.value, sample.labels[name], strictly=strictly)) for one in candidates
        ]
        if any(right):
            return _asked(candidates, right, sample.weight_of(name))
    return _asked(candidates, [one.value is None for one in candidates], sample.weight_of(name))


def candidates_for(name: str, paper: Paper, kind: str, title: str, order: DateOrder = DateOrder.DMY) -> list[Candidate]:
    match name:
        case "title":
            return title_candidates(paper)
        case "issuer":
            return issuer_candidates(paper, kind, title)
        case "reference":
            return reference_candidates(paper, kind, title)
    return date_candidates(paper, kind, order)


def _asked(candidates: Sequence[Candidate], right: Sequence[bool], weight: float) -> FieldQuestion | None:
    return FieldQuestion(candidates, right, weight) if len(candidates) > 1 else None


def _true_order(sample: Sample) -> DateOrder | None:
    """By the labelled date, or else by dates that can be read one way only."""
    dates = [dated.date for dated in sample.paper.dates if dated.date.day_first != dated.date.month_first]
    orders = (DateOrder.DMY, DateOrder.MDY)
    labelled = {
        one for one in orders for date in dates if date.is_ambiguous and reading(date, one) == sample.labels.get("date")
    }
    found = labelled or {DateOrder.DMY if date.day_first else DateOrder.MDY for date in dates if not date.is_ambiguous}
    return found.pop() if len(found) == 1 else None
