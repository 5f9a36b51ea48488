"""From a document's pages to its fields, each with a confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from model.fields.candidates import Candidate, on_a_template, plain
from model.fields.dates import date_candidates, order_candidates, reading, shown_order
from model.fields.heads import Choice, FieldHeads, KindHead, load_heads, ranked
from model.fields.issuers import issuer_candidates
from model.fields.kinds import kind_features
from model.fields.lessons import Lessons, Template, identity_of
from model.fields.names import is_same_start
from model.fields.paper import Paper
from model.fields.references import reference_candidates
from model.fields.titles import title_candidates
from model.values import DateOrder

FIELDS = ("kind", "issuer", "date", "reference", "title")
# Under this confidence a field is null: a wrong name is worse than none.
LEAST_CONFIDENCE = {"kind": 0.5, "issuer": 0.55, "date": 0.6, "reference": 0.5, "title": 0.55}
# The share of a template's identity that a page needs, to be given what was typed for that template.
_SAME_IDENTITY = 0.85
_TYPED_CONFIDENCE = 0.95
_RIVALS = 5
NOTHING = Choice(None, 0.0)

Guesses = dict[str, Choice]


@dataclass(frozen=True)
class FieldFinder:
    heads: FieldHeads = field(default_factory=load_heads)
    lessons: Lessons = field(default_factory=Lessons)

    @cached_property
    def kind_head(self) -> KindHead:
        return self.lessons.applied_to(self.heads.kind)

    def guess(self, paper: Paper, date_order: DateOrder = DateOrder.AUTO) -> Guesses:
        """The likeliest value of each field, however unlikely."""
        if not paper.first.cells:
            return dict.fromkeys(FIELDS, NOTHING)
        template = self.lessons.template_of(paper)
        titles = self._ranked("title", title_candidates(paper), template)
        kind = self.kind_head.choose(kind_features(paper, titles))
        assert kind.value
        title = titles[0].value or ""
        order, order_probability = self._order(paper, date_order, template)
        found = {
            "kind": [kind],
            "issuer": _with_longer_forms(self._ranked("issuer", issuer_candidates(paper, kind.value, title), template)),
            "date": self._ranked("date", date_candidates(paper, kind.value, order), template),
            "reference": self._ranked("reference", reference_candidates(paper, kind.value, title), template),
            "title": titles,
        }
        guesses = {name: self._calibrated(name, choices) for name, choices in found.items()}
        date = guesses["date"]
        if all(dated.date.is_ambiguous for dated in paper.dates if reading(dated.date, order) == date.value):
            guesses["date"] = Choice(date.value, date.probability * order_probability)
        return guesses | _typed(paper, template)

    def _ranked(self, name: str, candidates: Sequence[Candidate], template: Template | None) -> list[Choice]:
        if template and name in template.weights:
            return ranked(list(map(on_a_template, candidates)), self.heads.rankers[name], template.weights[name])
        return ranked(candidates, self.heads.rankers[name])

    def _calibrated(self, name: str, choices: Sequence[Choice]) -> Choice:
        best = next((choice for choice in choices if choice.value), None)
        return Choice(best.value, self.heads.calibrations[name](best.probability)) if best else NOTHING

    def _order(self, paper: Paper, asked: DateOrder, template: Template | None) -> tuple[DateOrder, float]:
        if not any(dated.date.is_ambiguous for dated in paper.dates):
            return DateOrder.DMY, 1.0
        if shown := shown_order(paper):
            return shown, 1.0
        if asked is not DateOrder.AUTO:
            return asked, 1.0
        order, probability = self._ranked("order", order_candidates(paper), template)[0]
        return DateOrder(order or ""), probability


def sure(guesses: Mapping[str, Choice]) -> Guesses:
    return {name: guess for name, guess in guesses.items() if guess.probability >= LEAST_CONFIDENCE[name]}


def _with_longer_forms(names: Sequence[Choice]) -> list[Choice]:
    """ "Acme" and "Acme Tools Ltd" are one issuer, so each is as likely as both."""
    keys = [(name, plain(name.value)) for name in names[:_RIVALS] if name.value]
    pooled = [
        Choice(name.value, sum(one.probability for one, other in keys if one is name or is_same_start(key, other)))
        for name, key in keys
    ]
    return sorted(pooled, key=lambda name: -name.probability)


def _typed(paper: Paper, template: Template | None) -> Guesses:
    if not template or not template.values:
        return {}
    if len(identity_of(paper).intersection(template.identity)) < _SAME_IDENTITY * len(template.identity):
        return {}
    return {name: Choice(value, _TYPED_CONFIDENCE) for name, value in template.values.items()}
