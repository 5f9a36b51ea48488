"""What each part of the model is worth on held-out families, and what it costs.

python -m benchmarks.ablations CORPUS --cache FOLDER

Uses the train split with 500 generated bundles and no simulated scans, so that each row takes under a minute.
"""

import argparse
import re
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import rich
from scipy.optimize import minimize
from scipy.special import logit

from benchmarks.speed import row, table
from model import cues
from model.continuity.gaps import run_on
from model.continuity.loading import load_scorer
from model.cues.evidence import Evidence
from model.encoder.files import PAGE_LAYERS
from model.encoder.loading import load_encoder
from model.splitting import texts_to_encode
from tests.support.other_encoders import MULTILINGUAL
from training.data import dataset
from training.data.extraction import FileVariant, pages_of
from training.fit.calibration import log_loss
from training.fit.from_scratch import Plan, fit_passes, sources_of
from training.fit.validation import calibrate, calibration_weights, held_out_logits, judge

KINDS = ("mixed", "same-issuer", "mit-archive", "tobacco800")
LEFT_OUT = {
    "page numbers": r"page_number|last_page_reached|running_count",
    "words and identifiers": r"header_ch|footer_ch|vocabulary|identifiers_ch|fields_ch|reference_ch|date_ch|title_ch",
    "type and layout": r"typeface_ch|layout_ch|template_repeats|paper_size",
    "openings and endings": r"opens_like|ends_like|reads_like|stands_out|text_does_not",
    "keys, forms and backs": r"key_changes|no_key_runs|form_is_filled|no_list_runs|is_no_printed",
    "headings": r"heading_is",
    "thumbnails": r"appearance_changes|.*ink_in_band",
    "MiniLM": r"topic_changes|.*_meaning_",
}


def cost(work, bundles):
    start = time.process_time()
    for bundle in bundles:
        work(bundle)
    return 1000 * (time.process_time() - start) / sum(len(bundle.profiles) for bundle in bundles)


def report(name, validation, logits, milliseconds=""):
    metrics = judge(validation, validation.with_settled(logits))[1]["kinds"]
    loss = log_loss(logits, validation.labels, calibration_weights(validation))
    row(name, *(f"{metrics[kind]['f1']:.3f}" if kind in metrics else "" for kind in KINDS), f"{loss:.3f}", milliseconds)


def without(rows, pattern, pictures):
    kept = np.array([not re.match(pattern, name) for name in cues.feature_names()[: rows.features.shape[1]]])
    seen = np.array([not (pictures and name in cues.second_pass.PICTURES) for name in cues.second_pass.COMPARISONS])
    return replace(rows, features=rows.features * kept, compared=[own * seen[:, None, None] for own in rows.compared])


def with_continuity(validation, logits, encoder, cache):
    """Adds the run-on logit to the head's at the best weight for these very bundles, which is its upper bound."""
    scorer, logits, run_on_logits, start = (
        load_scorer(encoder),
        logits.copy(),
        np.zeros_like(logits),
        time.process_time(),
    )
    pages_scored = 0
    for bundle, own in zip(validation.bundles, validation.by_bundle(run_on_logits), strict=True):
        if bundle.kind in KINDS[:2]:
            pages = [page for paper in bundle.papers for page in pages_of(FileVariant(paper.source.path), cache)]
            for gap in run_on([page for page in pages if not (page.blank or page.separator)], scorer):
                own[gap.before - 1] = logit(np.clip(gap.probability, 1e-3, 1 - 1e-3))
            pages_scored += len(pages)
    spent, used = 1000 * (time.process_time() - start) / pages_scored, run_on_logits != 0
    best = minimize(lambda w: log_loss(logits[used] + w * run_on_logits[used], validation.labels[used]), [0.0]).x
    report("with continuity added", validation, logits + best * run_on_logits, spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    arguments = parser.parse_args()
    plan = Plan([arguments.corpus], arguments.cache, generate=500, epochs=4, repeats=6)
    rich.reconfigure(stderr=True)
    sources = sources_of(plan)

    def prepared(encoder, layers=PAGE_LAYERS):
        files = dataset.read_sources(sources, 0, partial(plan.extractor(encoder), layers=layers))
        projection = dataset.principal_directions(files)
        return projection, *(dataset.first_pass(b, projection) for b in dataset.compose(files, plan.repeats, plan.seed))

    def tried(name, training, validation, milliseconds=""):
        first, head, _, second = fit_passes(training, validation, plan)
        report(name, validation, logits := held_out_logits(head, second), milliseconds)
        return first, logits

    def encoding(encoder, layers=PAGE_LAYERS):
        encoder.encode(["warm"], layers)
        return cost(lambda bundle: encoder.encode(texts_to_encode(bundle.profiles), layers), sample)

    english = load_encoder("cpu")
    projection, training, validation = prepared(english)
    sample = [bundle for bundle in validation.bundles if bundle.kind == "mixed"][::10]
    evidence = {id(bundle): Evidence(bundle.profiles, bundle.vectors, projection) for bundle in sample}
    table("Boundary F1 on held-out families", "", *KINDS, "log loss", "CPU ms a page")
    first, logits = tried("whole model", training, validation)

    compared = {key: cues.second_pass.comparisons(own) for key, own in evidence.items()}
    saved = cost(lambda bundle: cues.second_features(compared[id(bundle)], bundle.labels), sample)
    report("without the second pass", validation, held_out_logits(calibrate(first, validation), validation), -saved)
    for name, pattern in LEFT_OUT.items():
        own = [cue for cue in cues.FIRST_CUES if re.match(pattern, cue.__name__)]
        saved = cost(lambda bundle, own=own: [cue(evidence[id(bundle)]) for cue in own], sample)
        saved += encoding(english) if name == "MiniLM" else 0
        tried(
            f"without {name}",
            *(without(rows, pattern, name == "thumbnails") for rows in (training, validation)),
            -saved,
        )

    real = [
        (fold, bundle)
        for fold, bundle in zip(training.folds, training.bundles, strict=True)
        if bundle.kind != "generated"
    ]
    tried("without generated bundles", dataset.first_pass(real, projection), validation)
    with_continuity(validation, logits, english, plan.cache)
    others = {"all 6 layers": english, "multilingual MiniLM, all 12 layers": load_encoder("cpu", spec=MULTILINGUAL)}
    for name, encoder in others.items():
        tried(name, *prepared(encoder, None)[1:], encoding(encoder, None) - encoding(english))


if __name__ == "__main__":
    main()
