"""`generate`, `train` and `evaluate`. Their imports wait until they run, so that `--help` stays quick."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from typer import Argument, Option

Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
_CACHE_HELP = "Where pages, vectors and finished epochs are kept between runs."


def generate(
    folder: Annotated[Path, Argument(file_okay=False, help="The labelled folder to write.")],
    count: Annotated[int, Option(min=1, help="How many bundles.")] = 200,
    seed: Seed = 0,
) -> None:
    """Write labelled bundles of fictional back-office paper."""
    from training.fit.from_scratch import generate_folder

    generate_folder(folder, count, seed)
    print(f"Wrote {count} bundles to {folder}.")


def train(
    folders: Annotated[
        list[Path] | None,
        Argument(exists=True, file_okay=False, help="Labelled folders, folders of single documents, or a corpus."),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", dir_okay=False, help="The checkpoint to write.")] = Path(
        "unbundle.safetensors"
    ),
    generate: Annotated[int, Option(min=0, help="Also train on this many generated bundles.")] = 0,
    scan_share: Annotated[float, Option(min=0, max=1, help="Also train on this share of files as scans.")] = 0,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the data.", show_default="by its size")] = None,
    seed: Seed = 0,
    cache: Annotated[Path | None, Option(help=_CACHE_HELP, show_default="DATA_DIR/training")] = None,
    reference: Annotated[bool, Option("--reference", help="Train the reference baseline for `evaluate`.")] = False,
    base: Annotated[Path | None, Option("--from", help="Retrain this checkpoint on labelled folders.")] = None,
    against: Annotated[Path | None, Option(help="With --from: the model to beat.", show_default="--from")] = None,
    report: Annotated[Path | None, Option(help="With --from: write progress and the verdict here.")] = None,
) -> None:
    """Train a checkpoint. Run the same command again to resume it."""
    from app.settings import load_settings
    from model.encoder.loading import load_encoder
    from training import runs
    from training.fit.from_scratch import Plan

    if (against or report) and not base:
        raise typer.BadParameter("--against and --report need --from.")
    if base and (generate or scan_share or epochs or reference):
        raise typer.BadParameter("--from takes none of --generate, --scan-share, --epochs and --reference.")
    settings = load_settings()
    cache = cache or settings.data_dir / "training"
    plan = Plan(
        folders or (), cache, generate, scan_share, epochs, seed, reading=settings.reading, workers=settings.workers
    )
    encoder = load_encoder(settings.device[0], settings.encoder_dir)
    if base:
        runs.run_retraining(plan, base, against or base, encoder, output, report)
    elif reference:
        runs.run_reference(plan, encoder, output)
    else:
        runs.run_training(plan, encoder, output)


def evaluate(
    folders: Annotated[list[Path], Argument(exists=True, file_okay=False, help="Labelled folders, one a suite.")],
    checkpoint: Annotated[Path | None, Option(help="The model.", show_default="UNBUNDLE_CHECKPOINT")] = None,
    reference: Annotated[Path | None, Option(help="Add a baseline made by `train --reference`.")] = None,
    every: Annotated[int, Option(min=1, help="N for the `every` method.")] = 1,
    max_pages: Annotated[int | None, Option(min=1, help="No document is longer.")] = None,
    json_file: Annotated[Path | None, Option("--json", dir_okay=False, help="Write the report as JSON.")] = None,
    html_file: Annotated[Path | None, Option("--html", dir_okay=False, help="Write the report as a page.")] = None,
    verify_export: Annotated[bool, Option("--verify-export", help="Compare each part's text and pixels.")] = False,
    float32: Annotated[bool, Option("--float32", help="Run the encoder at full precision on the CPU.")] = False,
    cache: Annotated[Path | None, Option(help="Keep pages and vectors here between runs.")] = None,
) -> None:
    """Measure every method on labelled bundles."""
    from app.settings import load_settings
    from model.encoder.loading import load_encoder
    from model.head.checkpoint import load_checkpoint
    from pdfio.atomic import write_whole
    from training.evaluation import suites
    from training.evaluation.reference import load_reference
    from training.evaluation.tables import figure, metrics_table
    from training.fields.scores import fields_table

    settings = load_settings(checkpoint=checkpoint)
    model, baseline = load_checkpoint(settings.checkpoint), load_reference(reference) if reference else None
    encoder = load_encoder("cpu" if float32 else settings.device[0], settings.encoder_dir, quantised=not float32)
    report = suites.evaluate(
        folders,
        suites.Trial(
            model, encoder, baseline, every, max_pages, verify_export, cache, settings.reading, settings.workers
        ),
    )
    for name, suite in report["suites"].items():
        Console().print(metrics_table(name, suite["methods"]))
        print(f"  reviewed: {figure(suite['review']['rate'])}")
        print(f"  exact among the rest: {figure(suite['review']['passed_exact'])}")
        print(f"  documents passed: {figure(suite['review']['documents_passed'])}")
        print(f"  right among them: {figure(suite['review']['right_among_passed'])}")
        print(f"  calibration error: {figure(suite['calibration']['error'])}")
        if suite["fields"]:
            Console().print(fields_table("Fields", suite["fields"]))
        if verify_export:
            print(f"  export differences: {len(suite['export_faults'])}", *suite["export_faults"], sep="\n    ")
        print()
    if json_file:
        write_whole(json_file, json.dumps(report, indent=1).encode())
    if html_file:
        from training.evaluation.html import html_report

        write_whole(html_file, html_report(report, settings.limits).encode())
    if any(suite["export_faults"] for suite in report["suites"].values()):
        raise typer.Exit(1)
