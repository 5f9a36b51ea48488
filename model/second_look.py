"""Which scanned pages to read again, more closely. OCR is spent only where it may change the answer."""

from collections.abc import Collection, Iterator, Sequence

from model.content_pages import content_pages
from model.keys.matching import Match, plain_value
from model.keys.tracks import WORDS, Track, follow
from model.page.profile import Profile
from model.values import Split

_DOUBTFUL = (0.03, 0.97)
# Shares of the page.
_NEAR = 0.012
_USUAL_FIELDS = {
    **dict.fromkeys(
        ("invoice", "credit_note", "receipt", "order", "quote", "delivery_note"), ("issuer", "date", "reference")
    ),
    **dict.fromkeys(("statement", "payslip", "datasheet", "certificate"), ("issuer", "date")),
    **dict.fromkeys(("letter", "minutes"), ("date",)),
}


def pages_to_read_again(profiles: Sequence[Profile], split: Split) -> list[int]:
    """Those beside a doubtful boundary, and those whose key may be unread or misread."""
    if not any(page.scanned for page in profiles):
        return []
    sheets = content_pages(profiles)
    doubtful = {one.before for one in split.boundaries if _DOUBTFUL[0] < one.probability < _DOUBTFUL[1]}
    wanted = {
        side for index, position in enumerate(sheets.scored) if position in doubtful for side in (index, index + 1)
    }
    pages = [profiles[index] for index in sheets.content]
    keys = [track for track in follow(pages) if track.is_key]
    wanted.update(index for track in keys for index in _unread_places(track, pages))
    misread = {index for track in keys for index in _misread_places(track) if pages[index].scanned}
    return [
        sheets.content[index] for index in sorted(wanted | misread) if index in misread or is_partly_read(pages[index])
    ]


def first_page_needs_reading(page: Profile, kind: str | None, found: Collection[str]) -> bool:
    """Whether its document lacks a field, beyond those `found`, that one of its kind nearly always has."""
    return is_partly_read(page) and any(name not in found for name in _USUAL_FIELDS.get(kind or "", ("kind",)))


def is_partly_read(page: Profile) -> bool:
    return page.scanned and any(not cell.text for cell in page.cells)


def _unread_places(track: Track, pages: Sequence[Profile]) -> Iterator[int]:
    for earlier, later, _, in_place in track.steps:
        box = later.found
        for index in range(earlier.page + 1, later.page) if in_place else ():
            unread = (cell for cell in pages[index].cells if not cell.text)
            if any(abs(cell.top - box.top) < _NEAR and abs(cell.left - box.left) < 2 * _NEAR for cell in unread):
                yield index


def _misread_places(track: Track) -> Iterator[int]:
    """Both pages of two numbers that are alike but not equal, or of which one is a character shorter."""
    for earlier, later, match, in_place in () if track.role in WORDS else track.steps:
        a, b = plain_value(earlier.found.value), plain_value(later.found.value)
        if in_place and a != b and (match is not Match.DIFFERENT or abs(len(a) - len(b)) == 1):
            yield from (earlier.page, later.page)
