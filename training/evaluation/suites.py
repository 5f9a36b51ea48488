"""Every method on the same labelled bundles."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from model.encoder.base import Encoder
from model.fields.finder import FieldFinder, sure
from model.fields.lessons import Lessons
from model.head.checkpoint import Checkpoint
from model.head.mlp import Head
from model.keys.bundle_keys import BundleKeys
from model.splitting import choose, placed, split_pages
from model.values import Method, Split, SplitOptions
from pdfio.bookmark import Bookmark
from pdfio.errors import PdfError
from pdfio.export import export_parts
from pdfio.export.verify import verify_parts
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from pdfio.options import ReadOptions
from pdfio.reader.bookmarks import read_bookmarks
from training.data.extraction import USUAL, FileVariant, extract, pages_of
from training.data.sources import LabelledFile, labelled_folder
from training.evaluation.second_look import looked_at_again
from training.fields.labelled import FieldReader
from training.fields.scores import field_figures
from training.fit.calibration import calibration_error, passing, reliability, review_curve
from training.metrics import Outcome, cuts_of, summarise

REPORT_VERSION = 2
MAIN_METHOD = Method.DYNAMIC.value


@dataclass(frozen=True)
class Trial:
    """What to compare. `reference` adds the reference recipe's head, and `every` the method of that name."""

    checkpoint: Checkpoint
    encoder: Encoder
    reference: Head | None = None
    every: int = 1
    max_pages: int | None = None
    verify_export: bool = False
    cache: Path | None = None
    reading: ReadOptions = USUAL
    workers: int | None = None


@dataclass(frozen=True)
class Tried:
    source: LabelledFile
    splits: dict[str, Split]
    export_faults: list[str] = field(default_factory=list)

    def outcome(self, method: str) -> Outcome:
        return Outcome.of(self.source.ranges or (), self.splits[method].ranges, self.source.kinds, self.source.either)


def evaluate(folders: Sequence[Path], trial: Trial) -> dict[str, Any]:
    """The report, as it is written to JSON."""
    names = [folder.resolve().name for folder in folders]
    names = names if len(set(names)) == len(names) else [str(folder) for folder in folders]
    suites = {name: labelled_folder(folder) for name, folder in zip(names, folders, strict=True)}
    return {
        "format_version": REPORT_VERSION,
        "model": trial.checkpoint.version,
        "review_below": trial.checkpoint.review_below,
        "suites": {name: _suite(_try_all(name, sources, trial), trial) for name, sources in suites.items()},
    }


def _try_all(name: str, sources: Sequence[LabelledFile], trial: Trial) -> list[Tried]:
    limits = trial.reading.limits
    files = [FileVariant(source.path) for source in sources]
    extracted = extract(files, trial.encoder, trial.cache, trial.reading, workers=trial.workers)
    shown = track(extracted, name, len(sources), console=Console(stderr=True), transient=True)
    tried = []
    for source, pages in zip(sources, shown, strict=True):
        count = len(pages.profiles)
        source.check_pages(count)
        pages = looked_at_again(
            FileVariant(source.path), pages, trial.checkpoint, trial.encoder, trial.cache, trial.reading
        )
        splits, bookmarks = {}, _bookmarks_of(source.path)
        # Few bundles have bookmarks to cut at.
        for method in (method for method in Method if method is not Method.BOOKMARKS):
            options = SplitOptions(method, trial.max_pages, every=trial.every if method is Method.EVERY else None)
            splits[method.value] = split_pages(pages.profiles, pages.vectors, trial.checkpoint, options, bookmarks)
        if trial.reference:
            from training.evaluation.reference import page_matrix, pair_features

            matrix = page_matrix(
                pages_of(FileVariant(source.path), trial.cache, trial.reading), trial.encoder, trial.cache
            )
            scores = placed(count, range(1, count), trial.reference.logits(pair_features(matrix)), [()] * (count - 1))
            options = SplitOptions(max_pages=trial.max_pages)
            splits["reference"] = choose(pages.profiles, scores, trial.checkpoint, options, BundleKeys([], None))
        tried.append(
            Tried(source, splits, _export_faults(source, splits[MAIN_METHOD], limits) if trial.verify_export else [])
        )
    return tried


def _bookmarks_of(path: Path) -> tuple[Bookmark, ...]:
    try:
        return read_bookmarks(path)
    except PdfError:
        # Intake has converted or mended this file: it is a TIFF, for example.
        return ()


def _export_faults(source: LabelledFile, split: Split, limits: Limits) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        scratch, parts = Path(name), [range(*pages) for pages in split.ranges]
        bundle = admit(source.path, scratch, None, limits)
        targets = [scratch / f"part-{number}.pdf" for number in range(len(parts))]
        export_parts(bundle, parts, targets, scratch, None, limits)
        return [f"{source.path}: {fault}" for fault in verify_parts(bundle.path, parts, targets)]


def _fields(sources: Sequence[LabelledFile], trial: Trial) -> dict[str, Any]:
    """On the true ranges, so that a wrong cut is not counted twice. Empty where no field is labelled."""
    reader = FieldReader(FieldFinder(lessons=Lessons.from_record(trial.checkpoint.lessons)), trial.cache, trial.reading)
    return field_figures((sure(one.guesses), one.truth) for source in sources for one in reader.documents(source))


def _suite(tried: Sequence[Tried], trial: Trial) -> dict[str, Any]:
    splits, outcomes = [one.splits[MAIN_METHOD] for one in tried], [one.outcome(MAIN_METHOD) for one in tried]
    probabilities, labels, errors = [], [], []
    for one, split, outcome in zip(tried, splits, outcomes, strict=True):
        true, scored = cuts_of(outcome.true), {boundary.before: boundary for boundary in split.boundaries}
        decided = [boundary for boundary in split.boundaries if boundary.before not in outcome.unscored]
        probabilities += [boundary.probability for boundary in decided]
        labels += [boundary.before in true for boundary in decided]
        errors += [
            {
                "file": str(one.source.path),
                "before": before,
                "kind": "merge" if before in true else "over-split",
                "probability": scored[before].probability if before in scored else None,
                "reasons": scored[before].reasons if before in scored else (),
                "needs_review": split.needs_review,
            }
            for before in sorted(true ^ cuts_of(outcome.predicted))
        ]
    passed = [outcome.exact for split, outcome in zip(splits, outcomes, strict=True) if not split.needs_review]
    documents = [document for split in splits for document in split.documents]
    right = [right for outcome in outcomes for right in outcome.right]
    bins = reliability(probabilities, labels)
    return {
        "methods": {method: summarise([one.outcome(method) for one in tried]) for method in tried[0].splits},
        "calibration": {"error": calibration_error(bins), "bins": bins},
        "review": {
            "rate": 1 - len(passed) / len(tried),
            "passed_exact": sum(passed) / len(passed) if passed else None,
            **passing([not document.needs_review for document in documents], right, 1),
            "curve": review_curve([document.confidence for document in documents], right),
        },
        "errors": errors,
        "fields": _fields([one.source for one in tried], trial),
        "export_faults": [fault for one in tried for fault in one.export_faults] if trial.verify_export else None,
    }
