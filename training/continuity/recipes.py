"""The two ways to train: each writes its model, and reports on pairs that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from model.continuity.features import relations_of
from model.continuity.head import HeadScorer, save_head
from model.encoder.loading import load_encoder, resolve_device
from training.continuity.examples import Example
from training.continuity.head import folds_of, train_head
from training.continuity.measures import Report, report
from training.data.extraction import encoded
from training.fit.loop import Track


@dataclass(frozen=True)
class Run:
    """Without `checks`, the report is on families held out of `examples`."""

    examples: Sequence[Example]
    checks: Sequence[Example]
    output: Path
    device: str
    epochs: int | None
    seed: int


def head_only(run: Run, encoder_dir: Path | None, cache: Path) -> Report:
    encoder, relations = load_encoder(run.device, encoder_dir), relations_of([one.pair for one in run.examples])
    model, held_out = train_head(
        run.examples, relations, encoded(relations.texts, encoder, cache, layers=None), run.epochs, run.seed
    )
    save_head(model, run.output)
    if not run.checks:
        return report(run.examples, held_out)
    return report(run.checks, HeadScorer(model, encoder).probabilities([one.pair for one in run.checks]))


def whole_model(run: Run, base: str, learning_rate: float, batch: int, track: Track) -> Report:
    from training.continuity.fine_tuning import Recipe, fine_tune, save_pair_model

    examples, checks = run.examples, run.checks
    if not checks:
        held_out = folds_of(examples) == 0
        examples, checks = list(compress(examples, ~held_out)), list(compress(examples, held_out))
    recipe = Recipe(learning_rate, batch, run.epochs or Recipe.epochs, run.seed)
    model = fine_tune(base, examples, recipe, resolve_device(run.device), track)
    save_pair_model(model, run.output)
    return report(checks, model.probabilities([one.pair for one in checks]))
