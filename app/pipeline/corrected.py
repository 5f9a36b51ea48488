"""What a person's new ranges change in an earlier result, and what can be kept of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from app.schemas.bundles import BundleResult
from model.values import Boundary, Document, Range, Split


def unchanged_documents(before: BundleResult, ranges: Sequence[Range]) -> list[Document]:
    wanted = set(ranges)
    return [
        Document(
            *entry.range,
            entry.confidence,
            tuple(entry.dropped_pages),
            entry.title,
            entry.date,
            entry.reference,
            tuple(entry.numbering_faults),
        )
        for entry in before.documents
        if entry.range in wanted
    ]


def changed_stretches(before: BundleResult, ranges: Sequence[Range]) -> list[range]:
    """The runs of pages, between cuts that old and new ranges share, in which the two differ."""
    shared_cuts = sorted({0, *({end for _, end in before.ranges} & {end for _, end in ranges})})
    unchanged = set(before.ranges) & set(ranges)
    return [range(*stretch) for stretch in pairwise(shared_cuts) if stretch not in unchanged]


def joined_documents(before: BundleResult, ranges: Sequence[Range]) -> list[range]:
    """The new documents that have a former cut inside them."""
    former_cuts = {start for start, _ in before.ranges}
    return [range(start, end) for start, end in ranges if not former_cuts.isdisjoint(range(start + 1, end))]


def confirmed_split(documents: Sequence[Document], before: BundleResult) -> Split:
    """The person's cuts, beside the model's probabilities and reasons."""
    cuts = {document.start for document in documents}
    boundaries = tuple(
        Boundary(entry.before, entry.probability, entry.before in cuts, False, tuple(entry.reasons))
        for entry in before.boundaries
    )
    in_order = sorted(documents, key=lambda document: document.start)
    return Split(tuple(replace(document, confidence=1.0) for document in in_order), boundaries, 1.0, False)
