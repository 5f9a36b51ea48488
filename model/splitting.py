"""Pages to ranges: the one path that serving and evaluation both take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from decoder import Constraints, ContradictionError, decode, posteriors
from model.arrays import Floats
from model.bookmark_cuts import by_bookmarks, check_bookmarks, merged_file_starts
from model.content_pages import content_pages, dropped_pages, is_content, without_empty
from model.cues import first_features, second_features
from model.cues.evidence import ZONES, Evidence
from model.cues.second_pass import comparisons
from model.head.checkpoint import USUAL_REVIEW_BELOW, Checkpoint
from model.head.reasons import strongest_cues
from model.keys.bundle_keys import BundleKeys, bundle_keys
from model.keys.demands import Demands, demands_of
from model.option_checks import check_options, constraints_of, decoder_errors
from model.page.profile import Profile
from model.review import checked_documents, reviewed
from model.rule_methods import by_count, by_page_number
from model.values import Boundary, Method, Split, SplitOptions
from pdfio.bookmark import Bookmark

# The logit of a position that a rule decides. Only a constraint outweighs it.
_CERTAIN = 60.0
_WORTH_EXPLAINING = -4.0
_IMPLAUSIBLE = 0.02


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
    profiles: Sequence[Profile],
    vectors: Floats | None,
    checkpoint: Checkpoint,
    options: SplitOptions,
    bookmarks: Sequence[Bookmark] = (),
) -> Split:
    """`vectors` encodes `texts_to_encode(profiles)`, and may be None unless `options.uses_model`."""
    if not options.uses_model:
        return split_by_rule(profiles, options, bookmarks)
    check_options(options, len(profiles))
    assert vectors is not None
    sheets = content_pages(profiles)
    pages = [profiles[index] for index in sheets.content]
    if len(pages) < 2:
        scores = placed(len(profiles), (), np.zeros(0, np.float32), ())
        return choose(profiles, scores, checkpoint, options, bundle_keys(pages, options))
    evidence = Evidence(pages, page_vectors(profiles, vectors)[sheets.content], checkpoint.projection)
    keys, rows = bundle_keys(pages, options, evidence.tracks), boundary_features(evidence, checkpoint)
    logits = evidence.settled.applied(checkpoint.head.logits(rows), checkpoint.overruled)
    reasons: list[tuple[str, ...]] = [()] * len(rows)
    explained = np.flatnonzero(logits > _WORTH_EXPLAINING)
    for row, cues in zip(explained, strongest_cues(checkpoint.head, rows[explained]), strict=True):
        reasons[row] = cues
    for start, weight in merged_file_starts(bookmarks, sheets.content).items():
        logits[start] += weight
        reasons[start] = ("merged_file", *reasons[start])
    return choose(profiles, placed(len(profiles), sheets.scored, logits, reasons), checkpoint, options, keys)


def split_by_rule(profiles: Sequence[Profile], options: SplitOptions, bookmarks: Sequence[Bookmark] = ()) -> Split:
    """For given ranges, and the methods that use no model."""
    check_options(options, len(profiles))
    sheets = content_pages(profiles)
    pages = [profiles[index] for index in sheets.content]
    keys = bundle_keys(pages, options)
    if options.ranges is not None:
        ranges = without_empty(options.ranges, dropped_pages(profiles, options))
        return _described(
            profiles, options, keys, Split(tuple(checked_documents(profiles, ranges, keys)), (), 1.0, False)
        )
    positions: Sequence[int]
    if options.every:
        positions, reason = range(1, len(profiles)), "every"
        logits = by_count(profiles, options.every, sheets.scored, pages, keys.tracks)
    elif options.method is Method.BOOKMARKS:
        check_bookmarks(options, bookmarks)
        positions, reason, logits = range(1, len(profiles)), "bookmark", by_bookmarks(len(profiles), bookmarks)
    else:
        positions, reason, logits = sheets.scored, "page_number_restarts", by_page_number(pages)
    scores = placed(len(profiles), positions, logits, [(reason,) if logit > 0 else () for logit in logits])
    return choose(profiles, scores, None, options, keys)


def boundary_features(evidence: Evidence, checkpoint: Checkpoint) -> Floats:
    """One row for each pair of neighbouring content pages, as if blanks and separators were absent."""
    rows = first_features(evidence)
    return np.hstack([rows, second_features(comparisons(evidence), checkpoint.first.logits(rows))])


def placed(pages: int, positions: Sequence[int], logits: Floats, reasons: Sequence[tuple[str, ...]]) -> Scores:
    everywhere = np.full(pages - 1, -_CERTAIN, np.float32)
    everywhere[np.array(positions, np.int64) - 1] = logits
    return Scores(everywhere, dict(zip(positions, reasons, strict=True)))


def choose(
    profiles: Sequence[Profile], scores: Scores, checkpoint: Checkpoint | None, options: SplitOptions, keys: BundleKeys
) -> Split:
    """The best ranges under the caller's constraints and key and the separator sheets, with their confidences."""
    sheets, dropped = content_pages(profiles), dropped_pages(profiles, options)
    separated, demands, logits = sheets.separated - set(options.join_before), Demands(), scores.logits
    if keys.given:
        demands, logits = demands_of(keys.given, sheets.scored, logits, separated)
    bar = 0.0
    if checkpoint and options.method is Method.THRESHOLD:
        threshold = options.threshold or checkpoint.threshold
        bar = math.log(threshold / (1 - threshold))
    with decoder_errors():
        constraints = _constraints(constraints_of(options), separated, demands, len(profiles))
        decoding = decode(logits - bar, replace(constraints, cut_before=constraints.cut_before | demands.placed))
        chances = posteriors(logits, decoding.ranges, constraints)
    ranges = without_empty(decoding.ranges, dropped)
    cuts = {start for start, _ in ranges[1:]}
    forced = decoding.forced & cuts

    def reasons(position: int) -> tuple[str, ...]:
        if position in separated:
            return ("separator_sheet",)
        if position in demands.cuts or position in demands.placed:
            return ("key",)
        if position in constraints.cut_before:
            return ("requested",)
        counted = position in cuts and options.document_count and logits[position - 1] <= bar
        imposed = ("max_pages",) if position in forced else ("document_count",) if counted else ()
        return imposed + scores.reasons.get(position, ())

    boundaries = tuple(
        Boundary(position, float(chances.cuts[position - 1]), position in cuts, position in forced, reasons(position))
        for position in sorted(scores.reasons.keys() | cuts)
    )
    # A range that took in an empty neighbour keeps the confidence of the one that holds its pages.
    kept = [not dropped.issuperset(range(start, end)) for start, end in decoding.ranges]
    confidences = zip(checked_documents(profiles, ranges, keys), chances.documents[kept].tolist(), strict=True)
    documents = [replace(document, confidence=confidence) for document, confidence in confidences]
    # A wrong count leaves few choices, and so a high confidence in wrong ranges.
    miscounted = options.document_count is not None and (
        posteriors(logits, decoding.ranges, replace(constraints, document_count=None)).bundle < _IMPLAUSIBLE
    )
    if (review_below := options.review_below) is None:
        review_below = checkpoint.review_below if checkpoint else USUAL_REVIEW_BELOW
    documents = reviewed(documents, boundaries, review_below, profiles, keys, miscounted)
    split = Split(tuple(documents), boundaries, chances.bundle, any(document.needs_review for document in documents))
    return _described(profiles, options, keys, split)


def _constraints(asked: Constraints, separated: frozenset[int], demands: Demands, pages: int) -> Constraints:
    try:
        constraints = replace(
            asked, cut_before=asked.cut_before | separated | demands.cuts, join_before=asked.join_before | demands.joins
        )
        replace(constraints, cut_before=constraints.cut_before | demands.placed).check(pages)
    except ContradictionError as error:
        notes = ["The bundle's separator sheets count as cut_before."] * bool(separated)
        notes += ["A key that changes counts as cut_before, and one that stays as join_before."] * (
            demands != Demands()
        )
        raise ContradictionError(" ".join([str(error), *notes])) from error
    return constraints


def _described(profiles: Sequence[Profile], options: SplitOptions, keys: BundleKeys, split: Split) -> Split:
    dropped, documents = dropped_pages(profiles, options), []
    for document in split.documents:
        start, end = document.start, document.end
        left_out = tuple(index for index in range(start, end) if index in dropped)
        documents.append(replace(document, dropped_pages=left_out))
    empty = tuple(index for index, page in enumerate(profiles) if not is_content(page))
    return replace(split, documents=tuple(documents), empty_pages=empty, keys=keys.labels)
