"""Teaches the field finder an office's corrections, and judges the result as the cuts are judged."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from model.fields.finder import FieldFinder, sure
from model.fields.heads import load_heads
from model.fields.lessons import Lessons
from model.head.checkpoint import Checkpoint
from pdfio.options import ReadOptions
from training.data.sources import LabelledFile
from training.fields.fitting import KindRows
from training.fields.labelled import FieldReader
from training.fields.replay import load_replay
from training.fields.scores import is_error
from training.fields.teaching import CorrectedPaper, teach
from training.fit.comparison import FieldComparison
from training.fit.minimum_examples import FEWEST_DESCRIBED

_FOLDS = 5
# The share of the general check's kinds that may be lost.
_GENERAL_SLACK = 0.02


@dataclass(frozen=True)
class Taught:
    """`lessons` is the record for a checkpoint. It is `safe` if no worse than what serves, and may be `better`."""

    lessons: dict[str, Any]
    better: bool
    safe: bool
    reason: str = ""
    comparison: FieldComparison | None = None


def retrain_fields(
    sources: Sequence[LabelledFile], serving: Checkpoint, cache: Path | None, reading: ReadOptions
) -> Taught:
    heads, examples = load_heads(), dict[str, CorrectedPaper]()
    reader = FieldReader(FieldFinder(heads), cache, reading)
    for source in sources:
        # A document that was added twice must not be judged on its own copy.
        examples |= {
            _identity(one.glance.folded, one.truth): CorrectedPaper(one.glance, one.paper, one.truth, heads)
            for one in reader.documents(source)
        }
    if len(examples) < FEWEST_DESCRIBED:
        few = f"Fields are learnt from {FEWEST_DESCRIBED} corrected documents, and there are {len(examples)}."
        return Taught({}, better=False, safe=not examples, reason=few if examples else "")
    # In this order every fold gets its share of each kind and issuer.
    names = sorted(
        examples, key=lambda name: (*(examples[name].truth.get(one) or "" for one in ("kind", "issuer")), name)
    )
    replay, after = load_replay(), dict[str, int]()
    for fold in range(_FOLDS):
        held = set(names[fold::_FOLDS])
        finder = FieldFinder(heads, teach([examples[name] for name in names if name not in held], heads, replay))
        after |= {name: _errors(finder, examples[name]) for name in sorted(held)}
    old = FieldFinder(heads, Lessons.from_record(serving.lessons))
    new = FieldFinder(heads, teach([examples[name] for name in names], heads, replay))
    # The serving model is not judged on examples that it learnt, but on the errors they had while held out.
    learnt = serving.lessons.get("held_out", {})
    of_new_kinds = (one for one in examples.values() if one.truth.get("kind") not in (None, *heads.kind.kinds))
    divided = [heads.kind.choose(one.kind_features).value for one in of_new_kinds]
    comparison = FieldComparison(
        values=sum(len(one.truth) for one in examples.values()),
        errors_before=sum(learnt[name] if name in learnt else _errors(old, examples[name]) for name in names),
        errors_after=sum(after.values()),
        general_before=_general(old, replay, divided),
        general_after=_general(new, replay, divided),
    )
    record = new.lessons.to_record()
    return Taught(
        record and record | {"held_out": after},
        *_verdict(comparison, _general(reader.finder, replay, divided)),
        comparison,
    )


def to_promote(candidate: Checkpoint | None, serving: Checkpoint, taught: Taught) -> Checkpoint | None:
    """The model to promote, if any. `candidate` has cuts that earned promotion, or is None."""
    if candidate:
        return replace(candidate, lessons=taught.lessons if taught.safe else serving.lessons)
    metrics = {"base": serving.version} | serving.metrics
    return replace(serving, lessons=taught.lessons, metrics=metrics) if taught.better else None


def _verdict(compared: FieldComparison, shipped: float) -> tuple[bool, bool, str]:
    change = f"errors in {compared.values} fields went from {compared.errors_before} to {compared.errors_after}"
    general = f"kinds that are right went from {compared.general_before:.1%} to {compared.general_after:.1%}"
    # The shipped heads are the bar, so that the slack cannot add up over many promotions.
    if compared.general_after < shipped - _GENERAL_SLACK:
        return False, False, f"The fields are worse on the general check: {general}. Check the corrected kinds."
    if compared.errors_after >= compared.errors_before:
        safe = compared.errors_after == compared.errors_before
        return False, safe, f"The fields are no better on held-out examples: {change}."
    return True, True, f"The fields are better: on held-out examples {change}; on the general check, {general}."


def _identity(text: str, truth: Mapping[str, str | None]) -> str:
    return hashlib.sha256(json.dumps([text, truth], sort_keys=True).encode()).hexdigest()[:16]


def _errors(finder: FieldFinder, example: CorrectedPaper) -> int:
    given = sure(finder.guess(example.paper))
    return sum(is_error(given.get(name), true) for name, true in example.truth.items())


def _general(finder: FieldFinder, replay: KindRows, divided: Sequence[str | None]) -> float:
    """The share of the shipped head's own training documents that keep their kind.

    Those of the `divided` kinds may go to a new one without fault: a reminder was a letter until it was taught.
    """
    shipped = finder.heads.kind
    chosen = (replay.features @ finder.kind_head.weights[: len(shipped.features)]).argmax(1)
    allowed = np.ones((len(chosen), len(finder.kind_head.kinds)), bool)
    allowed &= replay.allowed[:, [kind in divided for kind in shipped.kinds]].any(1, keepdims=True)
    allowed[:, : len(shipped.kinds)] = replay.allowed
    return float(np.average(allowed[np.arange(len(chosen)), chosen], weights=replay.weights))
