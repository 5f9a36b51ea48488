"""From a document's pages to its fields, each with a confidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from model.fields.candidates import Candidate, kind_group, on_a_template, plain
from model.fields.dates import date_candidates, order_candidates, reading, shown_order
from model.fields.heads import Choice, FieldHeads, KindHead, load_heads, ranked
from model.fields.issuers import issuer_candidates
from model.fields.kinds import kind_features
from model.fields.legal_forms import is_same_start
from model.fields.lessons import Lessons, Template
from model.fields.paper import Paper
from model.fields.references import reference_candidates
from model.fields.titles import title_candidates
from model.values import DateOrder

FIELDS = ("kind", "issuer", "date", "reference", "title")
# Under this confidence a field is null: a wrong name is worse than none.
LEAST_CONFIDENCE = {"kind": 0.5, "issuer": 0.55, "date": 0.7, "reference": 0.6, "title": 0.55}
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
        titles = self._ranked("title", title_candidates(_looked_at(paper, "title", template)), template)
        kind = self.kind_head.choose(kind_features(paper, titles))
        assert kind.value
        title = titles[0].value or ""
        issuers = issuer_candidates(_looked_at(paper, "issuer", template), kind.value, title)
        references = reference_candidates(_looked_at(paper, "reference", template), kind.value, title)
        found = {
            "kind": [kind],
            "issuer": _with_longer_forms(self._ranked("issuer", issuers, template)),
            "reference": self._ranked("reference", references, template),
            "title": titles,
        }
        guesses = {name: self._calibrated(name, choices, paper, kind.value) for name, choices in found.items()}
        guesses["date"] = self._date(paper, kind.value, date_order, template)
        typed = template.values_for(paper) if template else {}
        return {name: Choice(typed[name], _TYPED_CONFIDENCE) if name in typed else guesses[name] for name in FIELDS}

    def date(self, paper: Paper, kind: str, date_order: DateOrder) -> Choice:
        """The date alone, where more has become known of its order."""
        return self._date(paper, kind, date_order, self.lessons.template_of(paper))

    def _date(self, paper: Paper, kind: str, asked: DateOrder, template: Template | None) -> Choice:
        if not (paper := _looked_at(paper, "date", template)).dates:
            return NOTHING
        order, order_probability = self._order(paper, asked, template)
        date = self._calibrated(
            "date", self._ranked("date", date_candidates(paper, kind, order), template), paper, kind
        )
        if all(dated.date.is_ambiguous for dated in paper.dates if reading(dated.date, order) == date.value):
            return Choice(date.value, date.probability * order_probability)
        return date

    def _ranked(self, name: str, candidates: Sequence[Candidate], template: Template | None) -> list[Choice]:
        if template and name in template.weights:
            return ranked(list(map(on_a_template, candidates)), self.heads.rankers[name], template.weights[name])
        return ranked(candidates, self.heads.rankers[name])

    def _calibrated(self, name: str, choices: Sequence[Choice], paper: Paper, kind: str) -> Choice:
        value, probability = next((choice for choice in choices if choice.value), NOTHING)
        scanned, trade = paper.profile.scanned, kind_group(kind) == "trade"
        return (
            Choice(value, self.heads.calibrations[name](probability, scanned=scanned, trade=trade))
            if value
            else NOTHING
        )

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


def _looked_at(paper: Paper, name: str, template: Template | None) -> Paper:
    return paper.in_full if template and name in template.weights else paper


def _with_longer_forms(names: Sequence[Choice]) -> list[Choice]:
    """ "Acme" and "Acme Tools Ltd" are one issuer, so each is as likely as both."""
    keys = [(name, plain(name.value)) for name in names[:_RIVALS] if name.value]
    pooled = [
        Choice(name.value, sum(one.probability for one, other in keys if one is name or is_same_start(key, other)))
        for name, key in keys
    ]
    return sorted(pooled, key=lambda name: -name.probability)
