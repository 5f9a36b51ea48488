"""Trains the field finder's heads, and calibrates them by cross-validation over families."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from zlib import crc32

import numpy as np

from model.fields.candidates import kind_group
from model.fields.finder import FIELDS, FieldFinder, Guesses, sure
from model.fields.heads import Calibration, Choice, FieldHeads, KindHead, ranked
from model.fields.kinds import SIGNS, kind_features
from model.fields.meanings import KINDS
from model.fields.titles import title_candidates
from training.fields.fitting import (
    Judged,
    KindRows,
    common_features,
    fit_calibration,
    fit_kinds,
    fit_ranker,
    sparse_rows,
)
from training.fields.questions import Sample, question
from training.fields.scores import field_figures, is_right
from training.fields.withholding import WITHHELD_FIELDS, without

_PRIORS = tomllib.loads(files("training.fields").joinpath("priors.toml").read_text("utf-8"))
_FOLDS = 5
# A word must occur in this many families to have a weight: rarer ones would only name a source.
_LEAST_FAMILIES = 3
_KIND_PENALTY = 0.12
_PENALTIES = {"title": 1.2, "issuer": 4.0, "date": 1.0, "reference": 1.5, "order": 1.0}
_WORD_PENALTY_FACTOR = 2


@dataclass(frozen=True)
class Trained:
    """`held_out` has the guesses for each sample with a share, of heads that had not seen its family."""

    heads: FieldHeads
    replay: KindRows
    held_out: list[tuple[Sample, Guesses]]


def train_heads(samples: Sequence[Sample]) -> Trained:
    folds = list(map(_fold, samples))
    rankers = {"title": _rankers("title", samples, [("", "")] * len(samples))}
    titles = [
        ranked(title_candidates(one.paper), rankers["title"][fold]) for one, fold in zip(samples, folds, strict=True)
    ]
    features = [kind_features(sample.paper, own) for sample, own in zip(samples, titles, strict=True)]
    names, rows = _kind_rows(samples, features)
    kind_heads = [_kind_head(names, KindRows(*(part[some] for part in rows))) for some in _taken(samples)]
    # The rankers learn from the kinds and titles that they will be told, wrong ones included.
    kinds = [kind_heads[fold].choose(own).value or "" for own, fold in zip(features, folds, strict=True)]
    told = [(kind, own[0].value or "") for kind, own in zip(kinds, titles, strict=True)]
    rankers |= {name: _rankers(name, samples, told) for name in ("date", "order")}
    withheld = []
    for name in WITHHELD_FIELDS:
        made = [(one, own) for sample, own in zip(samples, told, strict=True) if (one := without(sample, name))]
        withheld += [one for one, _ in made]
        rankers[name] = _rankers(name, [*samples, *(one for one, _ in made)], [*told, *(own for _, own in made)])
    heads = [
        FieldHeads(head, {name: own[fold] for name, own in rankers.items()}, dict.fromkeys(FIELDS, Calibration()))
        for fold, head in enumerate(kind_heads)
    ]

    def held_out(some: Sequence[Sample], calibrations: Mapping[str, Calibration]) -> list[tuple[Sample, Guesses]]:
        finders = [FieldFinder(replace(one, calibrations=calibrations)) for one in heads]
        return [(one, finders[_fold(one)].guess(one.paper)) for one in some if one.share]

    raw = held_out([*samples, *withheld], heads[0].calibrations)
    calibrations = {name: _calibration(name, raw) for name in FIELDS}
    guesses = held_out(samples, calibrations)
    answers = [(sure(guessed), sample.truth) for sample, guessed in guesses]
    metrics = field_figures(answers, [sample.share for sample, _ in guesses])
    return Trained(replace(heads[-1], calibrations=calibrations, metrics=metrics), rows, guesses)


def _fold(sample: Sample) -> int:
    return crc32(sample.family.encode()) % _FOLDS


def _taken(samples: Sequence[Sample]) -> list[np.ndarray]:
    """The samples for one set of heads without each fold, and for a last one from everything."""
    folds = np.array(list(map(_fold, samples)))
    return [folds != fold for fold in range(_FOLDS + 1)]


def _rankers(name: str, samples: Sequence[Sample], told: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
    asked = {index: one for index, sample in enumerate(samples) if (one := question(sample, name, *told[index]))}
    named = ((samples[index].family, one.features) for index in asked for one in asked[index].candidates)
    names = common_features(named, _LEAST_FAMILIES)
    prior, rankers = _PRIORS[name], []
    for some in _taken(samples):
        learnt = fit_ranker([one for index, one in asked.items() if some[index]], names, _penalty(name), prior)
        rankers.append(prior | {feature: weight + prior.get(feature, 0) for feature, weight in learnt.items()})
    return rankers


def _penalty(name: str) -> Callable[[str], float]:
    return lambda feature: _PENALTIES[name] * (_WORD_PENALTY_FACTOR if " word " in feature else 1)


def _kind_rows(samples: Sequence[Sample], features: Sequence[Mapping[str, float]]) -> tuple[list[str], KindRows]:
    common = common_features(zip((sample.family for sample in samples), features, strict=True), _LEAST_FAMILIES)
    names = sorted({*common, *(f"{sign} {kind}" for sign in SIGNS for kind in KINDS)})
    possible = [[kind] if (kind := sample.labels.get("kind")) else KINDS for sample in samples]
    allowed = np.array([[kind in own for kind in KINDS] for own in possible])
    return names, KindRows(sparse_rows(features, names), allowed, np.array([one.weight_of("kind") for one in samples]))


def _kind_head(names: list[str], rows: KindRows) -> KindHead:
    shared = [([names.index(f"{sign} {kind}") for kind in KINDS], list(range(len(KINDS)))) for sign in SIGNS]
    return KindHead(KINDS, tuple(names), fit_kinds(rows, _KIND_PENALTY, shared=shared).astype(np.float32))


def _calibration(name: str, guesses: Sequence[tuple[Sample, Mapping[str, Choice]]]) -> Calibration:
    judged = [
        Judged(
            guessed[name].probability,
            sample.paper.profile.scanned,
            kind_group(guessed["kind"].value or "") == "trade",
            is_right(name, value, sample.truth[name]),
            sample.share,
        )
        for sample, guessed in guesses
        if name in sample.truth and (value := guessed[name].value)
    ]
    return fit_calibration(judged)
