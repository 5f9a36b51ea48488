"""Cues from things that count: page numbers, stamps and numbered sections."""

import math
from collections.abc import Mapping

import numpy as np

from model.cues.evidence import Columns, Evidence, named
from model.cues.similarity import WINDOW, shifted
from model.page.profile import Profile


def _numbers(page: Profile, labelled: bool) -> set[int]:
    return {found.number for found in page.page_numbers if found.labelled == labelled}


def _stated_starts(bundle: Evidence, labelled: bool) -> dict[str, np.ndarray]:
    """A page numbered n says that its document starts n - 1 pages earlier, and at none of the pages between."""
    starts, inside = np.zeros((2, len(bundle.pages)), np.float32)
    for index, page in enumerate(bundle.pages):
        numbers = [number for number in _numbers(page, labelled) if labelled or number <= min(index + 2, 40)]
        for number in numbers:
            if number <= index + 1:
                starts[index - number + 1] += 1
        if numbers:
            inside[max(index - min(min(numbers), WINDOW) + 2, 0) : index + 1] += 1
    starts, inside = np.log1p(starts.clip(max=4)), np.log1p(inside.clip(max=4))
    return {
        "starts": starts[1:],
        "inside": inside[1:],
        "starts_at_left": starts[:-1],
        "starts_after_right": shifted(starts, -1)[1:],
        "left_inside": inside[:-1],
    }


def page_number_restarts(bundle: Evidence) -> Columns:
    """The page numbers start again here."""
    labelled, bare = _stated_starts(bundle, True), _stated_starts(bundle, False)
    says_one = [1 in _numbers(page, True) for page in bundle.pages]
    bare_one = [1 in _numbers(page, False) for page in bundle.pages]
    return {
        "claim": labelled["starts"] + bare["starts"],
        "right_is_one": says_one[1:],
        "left_is_one": says_one[:-1],
        "right_is_bare_one": bare_one[1:],
        "left_is_bare_one": bare_one[:-1],
        **named("labelled", labelled),
        **named("bare", bare),
    }


def last_page_reached(bundle: Evidence) -> Columns:
    """The page numbers say that the page before is the last."""
    ends, inside = np.zeros((2, len(bundle.pages)), np.float32)
    for index, page in enumerate(bundle.pages):
        if remaining := [found.total - found.number for found in page.page_numbers if found.total]:
            inside[index : index + min(min(remaining), WINDOW)] = 1
            ends[[index + pages for pages in remaining if index + pages < len(ends)]] = 1
    is_last = [any(found.number == found.total for found in page.page_numbers) for page in bundle.pages]
    return {"claim": ends[:-1], "left_is_last": is_last[:-1], "right_is_last": is_last[1:], "more_to_come": inside[:-1]}


def page_numbering_breaks(bundle: Evidence) -> Columns:
    """The page numbers do not run on from the page before."""

    def compare(left: Profile, right: Profile) -> Mapping[str, float]:
        pairs = [(a, b) for a in left.page_numbers for b in right.page_numbers]
        following = [(a, b) for a, b in pairs if b.number == a.number + 1]
        labelled = [(a, b) for a, b in pairs if a.labelled and b.labelled]
        before, after = _numbers(left, True), _numbers(right, True)
        return {
            "claim": bool(before) and not following,
            "runs_on": any(a.labelled and b.labelled for a, b in following),
            "runs_on_to_total": any(a.total == b.total > 0 for a, b in following),
            "runs_on_bare": any(not (a.labelled and b.labelled) for a, b in following),
            "runs_on_in_place": any(abs(a.top - b.top) < 0.02 for a, b in following),
            "skips": any(b.number == a.number + 2 for a, b in labelled),
            "repeats": any(b.number == a.number for a, b in labelled),
            "repeats_bare": not _numbers(left, False).isdisjoint(_numbers(right, False)),
            "goes_back": any(b.number < a.number for a, b in labelled),
            "total_changes": any(a.total and b.total and a.total != b.total for a, b in labelled),
            "left_numbered": bool(before),
            "right_numbered": bool(after),
            "left_bare": bool(_numbers(left, False)),
            "right_bare": bool(_numbers(right, False)),
            "right_is_two": 2 in after,
            "right_is_bare_two": 2 in _numbers(right, False),
            "right_number": math.log(min(after, default=1)),
            "right_has_several": len(after) > 1,
        }

    return bundle.each_pair(compare)


def running_count_stops(bundle: Evidence) -> Columns:
    """A number that counted up from page to page stops doing so."""

    def steps(left: Profile, right: Profile) -> tuple[bool, bool]:
        small = large = False
        for before, after in ((left.first_rows, right.first_rows), (left.last_rows[:5], right.last_rows[:5])):
            for a in (row for row in before if row.numbers):
                for b in (row for row in after if row.key == a.key and len(row.numbers) == len(a.numbers)):
                    changed = [(m, n) for m, n in zip(a.numbers, b.numbers, strict=True) if m != n]
                    if len(changed) == 1 and changed[0][1] == changed[0][0] + 1:
                        small, large = small or changed[0][0] < 60, large or changed[0][0] >= 60
        return small, large

    small, large = np.array([steps(left, right) for left, right in bundle.pairs], np.float32).T
    return {
        "claim": shifted(small, 1) * (1 - small),
        "small": small,
        "small_before": shifted(small, 1),
        "small_after": shifted(small, -1),
        "large": large,
        "large_before": shifted(large, 1),
        "large_after": shifted(large, -1),
    }


def section_numbers_restart(bundle: Evidence) -> Columns:
    """Numbered sections or items start again from the first."""
    rows = []
    last: dict[str, tuple[int, int]] = {}
    for index, (left, right) in enumerate(bundle.pairs):
        last |= {style: (index, final) for style, (_, final) in left.item_numbers.items()}
        starts = {style: first for style, (first, _) in right.item_numbers.items()}
        steps = [
            (index - last[style][0], first - last[style][1], first, style)
            for style, first in starts.items()
            if style in last and index - last[style][0] < 4
        ]
        running = [
            (age, style) for age, step, first, style in steps if step == 1 or (first % 100 == 1 and 0 < step < 101)
        ]
        opening = next(iter(starts.values()), 0)
        rows.append(
            [
                any(first in (1, 101) for _, _, first, _ in steps) and not running,
                math.log1p(sum(age == 0 for age, _ in running)),
                any(age > 0 for age, _ in running),
                any(style[0].isalpha() and len(style) > 2 for _, style in running),
                any(age == 0 and 1 < step < 4 for age, step, _, _ in steps),
                any(age == 0 and step < 0 for age, step, _, _ in steps),
                opening in (1, 101),
                1 < opening < 30 or opening > 101,
                any(first > 1 for style, first in starts.items() if style[0].isalpha() and len(style) > 2),
                math.log1p(len(left.item_numbers)),
            ]
        )
    names = (
        "claim run_on run_on_later heading_runs_on nearly goes_back opens_first opens_later later_heading left_lists"
    )
    return {tuple(names.split()): rows}
