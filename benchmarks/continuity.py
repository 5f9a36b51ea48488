"""How well and how fast does the continuity model judge pairs that it has not seen?

    python -m benchmarks.continuity CORPUS [--documents FOLDER] [--model NAME] [--only quality|speed]

CORPUS holds manifest.jsonl and dev.tar.xz. --documents names a folder in which that archive is already unpacked.
"""

import json
import random
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import typer

from model.continuity.gaps import run_on
from model.continuity.loading import load_scorer
from model.continuity.pairs import MAX_TOKENS, MERGE_ABOVE, Scorer
from model.encoder.files import fetch_encoder
from model.encoder.loading import load_encoder
from pdfio.reader import read_pages
from tests.support.continuity_rule import rule_merges
from training.continuity.collecting import generated_examples, real_examples
from training.continuity.examples import Example
from training.continuity.measures import measures
from training.data.sources import LabelledFile
from training.evaluation.tables import figure

UNSEEN_SEED, BUNDLES = 7, 150
TIMED_PAIRS, TIMED_BATCH, TIMED_DOCUMENTS = 400, 8, 30


def dev_sources(corpus: Path, documents: Path) -> list[LabelledFile]:
    """Families that the train split lacks altogether."""
    rows = [json.loads(line) for line in (corpus / "manifest.jsonl").read_bytes().splitlines()]
    trained = {row["family"] for row in rows if row["split"] == "train"}
    unseen = [row for row in rows if row["split"] == "dev" and row["family"] not in trained]
    return [LabelledFile(documents / f"{row['id']}.pdf", row["family"]) for row in unseen]


def quality(name: str, examples: Sequence[Example], scorer: Scorer) -> None:
    pairs, labels = [one.pair for one in examples], np.array([one.continuous for one in examples])
    model, rule = scorer.probabilities(pairs), np.array([rule_merges(pair) for pair in pairs])
    groups, cases = defaultdict(list), defaultdict(list)
    for index, one in enumerate(examples):
        form, _, case = one.case.partition(", ")
        groups[one.kind].append(index)
        groups[f"{one.kind}, {'as printed lines' if form == 'page' else 'as fragments'}"].append(index)
        cases[f"{one.kind} {'runs on' if one.continuous else 'ends'}: {case}"].append(index)
    print(f"\n{name}: pairs, continuous | F1 at 0.5 | precision, recall at 0.8 | the rule's F1, precision, recall")
    for group, rows in sorted(groups.items()):
        half, sure, ruled = (
            measures(labels[rows], chances[rows], bar)
            for chances, bar in ((model, 0.5), (model, MERGE_ABOVE), (rule, 0.5))
        )
        figures = half["f1"], sure["precision"], sure["recall"], ruled["f1"], ruled["precision"], ruled["recall"]
        print(f"  {group:26}{len(rows):6}{labels[rows].sum():6}", *map(figure, figures), sep="  ")
    print("  Share right at 0.5, for the model and the rule:")
    for case, rows in sorted(cases.items()):
        shares = (float(((chances[rows] > 0.5) == labels[rows]).mean()) for chances in (model, rule))
        print(f"  {case:42}{len(rows):6}", *map(figure, shares), sep="  ")


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def speed(examples: Sequence[Example], sources: Sequence[LabelledFile], scorer: Scorer) -> None:
    """The reference has the published model's layers and width, and is spared tokenising."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    reference = AutoModel.from_pretrained(fetch_encoder(), dtype=torch.float32).eval()
    tokens = torch.randint(1000, 20_000, (TIMED_BATCH, MAX_TOKENS))
    with torch.inference_mode():
        reference(tokens[:1])
        slow = TIMED_BATCH / cpu_seconds(lambda: reference(tokens))
    print(f"\nPairs a second of CPU\n  float32, six layers, {MAX_TOKENS} tokens: {slow:.1f}")
    for kind in ("text", "table"):
        pairs = [one.pair for one in examples if one.kind == kind]
        pairs = random.Random(0).sample(pairs, min(TIMED_PAIRS, len(pairs)))
        fast = len(pairs) / cpu_seconds(lambda pairs=pairs: scorer.probabilities(pairs))
        print(f"  this model, {kind}: {fast:.0f} ({fast / slow:.0f} times as many)")
    chosen = random.Random(0).sample(list(sources), min(TIMED_DOCUMENTS, len(sources)))
    pages = [page for source in chosen for page in read_pages(source.path)]
    seconds = cpu_seconds(lambda: run_on(pages, scorer))
    print(f"Gaps of {len(pages)} pages that are already read: {1000 * seconds / len(pages):.1f} ms of CPU a page")


def main(corpus: Path, documents: Path | None = None, model: str | None = None, only: str | None = None) -> None:
    scorer = load_scorer(load_encoder("cpu"), model)
    with tempfile.TemporaryDirectory() as unpacked:
        if documents is None:
            with tarfile.open(corpus / "dev.tar.xz") as tar:
                tar.extractall(unpacked, filter="data")
        sources = dev_sources(corpus, documents or Path(unpacked))
        real = real_examples(sources, UNSEEN_SEED)
        if only != "speed":
            quality(f"Real, {len({one.family for one in real})} dev families", real, scorer)
            quality("Generated, unseen layouts", generated_examples(BUNDLES, UNSEEN_SEED), scorer)
        if only != "quality":
            speed(real, sources, scorer)


if __name__ == "__main__":
    typer.run(main)
