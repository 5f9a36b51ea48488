"""Bundles made from single documents, as a mailroom would receive them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from model.page.profile import MEASURES, Profile
from training.data.documents import DocumentPages, TrainingBundle
from training.data.variations import enclosing, varied, with_backs

_LONGEST_IN_A_BUNDLE = 12
_FEWEST_OF_A_TEMPLATE = 4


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


def _is_prose(page: Profile) -> bool:
    return bool(page.measures[MEASURES.index("setting.prose")] > 0.4)


def for_training(papers: Sequence[DocumentPages], rng: random.Random, repeats: float) -> Iterator[TrainingBundle]:
    """Each document appears about `repeats` times; large issuers count for less than their size."""
    for scanned in (False, True):
        loose = [paper for paper in papers if paper.scanned == scanned and not paper.source.stream]
        issuers = _by_issuer(loose)
        weights = [min(len(group), 60) ** 0.3 for group in issuers]
        prose = [paper for paper in loose if all(map(_is_prose, paper.profiles))]
        for _ in range(round(len(loose) * repeats / 10)):
            # Some bundles hold both scans and text.
            if rng.random() < 0.1:
                mixed = _some(papers, rng, 2)
            else:
                chosen = rng.choices(issuers, weights, k=rng.randint(2, 8))
                mixed = list(dict.fromkeys(rng.choice(group) for group in chosen))
            yield TrainingBundle("mixed", varied(mixed, rng))
            if rng.random() < 0.15:
                others = _some(loose, rng, 0)[:3]
                cover = rng.choice(rng.choices(issuers, weights)[0])
                others.insert(rng.randint(0, len(others)), enclosing([cover, *mixed[:1]], rng))
                yield TrainingBundle("enclosure", others)
            run = varied(_some(rng.choices(issuers, weights)[0], rng, 2), rng)
            yield TrainingBundle("same-issuer", run)
            if prose and len(short := [paper for paper in run if len(paper.profiles) <= 3]) > 1 and rng.random() < 0.15:
                yield TrainingBundle("backs", with_backs(short, rng.choice(prose), rng))
        yield from (TrainingBundle("single", [paper]) for paper in loose)
        drawn = rng.choices(issuers, weights, k=len(loose)) if loose else []
        yield from (TrainingBundle("single", [rng.choice(group)]) for group in drawn)
    for run in _by_issuer([paper for paper in papers if paper.source.stream]):
        yield from [TrainingBundle("stream", run)] * 2
        yield from (TrainingBundle("stream", rng.sample(run, len(run))) for _ in range(2))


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
