"""Where printed page numbers show a page missing, doubled or out of order."""

from collections import Counter
from collections.abc import Iterator, Sequence

from model.page.numbering import PageNumber
from model.page.profile import Profile

_SAME_HEIGHT = 0.02
# A lone "6 / 630" is a telephone number or a size. A total above this needs a second page to confirm it.
_MOST_PAGES_ON_ONE_WORD = 6


def numbering_faults(pages: Sequence[Profile], before: Sequence[Profile], after: Sequence[Profile]) -> tuple[str, ...]:
    """`pages` are one document's content pages, and the others the few just before and after it."""
    outside = {(found.number, found.total) for page in (*before, *after) for found in page.page_numbers}
    runs = _runs([page.page_numbers[0] for page in pages if is_numbered(page)])
    faults = [fault for run in runs for fault in _faults(run, len(pages) - len(run), outside)]
    # Without a total, a page that was lost between two documents shows only against the page before.
    if before and pages and is_numbered(before[-1]) and is_numbered(pages[0]):
        last, first = before[-1].page_numbers[0], pages[0].page_numbers[0]
        if (
            not (last.total or first.total)
            and abs(last.top - first.top) < _SAME_HEIGHT
            and first.number - last.number > 1
        ):
            faults.insert(0, f"{_pages(range(last.number + 1, first.number))} missing")
    return tuple(faults)


def is_numbered(page: Profile) -> bool:
    return bool(page.page_numbers) and page.page_numbers[0].labelled


def _runs(numbered: Sequence[PageNumber]) -> Iterator[list[PageNumber]]:
    """Numbering may start again inside a document, as it does for an exhibit."""
    run: list[PageNumber] = []
    for found in numbered:
        if run:
            last = run[-1]
            restarts = found.number == 1 and run[0].number == 1 and (last.number > 1 or last.total <= 1)
            if restarts or found.total != last.total:
                yield run
                run = []
        run.append(found)
    if run:
        yield run


def _faults(run: Sequence[PageNumber], other_pages: int, neighbours: set[tuple[int, int]]) -> Iterator[str]:
    numbers, total = [found.number for found in run], run[0].total
    # Numbering that runs through the bundle, such as a fax's, goes on in the neighbouring documents.
    shared = [number for number, other_total in neighbours if other_total == total]
    if total > _MOST_PAGES_ON_ONE_WORD and len(set(numbers)) == 1 and not set(shared) - set(numbers):
        return
    low = max((number + 1 for number in shared if number < min(numbers)), default=1) if total else min(numbers)
    high = min((number - 1 for number in shared if number > max(numbers)), default=total) if total else max(numbers)
    missing = sorted(set(range(low, high + 1)).difference(numbers))
    # A page whose number was not printed, or not read, may be the one that seems to be missing.
    if len(missing) > other_pages:
        yield f"{_pages(missing)} missing"
    if doubled := [number for number, count in Counter(numbers).items() if count > 1]:
        yield f"{_pages(doubled)} doubled"
    if numbers != sorted(numbers):
        yield "pages out of order"


def _pages(numbers: Sequence[int]) -> str:
    listed = ", ".join(map(str, numbers[:5])) + (f" and {len(numbers) - 5} more" if len(numbers) > 5 else "")
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}"


def runs_on(left: Profile, right: Profile, numbered: int) -> bool:
    """Whether "n of m" is followed by "n + 1 of m", in a numbering that does not cover all the `numbered` pages."""
    if not (is_numbered(left) and is_numbered(right)):
        return False
    a, b = left.page_numbers[0], right.page_numbers[0]
    return b.follows(a) and 0 < b.total < numbered
