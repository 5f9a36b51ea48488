"""The fields of a corpus's labelled dev documents, and what finding them costs: `python -m benchmarks.fields`."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from model.fields.documents import find_fields
from model.fields.finder import FIELDS, FieldFinder, sure
from model.page.profile import profile_page
from training.data.extraction import FileVariant, pages_of
from training.data.sources import LabelledFile
from training.fields.labelled import FieldReader
from training.fields.scores import field_figures, fields_table


def main(
    corpus: Annotated[Path, typer.Argument(help="Holds manifest.jsonl and fields.jsonl.")],
    documents: Annotated[Path, typer.Argument(help="Holds each ID.pdf.")],
    cache: Annotated[Path, typer.Option(help="Keep pages here between runs.")],
    only_time: Annotated[bool, typer.Option("--only-time", help="Do not look at the labels.")] = False,
) -> None:
    manifest, labels = ((corpus / f"{name}.jsonl").read_bytes().splitlines() for name in ("manifest", "fields"))
    dev = {row["id"] for row in map(json.loads, manifest) if row["split"] == "dev"}
    sources = [
        LabelledFile(
            documents / f"{row['id']}.pdf",
            row["id"],
            fields=({name: row[name] for name in FIELDS if name in row and name not in row["unsure"]},),
        )
        for row in map(json.loads, labels)
        if row["id"] in dev
    ]
    finder = FieldFinder()
    if not only_time:
        read = [one for source in sources for one in FieldReader(finder, cache).documents(source)]
        Console().print(fields_table("Dev", field_figures((sure(one.guesses), one.truth) for one in read)))
        again = sum(one.glance.folded != one.paper.folded for one in read)
        print(f"{again} of {sum(one.glance.profile.scanned for one in read)} scanned first pages were read again.")
    pages = [[profile_page(page) for page in pages_of(FileVariant(one.path), cache)[:2]] for one in sources]
    start = time.process_time()
    for own in pages:
        find_fields(own, [range(len(own))], finder)
    print(f"{(time.process_time() - start) / len(pages) * 1000:.2f} ms of CPU for each of {len(pages)} documents.")


if __name__ == "__main__":
    typer.run(main)
