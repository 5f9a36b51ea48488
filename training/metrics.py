"""How near predicted ranges come to the true ones."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from model.values import Range


def ranges_of(cuts: ArrayLike) -> list[Range]:
    """From one flag for each boundary."""
    flags = np.asarray(cuts)
    return list(pairwise([0, *(np.flatnonzero(flags) + 1).tolist(), len(flags) + 1]))


def cuts_of(ranges: Sequence[Range]) -> set[int]:
    return {start for start, _ in ranges[1:]}


def f_score(hits: float, wrong: float, missed: float, beta: float = 1) -> float:
    """1 where there was nothing to find and nothing was claimed."""
    weighted = (1 + beta**2) * hits
    return weighted / (weighted + beta**2 * missed + wrong) if hits + wrong + missed else 1.0


@dataclass(frozen=True)
class Outcome:
    """One bundle. `kinds` names the kind of each true document, where the labels do.

    `Outcome.of` leaves out the positions that are a matter of taste.
    """

    true: Sequence[Range]
    predicted: Sequence[Range]
    kinds: Sequence[str] | None = None
    unscored: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls, true: Sequence[Range], predicted: Sequence[Range], kinds: Sequence[str] | None, either: Collection[int]
    ) -> "Outcome":
        """At a position in `either`, whatever was predicted counts as true, and as no decision."""
        if not either:
            return cls(true, predicted, kinds)
        cuts = cuts_of(true).difference(either) | cuts_of(predicted).intersection(either)
        return cls(list(pairwise([0, *sorted(cuts), true[-1][1]])), predicted, None, frozenset(either))

    @property
    def right(self) -> list[bool]:
        """For each predicted document."""
        true = set(self.true)
        return [pages in true for pages in self.predicted]

    @property
    def exact(self) -> bool:
        return list(self.true) == list(self.predicted)

    def counts(self) -> Counter[str]:
        true, predicted = cuts_of(self.true), cuts_of(self.predicted)
        starts, ends = np.array(self.true).T[:, :, None]
        other_starts, other_ends = np.array(self.predicted).T[:, None, :]
        shared = (np.minimum(ends, other_ends) - np.maximum(starts, other_starts)).clip(0)
        overlap = shared / (ends - starts + other_ends - other_starts - shared)
        kinds = self.kinds or ()
        alike = {self.true[i][0] for i in range(1, len(kinds)) if kinds[i] == kinds[i - 1]}
        pages = self.true[-1][1]
        return Counter(
            bundles=1,
            pages=pages,
            exact=int(self.exact),
            unscored=len(self.unscored),
            hits=len(true & predicted - self.unscored),
            merges=len(true - predicted),
            over_splits=len(predicted - true),
            documents=len(self.true) + len(self.predicted),
            exact_documents=int((overlap == 1).sum()),
            matched_overlap=overlap[overlap > 0.5].sum(),
            # Each predicted document becomes the true one that saves the most drags; every other page is dragged.
            drags=pages - int(shared[linear_sum_assignment(shared, maximize=True)].sum()),
            same_kind=len(alike),
            same_kind_hits=len(alike & predicted),
        )


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """Figures pooled over all bundles. The first page of a bundle is no decision."""
    total: Counter[str] = Counter()
    for outcome in outcomes:
        total.update(outcome.counts())
    hits, merges, over_splits = total["hits"], total["merges"], total["over_splits"]
    positions = total["pages"] - total["bundles"] - total["unscored"]
    return {
        "bundles": total["bundles"],
        "pages": total["pages"],
        "precision": hits / (hits + over_splits) if hits + over_splits else None,
        "recall": hits / (hits + merges) if hits + merges else None,
        "f1": f_score(hits, over_splits, merges) if hits + merges else None,
        "accuracy": 1 - (merges + over_splits) / positions if positions else None,
        "merges": merges,
        "over_splits": over_splits,
        "exact_bundles": total["exact"] / total["bundles"],
        "exact_document_f1": 2 * total["exact_documents"] / total["documents"],
        "panoptic_quality": float(2 * total["matched_overlap"] / total["documents"]),
        "page_drags": total["drags"] / total["bundles"],
        "same_kind_recall": total["same_kind_hits"] / total["same_kind"] if total["same_kind"] else None,
    }
