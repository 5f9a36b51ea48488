import random
from dataclasses import replace

import pytest

from model.head.checkpoint import SHIPPED
from tests.support.page_profiles import encoder, profiles_of, shipped, split
from tests.support.small_bundles import invoices, ranges_of
from training.data.sources import LabelledFile
from training.errors import DataError
from training.fit.from_scratch import Plan
from training.fit.replay import load_replay, replay_path
from training.fit.retrain import retrain
from training.metrics import ranges_of as ranges_from_flags


def office_bundle(seed):
    """An office that files each one-page invoice with the invoice before it, which the shipped model cannot know."""
    lengths = [(random.Random(f"{seed} {n}").randint(2, 5), 1) for n in range(3)]
    return invoices(*(n for pair in lengths for n in pair)), tuple(map(tuple, ranges_of(*map(sum, lengths))))


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("examples"), []
    for seed in range(9):
        pdf, ranges = office_bundle(seed)
        (folder / f"{seed}.pdf").write_bytes(pdf)
        sources.append(LabelledFile(folder / f"{seed}.pdf", "office", ranges))
    return sources


def retrained(examples, serving=None, replay=None):
    replay = replay or load_replay(replay_path(SHIPPED), shipped())
    return retrain(
        examples,
        shipped(),
        replay,
        serving or shipped(),
        Plan((), examples[0].path.parent / "cache").extractor(encoder()),
    )


def test_office_rule_is_learnt_once_and_the_rest_is_kept(examples, tmp_path):
    result = retrained(examples)
    assert result.promoted, result.reason
    assert result.examples.after.errors <= result.examples.before.errors / 2
    pdf, ranges = office_bundle(100)
    pages = profiles_of(tmp_path, pdf)
    assert split(pages).ranges != list(ranges) == split(pages, result.candidate).ranges
    again = retrained(examples, serving=result.candidate)
    assert not again.promoted
    assert again.examples.before == result.examples.after


def test_shuffled_labels_are_not_promoted(examples):
    rng = random.Random(0)

    def shuffled(ranges):
        flags = [page in dict(ranges) for page in range(1, ranges[-1][1])]
        return tuple(ranges_from_flags(rng.sample(flags, len(flags))))

    assert not retrained([replace(source, ranges=shuffled(source.ranges)) for source in examples]).promoted


def test_candidate_that_forgets_is_refused(examples):
    """With one replayed boundary in place of thousands, nothing holds the model to what it knew."""
    replay = load_replay(replay_path(SHIPPED), shipped())
    steps = replay.steps.copy()
    steps[: len(steps) // 2] = steps[0]
    result = retrained(examples, replay=replace(replay, steps=steps))
    assert result.examples.after.errors < result.examples.before.errors
    assert not result.promoted
    assert "worse on the general check" in result.reason


def test_copies_of_one_bundle_are_too_few(examples):
    with pytest.raises(DataError, match="at least 6 different bundles"):
        retrained(examples[:1] * 8)
