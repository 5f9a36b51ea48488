"""Bundles made from single documents, as a mailroom would receive them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from model.arrays import Floats
from model.content_pages import is_content
from model.page.numbering import PageNumber
from model.page.profile import Profile
from training.data.extraction import Extracted
from training.data.sources import LabelledFile

_LONGEST_IN_A_BUNDLE = 12
_FEWEST_OF_A_TEMPLATE = 4


@dataclass(frozen=True, eq=False)
class DocumentPages:
    """One document's pages, without blanks and separators, which the head never sees."""

    source: LabelledFile
    profiles: list[Profile]
    vectors: Floats
    scanned: bool
    imitated: bool = False


@dataclass(frozen=True)
class TrainingBundle:
    """`kind` groups bundles in the metrics."""

    kind: str
    papers: Sequence[DocumentPages]

    @property
    def profiles(self) -> list[Profile]:
        return [profile for paper in self.papers for profile in paper.profiles]

    @property
    def vectors(self) -> Floats:
        return np.concatenate([paper.vectors for paper in self.papers])

    @property
    def labels(self) -> Floats:
        ends = list(accumulate(len(paper.profiles) for paper in self.papers))
        return np.isin(np.arange(1, ends[-1]), ends).astype(np.float32)


def papers_of(source: LabelledFile, pages: Extracted) -> list[DocumentPages]:
    count = len(pages.profiles)
    source.check_pages(count)
    papers = []
    for start, end in source.ranges or [(0, count)]:
        if kept := [index for index in range(start, end) if is_content(pages.profiles[index])]:
            profiles = [pages.profiles[index] for index in kept]
            papers.append(DocumentPages(source, profiles, pages.vectors[kept], any(page.scanned for page in profiles)))
    return papers


def _by_issuer(papers: Sequence[DocumentPages]) -> list[list[DocumentPages]]:
    groups = defaultdict(list)
    for paper in papers:
        groups[paper.source.issuer].append(paper)
    return list(groups.values())


def _short(papers: Sequence[DocumentPages]) -> list[DocumentPages]:
    return [paper for paper in papers if len(paper.profiles) <= _LONGEST_IN_A_BUNDLE]


def _templates(papers: Sequence[DocumentPages], fewest: int) -> list[list[DocumentPages]]:
    return [group for group in _by_issuer([paper for paper in papers if paper.source.alike]) if len(group) >= fewest]


def _some(group: Sequence[DocumentPages], rng: random.Random, fewest: int) -> list[DocumentPages]:
    return rng.sample(group, min(len(group), rng.randint(fewest, 8)))


def _harder(papers: list[DocumentPages], rng: random.Random) -> list[DocumentPages]:
    """Sometimes hide the page numbers, and sometimes also keep only first pages, which makes a run of one-page
    documents from any template."""
    if (draw := rng.random()) > 0.35:
        return papers
    lengths = [1 if draw < 0.2 and rng.random() < 0.7 else len(paper.profiles) for paper in papers]
    return [
        replace(
            paper, profiles=[replace(page, page_numbers=()) for page in paper.profiles[:n]], vectors=paper.vectors[:n]
        )
        for paper, n in zip(papers, lengths, strict=True)
    ]


def _enclosing(papers: Sequence[DocumentPages], rng: random.Random) -> DocumentPages:
    """One document made of several, held together by page numbers alone, as a filing is with its enclosures."""
    pages = [page for paper in papers for page in paper.profiles]
    total, labelled, top = rng.choice(
        [(len(pages), True, 0.02), (len(pages), True, 0.95), (0, True, 0.95), (0, False, 0.94)]
    )
    # A stamp is added to the pages' own numbers; a footer replaces them.
    numbered = [
        replace(
            page, page_numbers=(PageNumber(number, total, labelled, top), *(page.page_numbers if top < 0.1 else ()))
        )
        for number, page in enumerate(pages, 1)
    ]
    return replace(papers[0], profiles=numbered, vectors=np.concatenate([paper.vectors for paper in papers]))


def for_training(papers: Sequence[DocumentPages], rng: random.Random, repeats: float) -> Iterator[TrainingBundle]:
    """Each document appears about `repeats` times; large issuers count for less than their size."""
    for scanned in (False, True):
        loose = [paper for paper in papers if paper.scanned == scanned and not paper.source.stream]
        issuers = _by_issuer(loose)
        weights = [min(len(group), 60) ** 0.6 for group in issuers]
        for _ in range(round(len(loose) * repeats / 10)):
            # Some bundles hold both scans and text.
            if rng.random() < 0.1:
                mixed = _some(papers, rng, 2)
            else:
                chosen = rng.choices(issuers, weights, k=rng.randint(2, 8))
                mixed = list(dict.fromkeys(rng.choice(group) for group in chosen))
            yield TrainingBundle("mixed", _harder(mixed, rng))
            if rng.random() < 0.15:
                others = _some(loose, rng, 0)[:3]
                others.insert(
                    rng.randint(0, len(others)),
                    _enclosing(_some(rng.choices(issuers, weights)[0], rng, 1)[:1] + mixed[:1], rng),
                )
                yield TrainingBundle("enclosure", others)
            yield TrainingBundle("same-issuer", _harder(_some(rng.choices(issuers, weights)[0], rng, 2), rng))
        yield from (TrainingBundle("single", [paper]) for paper in loose)
    for run in _by_issuer([paper for paper in papers if paper.source.stream]):
        yield from [TrainingBundle("stream", run)] * max(1, round(repeats / 2))
        yield from (TrainingBundle("stream", rng.sample(run, len(run))) for _ in range(round(repeats / 3)))


def for_validation(papers: Sequence[DocumentPages], rng: random.Random) -> Iterator[TrainingBundle]:
    """Bundles in which every issuer counts alike, whatever its number of documents."""
    for scanned, suffix in ((False, ""), (True, " scans")):
        loose = [paper for paper in papers if paper.scanned == scanned and not paper.source.stream]
        issuers = _by_issuer(_short(loose))
        for _ in range(len(issuers) * 4 if len(issuers) > 1 else 0):
            chosen = rng.sample(issuers, min(len(issuers), rng.randint(3, 8)))
            yield TrainingBundle(f"mixed{suffix}", [rng.choice(group) for group in chosen])
        for group in _templates(_short(loose), _FEWEST_OF_A_TEMPLATE):
            yield from (TrainingBundle(f"same-issuer{suffix}", _some(group, rng, 3)) for _ in range(10))
        yield from (TrainingBundle(f"single{suffix}", [paper]) for paper in loose if len(paper.profiles) >= 3)
    for run in _by_issuer([paper for paper in papers if paper.source.stream]):
        yield TrainingBundle(str(run[0].source.stream), run)
