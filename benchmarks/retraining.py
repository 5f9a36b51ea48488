"""Does retraining learn an office's paper, and keep the rest?

python -m benchmarks.retraining CORPUS SUITE... --cache FOLDER

Trains a base model without ten hard families of the corpus's train split, retrains it on 20 bundles made from half
of their documents, and measures both models on the other half and on each SUITE.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from itertools import accumulate, pairwise
from pathlib import Path

import pikepdf

from model.encoder.loading import load_encoder
from model.head.checkpoint import load_checkpoint, save_checkpoint
from tests.support.servers import command
from training.data.sources import training_folder
from training.evaluation.suites import Trial, evaluate
from training.fit.from_scratch import Plan, read_plan, train
from training.fit.replay import replay_path, save_replay
from training.metrics import ranges_of

# Of the families with eight documents or more, those with the most errors when held out.
HARD = (
    "Azure-Samples/azure-search-sample-data:clinical-trials",
    "Engenere/BrazilFiscalReport:dacte",
    "Engenere/BrazilFiscalReport:danfse",
    "GSA/fedramp-gov:guides",
    "codeforamerica/vita-min:state-forms",
    "irs-forms",
    "sensible-hq/sensible-configuration-library:acord",
    "stephanstapel/ZUGFeRD-csharp:order-x",
    "ustaxes/UsTaxes:state-il",
    "vrdu:registration",
)


def write_bundles(folder, families, each, rng, shuffled=False):
    folder.mkdir()
    for number, paths in enumerate(families * each):
        parts = [pikepdf.open(path) for path in rng.sample(paths, min(len(paths), rng.randint(4, 8)))]
        bundle = pikepdf.new()
        for part in parts:
            bundle.add_pages_from(part)
        bundle.save(folder / f"{number}.pdf")
        ranges = list(pairwise([0, *accumulate(len(part.pages) for part in parts)]))
        if shuffled:
            flags = [page in dict(ranges) for page in range(1, len(bundle.pages))]
            ranges = ranges_of(random.Random(number).sample(flags, len(flags)))
        (folder / f"{number}.json").write_text(json.dumps({"ranges": ranges}))
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("suites", type=Path, nargs="*")
    parser.add_argument("--cache", type=Path, required=True)
    arguments, encoder = parser.parse_args(), load_encoder()
    plan, base = Plan([arguments.corpus], arguments.cache, 1600, 0.2), arguments.cache / "without-hard.safetensors"
    if not base.exists():
        checkpoint, replay = train(
            [file for file in read_plan(plan, encoder) if file[0].source.issuer not in HARD], plan
        )
        save_replay(replay, replay_path(base))
        save_checkpoint(checkpoint, base)
    sources = training_folder(arguments.corpus, arguments.cache / "corpus")
    families = [[source.path for source in sources if source.issuer == family] for family in HARD]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for examples in ("examples", "shuffled"):
            write_bundles(
                scratch / examples, [paths[::2] for paths in families], 2, random.Random(0), examples == "shuffled"
            )
            print(f"\nRetraining on {examples}:", flush=True)
            start, output = time.perf_counter(), scratch / f"{examples}.safetensors"
            subprocess.run(command("train", scratch / examples, "--from", base, "-o", output), check=True)
            print(f"{time.perf_counter() - start:.0f} seconds")
        folders = [write_bundles(scratch / "other half", [paths[1::2] for paths in families], 6, random.Random(1))]
        for model in (base, scratch / "examples.safetensors"):
            report = evaluate(folders + arguments.suites, Trial(load_checkpoint(model), encoder, cache=arguments.cache))
            print(f"\n{'Base' if model == base else 'Retrained'} model:")
            for suite, result in report["suites"].items():
                figures = result["methods"]["dynamic"]
                print(
                    f"  {suite}: {figures['merges'] + figures['over_splits']} errors, F1 {figures['f1'] or 0:.3f}, ",
                    end="",
                )
                print(f"{1 - result['review']['documents_passed']:.0%} of documents reviewed")


if __name__ == "__main__":
    main()
