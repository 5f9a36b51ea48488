"""What is said of each document once its pages are known: its key, and whether a person must look at it."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace

from model.content_pages import content_pages
from model.doubts import key_mark, keys_that_return, number_marks, two_values
from model.keys.bundle_keys import BundleKeys, own_key
from model.numbering_faults import is_numbered, numbering_faults, runs_on
from model.page.profile import Profile
from model.values import Boundary, Document, Doubt, Range

# The page next to a document may be a back, with no number.
_NEIGHBOURS = 2
_MOST_DOUBTFUL_BOUNDARIES = 3


def checked_documents(profiles: Sequence[Profile], ranges: Sequence[Range], keys: BundleKeys) -> list[Document]:
    """Each range with its key, and with the doubts that its own pages raise."""
    content = content_pages(profiles).content
    starts = [bisect_left(content, start) for start, _ in ranges]
    sighted = keys.by_document(starts)
    returning, documents = keys_that_return(sighted, content), []
    for place, ((start, end), low, high) in enumerate(zip(ranges, starts, [*starts[1:], len(content)], strict=True)):
        before, own, after = (
            content[max(low - _NEIGHBOURS, 0) : low],
            content[low:high],
            content[high : high + _NEIGHBOURS],
        )
        pages, earlier, later = ([profiles[index] for index in some] for some in (own, before, after))
        faults = numbering_faults(pages, earlier, later)
        doubts = [*two_values(sighted[place], content), *([returning[place]] if place in returning else [])]
        doubts += [Doubt(f"Its printed numbering shows {fault}.", number_marks(profiles, own)) for fault in faults]
        doubts = [_with_turns(doubt, profiles) for doubt in doubts]
        key = own_key(sighted[place])
        documents.append(
            Document(
                start, end, 1.0, numbering_faults=faults, key=key[1].found.value if key else None, doubts=tuple(doubts)
            )
        )
    return documents


def reviewed(
    documents: Sequence[Document],
    boundaries: Sequence[Boundary],
    bar: float,
    profiles: Sequence[Profile],
    keys: BundleKeys,
    count_is_doubtful: bool,
) -> list[Document]:
    """A document needs review if its pages raise a doubt, a limit forced one of its ends, or its confidence is low."""
    positions, content = [boundary.before for boundary in boundaries], content_pages(profiles).content
    sighted = keys.by_document(range(len(content)))

    def doubt(boundary: Boundary, message: str) -> Doubt:
        right = bisect_left(content, boundary.before)
        sides = [side for side in (right - 1, right) if 0 <= side < len(content)]
        marks = [key_mark(key[1], content) for side in sides if (key := own_key(sighted[side]))]
        marks += number_marks(profiles, [content[side] for side in sides])
        return _with_turns(Doubt(message, tuple(marks), before=boundary.before), profiles)

    numbered = sum(is_numbered(page) and page.page_numbers[0].total > 0 for page in profiles)

    def parts_a_numbering(boundary: Boundary) -> bool:
        """As a cut does between one person's first page and another's second."""
        if not boundary.cut or boundary.forced or "requested" in boundary.reasons:
            return False
        right = bisect_left(content, boundary.before)
        lefts = content[max(right - _NEIGHBOURS, 0) : right] if right < len(content) else []
        last = [index for index in lefts if is_numbered(profiles[index])][-1:]
        return any(runs_on(profiles[left], profiles[content[right]], numbered) for left in last)

    judged = []
    for document in documents:
        own = boundaries[bisect_left(positions, document.start) : bisect_left(positions, document.end + 1)]
        doubts = [
            doubt(boundary, f"Only the maximum length caused the cut before page {boundary.before + 1}.")
            for boundary in own
            if boundary.forced
        ]
        for boundary in filter(parts_a_numbering, own):
            message = f"The page numbers run on across the cut before page {boundary.before + 1}, so pages may be lost."
            doubts.append(replace(doubt(boundary, message), warns=True))
        if document.confidence < bar:
            doubts += [doubt(boundary, _unsure(boundary)) for boundary in _least_sure(own, 1 - document.confidence)]
        if count_is_doubtful:
            doubts.append(Doubt("The pages do not look like the stated number of documents."))
        doubts = [*document.doubts, *doubts]
        judged.append(replace(document, doubts=tuple(doubts), needs_review=bool(doubts) or document.confidence < bar))
    return judged


def _with_turns(doubt: Doubt, profiles: Sequence[Profile]) -> Doubt:
    return replace(doubt, marks=tuple(replace(mark, turn=profiles[mark.page].rotation) for mark in doubt.marks))


def _error(boundary: Boundary) -> float:
    return abs(boundary.cut - boundary.probability)


def _least_sure(boundaries: Collection[Boundary], doubt: float) -> list[Boundary]:
    """Those that account for most of a document's doubt."""
    worst = sorted(boundaries, key=_error, reverse=True)[:_MOST_DOUBTFUL_BOUNDARIES]
    telling = [boundary for boundary in worst if boundary is worst[0] or _error(boundary) > doubt / 4]
    return sorted((boundary for boundary in telling if not boundary.forced), key=lambda boundary: boundary.before)


def _unsure(boundary: Boundary) -> str:
    page = boundary.before + 1
    return (
        f"Page {page} may belong with the page before it."
        if boundary.cut
        else f"A new document may start at page {page}."
    )
