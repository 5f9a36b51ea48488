"""The three kinds of training run, from folders to the files that they write."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import Console

from model.encoder.base import Encoder
from model.head.checkpoint import load_checkpoint, save_checkpoint
from pdfio.atomic import write_whole
from training.data.sources import labelled_folder
from training.evaluation.reference import save_reference, train_reference
from training.evaluation.tables import review_table, validation_table
from training.fields.retraining import retrain_fields, to_promote
from training.fit.from_scratch import Plan, read_plan, train
from training.fit.minimum_examples import FEWEST_DESCRIBED, TooFewError
from training.fit.replay import load_replay, replay_path, save_replay
from training.fit.retrain import retrain


def run_training(plan: Plan, encoder: Encoder, output: Path) -> None:
    checkpoint, replay = train(read_plan(plan, encoder), plan, encoder.device)
    save_replay(replay, replay_path(output))
    save_checkpoint(checkpoint, output)
    Console().print(validation_table(checkpoint.metrics["kinds"]), review_table(checkpoint.metrics["review"]))
    print(f"Wrote model {checkpoint.version}. Serve it with UNBUNDLE_CHECKPOINT={output}.")


def run_reference(plan: Plan, encoder: Encoder, output: Path) -> None:
    save_reference(train_reference(plan, encoder), output)
    print(f"Wrote {output}. Compare with it by `unbundle evaluate --reference {output}`.")


def run_retraining(plan: Plan, base: Path, serving: Path, encoder: Encoder, output: Path, report: Path | None) -> None:
    """`output` is written only for a candidate that earns promotion. `report` is rewritten as the run goes."""

    def tell(progress: float, **verdict: Any) -> None:
        if report:
            write_whole(report, json.dumps({"progress": progress, **verdict}).encode())

    model, examples = load_checkpoint(base), [source for folder in plan.folders for source in labelled_folder(folder)]
    old, replay = load_checkpoint(serving), load_replay(replay_path(base), model)
    try:
        cuts = retrain(examples, model, replay, old, plan.extractor(encoder), encoder.device, tell)
    except TooFewError:
        if sum(bool(values) for example in examples for values in example.fields or ()) < FEWEST_DESCRIBED:
            raise
        cuts = None
    taught = retrain_fields(examples, old, plan.cache, plan.reading)
    promoted = to_promote(cuts.candidate if cuts and cuts.promoted else None, old, taught)
    if promoted:
        save_checkpoint(promoted, output)
    reason = f"{cuts.reason if cuts else 'There are too few examples to learn cuts from.'} {taught.reason}".strip()
    candidate = promoted or (cuts.candidate if cuts else None)
    figures = {"examples": cuts and cuts.examples, "general": cuts and cuts.general, "fields": taught.comparison}
    verdict = {name: asdict(compared) for name, compared in figures.items() if compared}
    tell(1.0, promoted=bool(promoted), reason=reason, version=candidate and candidate.version, **verdict)
    print(reason, f"Wrote model {promoted.version} to {output}." if promoted else "Nothing was written.")
