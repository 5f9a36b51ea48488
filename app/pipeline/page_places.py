"""Where each page of a long bundle lies among its parts, so that one page can be had without the whole file."""

import struct
from typing import NamedTuple

from app.pipeline.arrangement import Arrangement

# For each page in turn: its part, its index there, and its quarter turns.
_PLACE = struct.Struct("!IBB")
_NOWHERE = 0xFF
# A file of this many pages opens about as quickly as one of a single page.
_SHORT_PAGES = 100


class PagePlace(NamedTuple):
    """`turn` is how far the page has been turned in its part, in degrees."""

    part: int
    position: int
    turn: int


def places_of_pages(arrangement: Arrangement) -> bytes | None:
    """None for a short bundle."""
    if (pages := arrangement.ranges[-1][1]) <= _SHORT_PAGES:
        return None
    places = [_PLACE.pack(0, _NOWHERE, 0)] * pages
    for number, part in enumerate(arrangement.parts):
        for position, page in enumerate(part if len(part) <= _SHORT_PAGES else ()):
            places[page] = _PLACE.pack(number, position, arrangement.turns.get(page, 0) // 90)
    return b"".join(places)


def find_page(places: bytes, page: int) -> PagePlace | None:
    """None if the page is in no part, or in a long one."""
    part, position, quarters = _PLACE.unpack_from(places, page * _PLACE.size)
    return None if position == _NOWHERE else PagePlace(part, position, 90 * quarters)
