"""Whether the text runs on at each gap between pages."""

from collections.abc import Sequence
from itertools import pairwise

from model.continuity.page_text import PageText, page_text, running_text
from model.continuity.pairs import Pair, Scorer
from model.values import Gap
from pdfio.page import Page

# Two, so that a header printed on every other page meets its twin.
_NEIGHBOURS = 2
_LINES = 12


def run_on(pages: Sequence[Page], scorer: Scorer) -> list[Gap]:
    """One gap for each pair of neighbouring content pages."""
    return score_gaps([page_text(page) for page in pages], scorer)


def score_gaps(pages: Sequence[PageText | None], scorer: Scorer, first_page: int = 0) -> list[Gap]:
    content = {index: page for index, page in enumerate(pages, first_page) if page}
    probabilities = scorer.probabilities(gap_pairs(list(content.values())))
    return [Gap(*gap, float(chance)) for gap, chance in zip(pairwise(content), probabilities, strict=True)]


def gap_pairs(pages: Sequence[PageText]) -> list[Pair]:
    texts = [
        running_text(page, [*pages[max(0, index - _NEIGHBOURS) : index], *pages[index + 1 : index + 1 + _NEIGHBOURS]])
        for index, page in enumerate(pages)
    ]
    return [Pair("\n".join(before[-_LINES:]), "\n".join(after[:_LINES])) for before, after in pairwise(texts)]
