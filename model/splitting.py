"""Pages to ranges: the one path that serving and evaluation both take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from decoder import Constraints, ContradictionError, decode, posteriors
from model.arrays import Floats
from model.content_pages import ContentPages, content_pages, dropped_pages, is_content, without_empty
from model.cues import feature_names, first_features, second_features
from model.cues.evidence import ZONES, Evidence
from model.cues.second_pass import comparisons
from model.head.checkpoint import Checkpoint
from model.head.reasons import strongest_cues
from model.numbering_faults import numbering_faults
from model.option_checks import check_options, constraints_of, decoder_errors
from model.page.profile import Profile
from model.values import Boundary, Document, Method, Range, Split, SplitOptions

# The logit of a position that a rule decides. Only a constraint outweighs it.
_CERTAIN = 60.0
_WORTH_EXPLAINING = -4.0
_IMPLAUSIBLE = 0.02
_RULE_REVIEW_BELOW = 0.85


@dataclass(frozen=True)
class Scores:
    """`logits[i]` scores a cut before page i + 1. `reasons` has a key for each position that was scored."""

    logits: Floats
    reasons: dict[int, tuple[str, ...]]


def texts_to_encode(profiles: Sequence[Profile]) -> list[str]:
    return [text if is_content(page) else "" for page in profiles for text in page.texts]


def page_vectors(profiles: Sequence[Profile], vectors: Floats) -> Floats:
    return vectors.reshape(len(profiles), len(ZONES), -1)


def split_pages(
    profiles: Sequence[Profile], vectors: Floats | None, checkpoint: Checkpoint, options: SplitOptions
) -> Split:
    """`vectors` encodes `texts_to_encode(profiles)`, and may be None unless `options.uses_model`."""
    if not options.uses_model:
        return split_by_rule(profiles, options)
    check_options(options, len(profiles))
    assert vectors is not None
    rows = boundary_features(profiles, vectors, checkpoint)
    logits = checkpoint.head.logits(rows)
    reasons: list[tuple[str, ...]] = [()] * len(rows)
    explained = np.flatnonzero(logits > _WORTH_EXPLAINING)
    for row, cues in zip(explained, strongest_cues(checkpoint.head, rows[explained]), strict=True):
        reasons[row] = cues
    return choose(profiles, placed(len(profiles), content_pages(profiles).scored, logits, reasons), checkpoint, options)


def split_by_rule(profiles: Sequence[Profile], options: SplitOptions) -> Split:
    """For given ranges, and the methods that use no model."""
    check_options(options, len(profiles))
    if options.ranges is not None:
        ranges = without_empty(options.ranges, dropped_pages(profiles, options))
        return _described(profiles, options, ranges, [1.0] * len(ranges), Split((), (), 1.0, needs_review=False))
    return choose(profiles, _rule_scores(profiles, content_pages(profiles), options), None, options)


def boundary_features(profiles: Sequence[Profile], vectors: Floats, checkpoint: Checkpoint) -> Floats:
    """One row for each pair of neighbouring content pages, as if blanks and separators were absent."""
    content = content_pages(profiles).content
    if len(content) < 2:
        return np.zeros((0, len(feature_names())), np.float32)
    bundle = Evidence([profiles[i] for i in content], page_vectors(profiles, vectors)[content], checkpoint.projection)
    rows = first_features(bundle)
    return np.hstack([rows, second_features(comparisons(bundle), checkpoint.first.logits(rows))])


def placed(pages: int, positions: Sequence[int], logits: Floats, reasons: Sequence[tuple[str, ...]]) -> Scores:
    everywhere = np.full(pages - 1, -_CERTAIN, np.float32)
    everywhere[np.array(positions, np.int64) - 1] = logits
    return Scores(everywhere, dict(zip(positions, reasons, strict=True)))


def _rule_scores(profiles: Sequence[Profile], sheets: ContentPages, options: SplitOptions) -> Scores:
    if options.every:
        positions, reason = list(range(1, len(profiles))), "every"
        cuts = [position % options.every == 0 for position in positions]
    else:
        positions, reason = sheets.scored, "page_number_restarts"
        cuts = [any(found.number == 1 for found in profiles[i].page_numbers[:1]) for i in sheets.content[1:]]
    logits = np.where(cuts, np.float32(_CERTAIN / 2), np.float32(-_CERTAIN / 2))
    return placed(len(profiles), positions, logits, [(reason,) if cut else () for cut in cuts])


def choose(profiles: Sequence[Profile], scores: Scores, checkpoint: Checkpoint | None, options: SplitOptions) -> Split:
    """The best ranges under the caller's constraints and the bundle's separator sheets, with their confidences."""
    dropped, separated = dropped_pages(profiles, options), content_pages(profiles).separated - set(options.join_before)
    bar = 0.0
    if checkpoint and options.method is Method.THRESHOLD:
        threshold = options.threshold or checkpoint.threshold
        bar = math.log(threshold / (1 - threshold))
    with decoder_errors():
        constraints = _with_separators(constraints_of(options), separated, len(profiles))
        decoding = decode(scores.logits - bar, constraints)
        chances = posteriors(scores.logits, decoding.ranges, constraints)
    ranges = without_empty(decoding.ranges, dropped)
    cuts = {start for start, _ in ranges[1:]}
    forced = decoding.forced & cuts

    def reasons(position: int) -> tuple[str, ...]:
        if position in separated:
            return ("separator_sheet",)
        if position in constraints.cut_before:
            return ("requested",)
        counted = position in cuts and options.document_count and scores.logits[position - 1] <= bar
        imposed = ("max_pages",) if position in forced else ("document_count",) if counted else ()
        return imposed + scores.reasons.get(position, ())

    boundaries = tuple(
        Boundary(position, float(chances.cuts[position - 1]), position in cuts, position in forced, reasons(position))
        for position in sorted(scores.reasons.keys() | cuts)
    )
    # A range that took in an empty neighbour keeps the confidence of the one that holds its pages.
    kept = [not dropped.issuperset(range(start, end)) for start, end in decoding.ranges]
    unsure = bool(forced) or chances.bundle < (checkpoint.review_below if checkpoint else _RULE_REVIEW_BELOW)
    if options.document_count and not unsure:
        # A wrong count leaves few choices, and so a high confidence in wrong ranges.
        uncounted = posteriors(scores.logits, decoding.ranges, replace(constraints, document_count=None))
        unsure = uncounted.bundle < _IMPLAUSIBLE
    split = Split((), boundaries, chances.bundle, unsure)
    return _described(profiles, options, ranges, chances.documents[kept].tolist(), split)


def _with_separators(asked: Constraints, separated: frozenset[int], pages: int) -> Constraints:
    constraints = replace(asked, cut_before=asked.cut_before | separated)
    try:
        constraints.check(pages)
    except ContradictionError as error:
        raise ContradictionError(f"{error} The bundle's separator sheets count as cut_before.") from error
    return constraints


def _described(
    profiles: Sequence[Profile],
    options: SplitOptions,
    ranges: Sequence[Range],
    confidences: Sequence[float],
    split: Split,
) -> Split:
    dropped = dropped_pages(profiles, options)
    contents = [[], *([page for page in profiles[start:end] if is_content(page)] for start, end in ranges), []]
    documents = []
    for place, ((start, end), confidence) in enumerate(zip(ranges, confidences, strict=True)):
        before, content, after = contents[place : place + 3]
        first = content[0] if content else profiles[start]
        left_out = tuple(index for index in range(start, end) if index in dropped)
        faults = numbering_faults(content, before[-1:] + after[:1])
        documents.append(Document(start, end, confidence, left_out, first.title, first.date, first.reference, faults))
    empty = tuple(index for index, page in enumerate(profiles) if not is_content(page))
    return replace(split, documents=tuple(documents), empty_pages=empty)
