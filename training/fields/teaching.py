"""From the fields that people corrected to lessons: new weights for kinds, and for each template that recurs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack
from scipy.special import softmax

from model.fields.candidates import on_a_template
from model.fields.finder import FieldFinder, Guesses
from model.fields.heads import FieldHeads, Weights, ranked
from model.fields.kinds import kind_features
from model.fields.legal_forms import name_key
from model.fields.lessons import SAME_TEMPLATE, Lessons, Template, identity_of, marks_of
from model.fields.paper import Paper
from model.fields.titles import title_candidates
from training.fields.fitting import FieldQuestion, KindRows, Vector, fit_ranker, refit_kinds, sparse_rows
from training.fields.labels import Truth
from training.fields.questions import Sample, question

# Together the examples of one kind weigh this much, against about 1 for each document of the replay.
_KIND_WEIGHT = 60.0
_KIND_PENALTY = 0.1
# How readily a feature's weight moves: hardly, unless it tells the examples from other paper or is in a title.
_USUAL_SCALE, _TELLING_SCALE, _TITLE_SCALE = 0.3, 5.0, 3.0
# A replay document with this share of a kind's telling features may be of that kind itself.
_ALIKE = 0.35
# A new kind's examples must win by this many logits, so that paper a little unlike them still wins.
_MARGIN = 10.0
# A template's own places and labels are learnt readily, and its general features hardly.
_PLACE_PENALTY, _OTHER_PENALTY = 0.02, 0.3
# A template's marks are those that this share of its examples have.
_USUAL_SHARE = 0.7
_LEAST_WEIGHT = 0.02
_ALREADY_KNOWN = 0.97
_RANKERS = ("title", "issuer", "date", "reference", "order")


@dataclass(frozen=True)
class CorrectedPaper:
    """`glance` is the document as first read, by which its template must be known."""

    glance: Paper
    paper: Paper
    truth: Truth
    heads: FieldHeads

    @cached_property
    def marks(self) -> set[int]:
        return marks_of(self.glance)

    @cached_property
    def kind_features(self) -> dict[str, float]:
        return kind_features(self.paper, ranked(title_candidates(self.paper), self.heads.rankers["title"]))

    @cached_property
    def guesses(self) -> Guesses:
        return FieldFinder(self.heads).guess(self.paper)

    @cached_property
    def questions(self) -> dict[str, FieldQuestion]:
        told = (self.truth.get(name) or self.guesses[name].value or "" for name in ("kind", "title"))
        sample, (kind, title) = Sample(self.paper.in_full, self.truth, ""), told
        asked = {name: one for name in _RANKERS if (one := question(sample, name, kind, title))}
        return {name: one._replace(candidates=list(map(on_a_template, one.candidates))) for name, one in asked.items()}


def teach(examples: Sequence[CorrectedPaper], heads: FieldHeads, replay: KindRows) -> Lessons:
    templates = (_template(group, heads) for group in _by_template(examples))
    return Lessons(_kinds(examples, heads, replay), [one for one in templates if one.weights or one.values])


def _kinds(examples: Sequence[CorrectedPaper], heads: FieldHeads, replay: KindRows) -> dict[str, Weights]:
    base, labelled = heads.kind, [(one, kind) for one in examples if (kind := one.truth.get("kind"))]
    if not labelled:
        return {}
    kinds = [*base.kinds, *sorted({kind for _, kind in labelled}.difference(base.kinds))]
    # A word of one document alone, such as its customer's name, says nothing of the next.
    seen = Counter(name for one, _ in labelled for name in one.kind_features)
    new = sorted(name for name, count in seen.items() if name not in base.rows and (count > 1 or "title" in name))
    names, shipped = [*base.features, *new], len(base.kinds)
    old = hstack([replay.features, csr_array((replay.features.shape[0], len(new)))]).tocsr()
    in_title = np.array(["title word" in name for name in names])
    own = sparse_rows((one.kind_features for one, _ in labelled), names)
    labels = np.eye(len(kinds))[[kinds.index(kind) for _, kind in labelled]]
    before = np.pad(base.weights, ((0, len(new)), (0, len(kinds) - shipped)))
    # A new kind starts as the kinds that its examples were taken for.
    taken_for = labels[:, shipped:].T @ softmax((own @ before)[:, :shipped], axis=1)
    start = before.copy()
    start[:, shipped:] = before[:, :shipped] @ (taken_for / taken_for.sum(1, keepdims=True)).T
    # The replay is held to what the head said of it before.
    held_to = np.pad(softmax((old @ before)[:, :shipped], axis=1), ((0, 0), (0, len(kinds) - shipped)))
    telling = _telling(own, labels, old)
    old_weights = replay.weights * _unlike(own, labels, old, telling)
    scale = _USUAL_SCALE + _TELLING_SCALE * telling.max(0) + _TITLE_SCALE * in_title
    # Each example is also learnt without the words of its title, which the next of its kind may not share.
    untitled = sparse_rows((_without_title(one.kind_features) for one, _ in labelled), names)
    own, labels = vstack([own, untitled]), np.vstack([labels, labels])
    scores = np.vstack([old @ start, own @ start - _MARGIN * labels * (np.arange(len(kinds)) >= shipped)])
    weights = np.concatenate([old_weights, _KIND_WEIGHT / np.maximum(labels @ labels.sum(0), 6)])
    features = vstack([old, own]).tocsr() @ diags_array(scale)
    learnt = refit_kinds(features, scores, np.vstack([held_to, labels]), weights, _KIND_PENALTY)
    added = start - before + scale[:, None] * learnt
    return {
        kind: _worth_keeping(dict(zip(names, column.tolist(), strict=True)))
        for kind, column in zip(kinds, added.T, strict=True)
    }


def _without_title(features: Weights) -> dict[str, float]:
    """A title's words are also among those of the page and of its top."""
    titled = {name.removeprefix("title word ") for name in features if name.startswith("title word ")}
    return {name: value for name, value in features.items() if name.partition("word ")[2] not in titled}


