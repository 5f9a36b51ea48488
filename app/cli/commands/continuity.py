"""`unbundle train-continuity`."""

import json
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from typer import Argument, BadParameter, Option

_SOURCES = 'JSON Lines files of {"previous", "following", "label"}, or folders of PDFs to make pairs from.'
_BASE = "Fine-tune this whole Hugging Face model or folder, in place of training the head."


def train_continuity(
    sources: Annotated[list[Path] | None, Argument(exists=True, help=_SOURCES)] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The head's file, or the model's folder.", show_default="continuity[.safetensors]"
        ),
    ] = None,
    base: Annotated[str | None, Option("--fine-tune", help=_BASE, metavar="MODEL")] = None,
    generate: Annotated[int, Option(min=0, help="Also make pairs from this many generated bundles.")] = 0,
    validate: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="Report on these pairs.", show_default="held-out families"),
    ] = None,
    epochs: Annotated[int | None, Option(min=1, show_default="8 or more; 5 with --fine-tune")] = None,
    learning_rate: Annotated[float, Option(min=0, help="With --fine-tune.")] = 2e-5,
    batch: Annotated[int, Option(min=1, help="With --fine-tune.")] = 8,
    seed: Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")] = 42,
    save_pairs: Annotated[Path | None, Option(dir_okay=False, help="Write all pairs as JSON Lines.")] = None,
    json_file: Annotated[Path | None, Option("--json", dir_okay=False, help="Write the report as JSON.")] = None,
    cache: Annotated[
        Path | None, Option(help="Where vectors are kept between runs.", show_default="DATA_DIR/training")
    ] = None,
) -> None:
    """Train the model that says whether a paragraph or table runs on across a page break."""
    from app.settings import load_settings
    from pdfio.atomic import write_whole
    from training.continuity import recipes
    from training.continuity.collecting import collect
    from training.continuity.examples import read_examples, write_examples
    from training.continuity.measures import report_table

    output = output or Path("continuity" if base else "continuity.safetensors")
    if base and output.exists() and (output.is_file() or any(output.iterdir())):
        raise BadParameter(f"{output} exists. Name a new or empty folder.", param_hint="--output")
    if not base and output.is_dir():
        raise BadParameter(f"{output} is a folder. Name the head's file.", param_hint="--output")
    settings = load_settings()
    cache = cache or settings.data_dir / "training"
    checks = read_examples(validate) if validate else []
    examples = collect(sources or (), generate, seed, cache)
    if save_pairs:
        write_examples(examples, save_pairs)
    run = recipes.Run(examples, checks, output, settings.device[0], epochs, seed)
    if base:
        report = recipes.whole_model(run, base, learning_rate, batch, lambda steps: track(steps, "Fine-tuning"))
    else:
        report = recipes.head_only(run, settings.encoder_dir, cache)
    Console().print(report_table("On the validation pairs" if checks else "On held-out families", report))
    if json_file:
        write_whole(json_file, json.dumps(report, indent=1).encode())
    print(f"Wrote {output}. Serve it with UNBUNDLE_CONTINUITY_MODEL={output.absolute()}")
