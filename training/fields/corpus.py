"""The samples that the shipped heads learn from: a corpus's train split, and generated and sketched paper."""

import json
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from random import Random
from zlib import crc32

from model.content_pages import is_content
from model.fields.candidates import plain
from model.fields.finder import FIELDS
from model.fields.paper import Paper
from model.page.profile import profile_page
from model.second_look import is_partly_read
from pdfio.options import ReadOptions
from pdfio.reader import read_pages
from training.data.extraction import FileVariant, pages_of
from training.data.sources import training_folder
from training.fields.generated import draw_job, generated_document
from training.fields.questions import Sample, candidates_for
from training.fields.sketches import sketches
from training.generator.render import render

_GENERATED_WEIGHT, _SKETCH_WEIGHT = 0.3, 0.5
# Stands for a value that is printed but is no candidate, so that any answer is wrong.
_NO_CANDIDATE = "?"


def corpus_samples(corpus: Path, cache: Path) -> Iterator[Sample]:
    """The train split's documents that have labels."""
    sources = {source.path.stem: source for source in training_folder(corpus, cache / "corpus")}
    manifest, rows = (
        {row["id"]: row for row in map(json.loads, (corpus / f"{name}.jsonl").read_bytes().splitlines())}
        for name in ("manifest", "fields")
    )
    more = tomllib.loads(files("training.fields").joinpath("more_labels.toml").read_text("utf-8"))
    labelled = sorted(sources.keys() & set(rows).union(*more.values()))
    sizes = Counter(sources[name].issuer for name in labelled)
    for name in labelled:
        source, row = sources[name], rows.get(name, {"unsure": []})
        paper = _paper(source.path, manifest[name]["pages"], cache)
        truth = {field: row[field] for field in FIELDS if field in row and field not in row["unsure"]}
        truth |= _by_checksum(paper, {field: own[name] for field, own in more.items() if name in own})
        doubted = {field: row[field] for field in row["unsure"]}
        # Several documents of one template teach little more than one.
        share = 1 / sizes[source.issuer]
        yield Sample(paper, truth, source.held_out_with, (2 * share) ** 0.5, doubted, share)


def _by_checksum(paper: Paper, checksums: Mapping[str, int]) -> dict[str, str | None]:
    values = {}
    for field, checksum in checksums.items():
        found = {crc32(plain(one.value or "").encode()): one.value for one in candidates_for(field, paper, "", "")}
        values[field] = found.get(checksum, _NO_CANDIDATE)
    return values


def generated_samples(count: int) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "generated.pdf")
        for index in range(count):
            rng = Random(f"fields/{index}")
            pages, truth = generated_document(draw_job(rng), rng)
            path.write_bytes(render(pages[:2]))
            paper = Paper([profile_page(page) for page in read_pages(path)], len(pages))
            # Two families are too few to give a word a weight, so the generator's small vocabulary gets none.
            yield Sample(paper, truth, f"generated {index % 2}", _GENERATED_WEIGHT)


def sketched_samples() -> list[Sample]:
    return [Sample(*sketch, f"sketch {index}", _SKETCH_WEIGHT) for index, sketch in enumerate(sketches())]


def _paper(path: Path, length: int, cache: Path) -> Paper:
    read = ((page, profile_page(*pages_of(FileVariant(path, page=page), cache))) for page in range(length))
    content = (one for one in read if is_content(one[1]) or one[0] == length - 1)
    (page, first), second = next(content), next(content, None)
    if is_partly_read(first):
        first = profile_page(*pages_of(FileVariant(path, page=page), cache, ReadOptions(closely=True)))
    return Paper([first, second[1]] if second else [first], length)