def _telling(own: csr_array, labels: Vector, old: csr_array) -> Vector:
    """For each kind and feature, from 0 to 1: how usual it is in that kind's examples, and how rare in the replay."""
    usual = ((own > 0).T @ labels / np.maximum(labels.sum(0), 3)).T
    return usual**2 * (1 - (old > 0).mean(0)) ** 4


def _unlike(own: csr_array, labels: Vector, old: csr_array, telling: Vector) -> Vector:
    """Nothing for replay documents that are like a kind's examples: the office would file them under it too."""
    typical = ((own @ telling.T) * labels).sum(0) / np.maximum(labels.sum(0), 1)
    return ((old @ telling.T) <= _ALIKE * typical).all(1)


def _by_template(examples: Sequence[CorrectedPaper]) -> list[list[CorrectedPaper]]:
    """Two issuers that print from one program are kept apart, where people have named them."""
    groups: list[list[CorrectedPaper]] = []
    issuers: list[str | None] = []
    for example in examples:
        issuer = name_key(name) if (name := example.truth.get("issuer")) else None
        shares = [
            (len(example.marks & group[0].marks) / max(len(example.marks), len(group[0].marks), 1), index)
            for index, group in enumerate(groups)
            if None in (issuer, issuers[index]) or issuer == issuers[index]
        ]
        share, index = max(shares, default=(0, 0))
        # Both have marks of their own, so they share less with each other than with their template.
        if share < SAME_TEMPLATE**2:
            groups.append([example])
            issuers.append(issuer)
        else:
            groups[index].append(example)
            issuers[index] = issuers[index] or issuer
    return groups


def _template(examples: Sequence[CorrectedPaper], heads: FieldHeads) -> Template:
    marks = Counter(mark for one in examples for mark in one.marks)
    weights = {}
    for name in _RANKERS:
        base, asked = heads.rankers[name], [one.questions[name] for one in examples if name in one.questions]
        if not all(_is_known(one, name) for one in examples if name in one.questions):
            names = sorted({feature for one in asked for candidate in one.candidates for feature in candidate.features})
            penalty = lambda feature: _PLACE_PENALTY if feature.startswith("@") else _OTHER_PENALTY  # noqa: E731
            weights[name] = _worth_keeping(fit_ranker(asked, names, penalty, base))
    values = {name: value for name in ("issuer", "title") if (value := _typed(examples, name))}
    identity = set.intersection(*(identity_of(one.glance) for one in examples)) if values else set()
    usual = sorted(mark for mark, count in marks.items() if count >= _USUAL_SHARE * len(examples))
    return Template(usual, weights, values if identity else {}, sorted(identity))


def _is_known(example: CorrectedPaper, name: str) -> bool:
    """Whether the shipped heads are right and sure, both on the paper in full and as it is usually looked at."""
    asked = example.questions[name]
    value, probability = ranked(asked.candidates, example.heads.rankers[name])[0]
    right = {candidate.value for candidate, is_right in zip(asked.candidates, asked.right, strict=True) if is_right}
    usual = example.guesses[name].value if value and name in example.guesses else value
    return {value, usual} <= right and probability > _ALREADY_KNOWN


def _typed(examples: Sequence[CorrectedPaper], name: str) -> str | None:
    """The value that people gave at least two examples and no other, if the pages do not spell it so."""
    labelled = [one for one in examples if name in one.truth]
    if len(labelled) < 2 or len({one.truth[name] for one in labelled}) > 1:
        return None
    value = labelled[0].truth[name]
    spelt = (
        name in one.questions and any(value == found.value for found in one.questions[name].candidates)
        for one in labelled
    )
    return None if all(spelt) else value


def _worth_keeping(weights: Weights) -> dict[str, float]:
    return {name: round(weight, 3) for name, weight in weights.items() if abs(weight) >= _LEAST_WEIGHT}
