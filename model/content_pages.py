"""Blank pages and separator sheets: where they put a cut, and which pages a part leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from model.errors import ModelError
from model.page.profile import Profile
from model.values import Range, SplitOptions


def is_content(page: Profile) -> bool:
    return not (page.blank or page.separator)


@dataclass(frozen=True)
class ContentPages:
    """`content` lists the pages that the head sees; `scored[i]` is the position that stands for the boundary
    between `content[i]` and `content[i + 1]`, and `separated` holds those of them at which a separator lies."""

    content: list[int]
    scored: list[int]
    separated: frozenset[int]


def content_pages(pages: Sequence[Profile]) -> ContentPages:
    """A blank stays with the page before it, and a separator starts the next document."""
    content = [index for index, page in enumerate(pages) if is_content(page)]
    scored = [
        next((index for index in range(left + 1, right) if pages[index].separator), right)
        for left, right in pairwise(content)
    ]
    return ContentPages(content, scored, frozenset(index for index in scored if pages[index].separator))


def dropped_pages(pages: Sequence[Profile], options: SplitOptions) -> set[int]:
    dropped = set()
    for index, page in enumerate(pages):
        back_of_separator = page.blank and index > 0 and pages[index - 1].separator
        if (options.drop_separators and (page.separator or back_of_separator)) or (
            options.drop_blank_pages and page.blank and not page.separator
        ):
            dropped.add(index)
    if len(dropped) == len(pages):
        raise ModelError(
            "nothing_left",
            "Every page is blank or a separator, so no page is left. Send the file without dropping them.",
        )
    return dropped


def without_empty(ranges: Sequence[Range], dropped: set[int]) -> list[Range]:
    """A range whose pages are all dropped joins the one before it, or at the start the one after."""
    starts = [start for start, end in ranges if not dropped.issuperset(range(start, end))]
    return list(pairwise([0, *starts[1:], ranges[-1][1]]))
