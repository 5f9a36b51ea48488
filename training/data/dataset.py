"""Labelled boundaries for training and validation, with issuers divided among folds."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rich.progress import track

from model.arrays import Floats
from model.cues import DIRECTIONS, first_features, second_features
from model.cues.evidence import Evidence
from model.cues.second_pass import comparisons
from model.keys.decisive import Settled
from training.data.composing import for_training, for_validation
from training.data.documents import DocumentPages, TrainingBundle, papers_of
from training.data.extraction import Extractor, FileVariant
from training.data.sources import LabelledFile
from training.errors import DataError

FOLDS = 5
_LONGEST_SCANNED = 6


@dataclass(frozen=True)
class Boundaries:
    """The boundaries of many bundles, one after another. `folds` gives each bundle's fold, and `compared` what
    the second pass needs of it. `settled` is its decisive evidence."""

    bundles: list[TrainingBundle]
    folds: list[int]
    features: Floats
    compared: list[Floats]
    settled: list[Settled]

    @cached_property
    def labels(self) -> Floats:
        return np.concatenate([bundle.labels for bundle in self.bundles])

    @cached_property
    def lengths(self) -> list[int]:
        return [len(bundle.labels) for bundle in self.bundles]

    @property
    def row_folds(self) -> NDArray[np.int64]:
        return np.repeat(self.folds, self.lengths)

    @property
    def row_kinds(self) -> NDArray[np.str_]:
        return np.repeat([bundle.kind for bundle in self.bundles], self.lengths)

    def with_settled(self, logits: Floats) -> Floats:
        """The head's logits after decisive evidence has had its say."""
        return np.concatenate(list(map(Settled.applied, self.settled, self.by_bundle(logits))))

    def by_bundle(self, values: Floats) -> list[Floats]:
        return np.split(values, np.cumsum(self.lengths)[:-1])


def read_sources(sources: Sequence[LabelledFile], scan_share: float, extract: Extractor) -> list[list[DocumentPages]]:
    """The documents of each source. With a `scan_share`, text files come again as scans: that share of the short
    ones through the simulated scanner and OCR, and the others as imitations."""
    papers = _papers([(source, FileVariant(source.path)) for source in sources], extract, "Reading pages")
    seen: Counter[str] = Counter()
    issued = Counter(source.issuer for source in sources)
    scans = []
    for source, documents in zip(sources, papers, strict=True):
        if not scan_share or source.stream or any(paper.scanned for paper in documents):
            continue
        # An issuer's documents go through one scanner, so that its settings do not give their boundaries away.
        rng = random.Random(source.issuer if not source.generated else source.path.name)
        short = all(len(paper.profiles) <= _LONGEST_SCANNED for paper in documents)
        seen[source.issuer] += short
        wanted = rng.random() < scan_share if issued[source.issuer] == 1 else seen[source.issuer] <= 40 * scan_share
        scans.append((source, FileVariant(source.path, rng.getrandbits(31), imitated=not (short and wanted))))
    return [documents for documents in papers + _papers(scans, extract, "Scanning pages") if documents]


def _papers(
    readings: Sequence[tuple[LabelledFile, FileVariant]], extract: Extractor, doing: str
) -> list[list[DocumentPages]]:
    extracted = track(extract([reading for _, reading in readings]), doing, len(readings), disable=not readings)
    return [
        [replace(paper, imitated=reading.imitated) for paper in papers_of(source, pages)]
        for (source, reading), pages in zip(readings, extracted, strict=True)
    ]


def issuer_folds(files: Sequence[list[DocumentPages]], seed: int) -> dict[str, int]:
    sizes = Counter(papers[0].source.held_out_with for papers in files if not papers[0].imitated)
    if len(sizes) < FOLDS:
        raise DataError(
            f"Training holds issuers out in {FOLDS} folds, but the data has only {len(sizes)} issuers. "
            "Add more, or add generated bundles with --generate."
        )
    issuers = sorted(sizes)
    random.Random(seed).shuffle(issuers)
    # Dealing the issuers out by size gives every fold large and small ones.
    return {issuer: place % FOLDS for place, issuer in enumerate(sorted(issuers, key=lambda issuer: -sizes[issuer]))}


def principal_directions(files: Sequence[list[DocumentPages]]) -> Floats:
    """For each zone, the few directions in which pages differ most. More would let the head memorise templates."""
    vectors = np.concatenate([paper.vectors for papers in files for paper in papers])
    directions = [np.linalg.eigh(np.cov(zone.T))[1][:, : -DIRECTIONS - 1 : -1] for zone in vectors.transpose(1, 0, 2)]
    return np.stack(directions).astype(np.float32)


def compose(
    files: Sequence[list[DocumentPages]], repeats: float, seed: int
) -> tuple[list[tuple[int, TrainingBundle]], list[tuple[int, TrainingBundle]]]:
    """Training and validation bundles with their folds. No bundle mixes the issuers of two folds."""
    folds, rng = issuer_folds(files, seed), random.Random(seed)
    training, validation = [], []
    for fold in range(FOLDS):
        own = [papers for papers in files if folds[papers[0].source.held_out_with] == fold]
        given = [TrainingBundle(_kind(papers[0]), papers) for papers in own if papers[0].source.ranges]
        loose = [papers[0] for papers in own if not papers[0].source.ranges]
        read = [bundle for bundle in given if not bundle.papers[0].imitated]
        composed = for_validation([paper for paper in loose if not paper.imitated], random.Random(fold))
        training += [(fold, bundle) for bundle in (*given, *read, *for_training(loose, rng, repeats))]
        validation += [(fold, bundle) for bundle in (*read, *composed)]
    return training, validation


def _kind(paper: DocumentPages) -> str:
    return ("generated" if paper.source.generated else "labelled") + (" scans" if paper.scanned else "")


def usable(bundles: Iterable[tuple[int, TrainingBundle]]) -> tuple[list[TrainingBundle], list[int]]:
    """The bundles that have a boundary, and their folds."""
    kept = [(fold, bundle) for fold, bundle in bundles if len(bundle.profiles) > 1]
    if not kept:
        raise DataError("The data holds no bundle of two pages or more. Add documents or labelled bundles.")
    return [bundle for _, bundle in kept], [fold for fold, _ in kept]


def first_pass(composed: Iterable[tuple[int, TrainingBundle]], projection: Floats) -> Boundaries:
    bundles, folds = usable(composed)
    rows, compared, settled = [], [], []
    for bundle in track(bundles, "Comparing pages"):
        evidence = Evidence(bundle.profiles, bundle.vectors, projection)
        rows.append(first_features(evidence))
        compared.append(comparisons(evidence))
        settled.append(evidence.settled)
    return Boundaries(bundles, folds, np.concatenate(rows), compared, settled)


def second_pass(first: Boundaries, logits: Floats) -> Boundaries:
    rows = np.concatenate(list(map(second_features, first.compared, first.by_bundle(logits))))
    return replace(first, features=np.hstack([first.features, rows]))
