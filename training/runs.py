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
from training.fit.from_scratch import Plan, read_plan, train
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
    result = retrain(
        examples,
        model,
        load_replay(replay_path(base), model),
        load_checkpoint(serving),
        plan.extractor(encoder),
        encoder.device,
        tell,
    )
    if result.promoted:
        save_checkpoint(result.candidate, output)
    verdict = {"promoted": result.promoted, "reason": result.reason, "version": result.candidate.version}
    tell(1.0, **verdict, examples=asdict(result.examples), general=asdict(result.general))
    print(
        result.reason,
        f"Wrote model {result.candidate.version} to {output}." if result.promoted else "Nothing was written.",
    )
