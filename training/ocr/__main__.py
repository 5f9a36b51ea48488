"""Trains the shipped quick recogniser: `python -m training.ocr CORPUS --cache FOLDER`."""

import pickle
from pathlib import Path
from typing import Annotated

import torch
import typer

from pdfio.atomic import write_whole
from pdfio.scan.recogniser import QUICK_MODEL
from training.data.sources import training_folder
from training.ocr.examples import chosen_files, examples_in
from training.ocr.fitting import fit


def main(
    corpus: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Only its train split is read.")],
    cache: Annotated[Path, typer.Option(help="Where the corpus is unpacked, and the lines are kept.")],
    pages: Annotated[int, typer.Option(min=1, help="How many pages to take lines from.")] = 900,
    epochs: Annotated[int, typer.Option(min=1)] = 10,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)] = QUICK_MODEL,
) -> None:
    torch.set_num_threads(1)
    examples = []
    for seed, path in enumerate(chosen_files(training_folder(corpus, cache / "documents"), pages)):
        if not (kept := cache / "lines" / f"{path.stem}-{seed}").is_file():
            write_whole(kept, pickle.dumps(list(examples_in(path, seed))))
        examples += pickle.loads(kept.read_bytes())
    print(f"{len(examples)} lines", flush=True)
    write_whole(output, fit(examples, epochs, lambda loss: print(f"loss {loss:.3f}", flush=True)))


if __name__ == "__main__":
    typer.run(main)
