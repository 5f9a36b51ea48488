"""Teaches a trained model one office's paper without letting it forget the rest, and judges the result."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.special import expit

from model.arrays import Floats
from model.cues import feature_cues
from model.cues.evidence import Evidence
from model.head.checkpoint import Checkpoint
from model.head.mlp import Head, bent
from model.keys.decisive import Flags
from model.splitting import boundary_features
from training.data.documents import TrainingBundle, papers_of
from training.data.extraction import Extractor, FileVariant
from training.data.sources import LabelledFile
from training.fit.calibration import best_bend
from training.fit.comparison import Comparison, Measured
from training.fit.loop import Rows, Schedule, fit
from training.fit.minimum_examples import check_enough
from training.fit.promotion import measured, verdict
from training.fit.replay import Replay

_FOLDS = 3
_SCHEDULE = Schedule(
    epochs=7, learning_rate=2e-3, weight_decay=0, feature_dropout=0.25, cue_dropout=0.1, hidden_dropout=0.1
)
# However many examples there are, they make up about this share of what is learnt from.
_EXAMPLE_SHARE = 0.5
_OVERRULING_ERRORS = 3


@dataclass(frozen=True)
class RetrainResult:
    candidate: Checkpoint
    promoted: bool
    reason: str
    examples: Comparison
    general: Comparison


def retrain(
    examples: Sequence[LabelledFile],
    base: Checkpoint,
    replay: Replay,
    serving: Checkpoint,
    extract: Extractor,
    device: str = "cpu",
    progress: Callable[[float], None] = lambda _: None,
) -> RetrainResult:
    """Fine-tune the second pass of `base` on the examples, and compare it with `serving`."""
    check_enough([source.ranges or () for source in examples])
    bundles: dict[str, TrainingBundle] = {}
    for done, (source, pages) in enumerate(
        zip(examples, extract([FileVariant(s.path) for s in examples]), strict=True)
    ):
        bundle = TrainingBundle("example", papers_of(source, pages))
        # A file that was added twice must not be judged on its own copy.
        if len(bundle.profiles) > 1:
            bundles[_identity(bundle)] = bundle
        progress(0.6 * (done + 1) / len(examples))
    check_enough([[(0, len(bundle.profiles))] for bundle in bundles.values()])
    names = sorted(bundles)
    evidence = [Evidence(bundles[name].profiles, bundles[name].vectors, base.projection) for name in names]
    features = np.concatenate([boundary_features(own, base) for own in evidence])
    labels = np.concatenate([bundles[name].labels for name in names])
    sizes = [len(bundles[name].labels) for name in names]
    folds, ends = np.repeat(np.arange(len(names)) % _FOLDS, sizes), np.cumsum(sizes)[:-1]
    overruled = _overruled(evidence, np.split(labels > 0, ends))

    held_out = np.zeros_like(labels)
    for fold in range(_FOLDS):
        held = folds == fold
        held_out[held] = _tuned(base.head, features[~held], labels[~held], replay, device).logits(features[held])
        progress(0.6 + 0.1 * (fold + 1))
    head = _tuned(base.head, features, labels, replay, device)
    bend = _recalibration(head, held_out, labels, replay)
    head, held_out = head.bent_again(bend), bent(held_out, bend)
    after = [
        own.settled.applied(logits, overruled) for own, logits in zip(evidence, np.split(held_out, ends), strict=True)
    ]

    # The serving model is not judged on examples that it learnt, but on the logits they had while held out.
    # A model from another base knew its examples by another reading, and has other inputs than the replay holds,
    # so the base stands in for it.
    learnt = serving.metrics.get("held_out", {})
    rival = serving if serving.metrics.get("base", serving.version) == base.version else base
    before = [learnt.get(name) or _logits(rival if learnt else serving, bundles[name]) for name in names]
    on_examples = Comparison(*(measured(np.hstack(logits, dtype=np.float32), labels) for logits in (before, after)))
    general = Comparison(*(_general(one, replay) for one in (rival.head, head)))
    rarer = int(min(labels.sum(), (1 - labels).sum()))
    promoted, reason = verdict(on_examples, general, _general(base.head, replay), rarer)
    metrics = {
        "base": base.version,
        "examples": asdict(on_examples.after),
        "general": asdict(general.after),
        "held_out": {name: own.tolist() for name, own in zip(names, after, strict=True)},
    }
    return RetrainResult(
        replace(base, head=head, metrics=metrics, overruled=overruled), promoted, reason, on_examples, general
    )


def _overruled(evidence: Sequence[Evidence], cuts: Sequence[Flags]) -> tuple[str, ...]:
    """The decisive evidence that does not hold in this office, such as one that files enclosures with their letter."""
    wrong = sum((own.settled.contradictions(true) for own, true in zip(evidence, cuts, strict=True)), Counter[str]())
    return tuple(sorted(kind for kind, count in wrong.items() if count >= _OVERRULING_ERRORS))


def _recalibration(head: Head, held_out: Floats, labels: Floats, replay: Replay) -> Floats:
    """How much surer or less sure to be, by the held-out examples and, with as much weight, by paper in general."""
    features, general_labels, folds = replay.half(head, for_check=True)
    weights = np.concatenate([np.full(len(some), 1 / len(some), np.float32) for some in (labels, general_labels)])
    logits = np.concatenate([held_out, head.held_out(features, folds)])
    return best_bend(logits, np.concatenate([labels, general_labels]), weights, slopes_only=True)


def _logits(model: Checkpoint, bundle: TrainingBundle) -> Floats:
    evidence = Evidence(bundle.profiles, bundle.vectors, model.projection)
    return evidence.settled.applied(model.head.logits(boundary_features(evidence, model)), model.overruled)


def _identity(bundle: TrainingBundle) -> str:
    return hashlib.sha256(
        b"".join(np.sort(page.tokens).tobytes() + page.thumbnail.tobytes() for page in bundle.profiles)
    ).hexdigest()[:16]


def _tuned(base: Head, features: Floats, labels: Floats, replay: Replay, device: str) -> Head:
    old_features, _, _ = replay.half(base, for_check=False)
    # Each member is held to what it said before, and so learns no label of the issuers that it is checked on.
    old_targets = expit(base.members(old_features))
    old_weights = np.ones_like(old_targets)
    wanted = len(old_features) * _EXAMPLE_SHARE / (1 - _EXAMPLE_SHARE)
    copies = max(1, round(wanted / len(labels)))
    new_weights = np.full((len(old_weights), copies * len(labels)), min(1, wanted / len(labels)))
    rows = Rows(
        np.concatenate([old_features, *[features] * copies]),
        np.hstack([old_targets, np.tile(labels, (len(old_targets), copies))], dtype=np.float32),
        np.hstack([old_weights, new_weights], dtype=np.float32),
    )
    return fit(base, rows, feature_cues(), _SCHEDULE, device)


def _general(head: Head, replay: Replay) -> Measured:
    features, labels, folds = replay.half(head, for_check=True)
    return measured(head.held_out(features, folds), labels)
