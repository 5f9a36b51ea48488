"""The samples that the shipped heads learn from: a corpus's train split, and generated paper."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from random import Random
from zlib import crc32

from model.content_pages import is_content
from model.fields.candidates import plain
from model.fields.paper import Paper
from model.fields.titles import title_candidates
from model.page.profile import profile_page
from model.second_look import is_partly_read
from pdfio.options import ReadOptions
from pdfio.reader import read_pages
from training.data.extraction import FileVariant, pages_of
from training.data.sources import training_folder
from training.fields.generated import draw_job, generated_document
from training.fields.questions import Sample
from training.generator.render import render

_LABELLED = ("kind", "issuer", "date", "reference")
_GENERATED_WEIGHT = 0.25


def corpus_samples(corpus: Path, cache: Path) -> Iterator[Sample]:
    """The documents of `fields.jsonl` that are in the train split."""
    sources = {source.path.stem: source for source in training_folder(corpus, cache / "corpus")}
    lengths = {
        row["id"]: row["pages"] for row in map(json.loads, (corpus / "manifest.jsonl").read_bytes().splitlines())
    }
    rows = [row for row in map(json.loads, (corpus / "fields.jsonl").read_bytes().splitlines()) if row["id"] in sources]
    # The corpus may not be copied, so each title is kept as a checksum, which finds it among the candidates.
    titles = json.loads(files("training.fields").joinpath("titles.json").read_bytes())
    sizes = Counter(sources[row["id"]].issuer for row in rows)
    for row in rows:
        source = sources[row["id"]]
        paper = _paper(source.path, lengths[row["id"]], cache)
        truth = {name: row[name] for name in _LABELLED if name not in row["unsure"]}
        found = {title_checksum(one.value): one.value for one in title_candidates(paper)}
        if (title := titles.get(row["id"], "unlabelled")) in found:
            truth["title"] = found[title]
        # Several documents of one template teach little more than one.
        weight = (2 / sizes[source.issuer]) ** 0.5
        yield Sample(paper, truth, source.held_out_with, weight, {name: row[name] for name in row["unsure"]})


def title_checksum(title: str | None) -> int | None:
    return None if title is None else crc32(plain(title).encode())


def generated_samples(count: int) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "generated.pdf")
        for index in range(count):
            rng = Random(f"fields/{index}")
            pages, truth = generated_document(draw_job(rng), rng)
            path.write_bytes(render(pages[:2]))
            paper = Paper([profile_page(page) for page in read_pages(path)], len(pages))
            # Two families are too few to give a word a weight, so the generator's small vocabulary gets none.
            yield Sample(paper, truth, f"generated {index % 2}", _GENERATED_WEIGHT, scored=False)


def _paper(path: Path, length: int, cache: Path) -> Paper:
    read = ((page, profile_page(*pages_of(FileVariant(path, page=page), cache))) for page in range(length))
    content = (one for one in read if is_content(one[1]) or one[0] == length - 1)
    (page, first), second = next(content), next(content, None)
    if is_partly_read(first):
        first = profile_page(*pages_of(FileVariant(path, page=page), cache, ReadOptions(closely=True)))
    return Paper([first, second[1]] if second else [first], length)
