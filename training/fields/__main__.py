"""Trains the shipped field model: `python -m training.fields CORPUS --cache FOLDER`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from model.fields.heads import SHIPPED, save_heads
from training.fields.corpus import corpus_samples, generated_samples, sketched_samples
from training.fields.from_scratch import train_heads
from training.fields.replay import save_replay
from training.fields.scores import fields_table


def main(
    corpus: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Holds manifest.jsonl and fields.jsonl.")
    ],
    cache: Annotated[Path, typer.Option(help="Where the corpus is unpacked, and its pages are kept.")],
    generate: Annotated[int, typer.Option(min=0, help="How many generated documents to add.")] = 600,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)] = SHIPPED,
) -> None:
    trained = train_heads([*corpus_samples(corpus, cache), *generated_samples(generate), *sketched_samples()])
    save_heads(trained.heads, output)
    save_replay(trained.replay, output)
    Console().print(fields_table("On held-out publishers, each issuer weighing alike", trained.heads.metrics))


if __name__ == "__main__":
    typer.run(main)
