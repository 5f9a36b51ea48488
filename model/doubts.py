"""Why a document needs a person, whatever the head thinks, and where on the pages to look."""

from collections.abc import Iterable, Iterator, Sequence

from model.keys.bundle_keys import changes_in, own_key
from model.keys.matching import plain_value
from model.keys.tracks import PERSONAL, Sighting, Track
from model.page.label_roles import Role
from model.page.profile import Profile
from model.values import Doubt, Mark, Range

Sighted = dict[Track, list[Sighting]]

_MOST_CHANGES = 5
# A message never quotes a page, because it is stored even where the file is encrypted.
_WHAT_DIFFERS = {
    Role.DOCUMENT: "document numbers",
    Role.RECIPIENT: "numbers for the recipient",
    Role.NAME: "names",
}
_LINE_HEIGHT = 0.015


def key_mark(sighting: Sighting, content: Sequence[int]) -> Mark:
    found = sighting.found
    return Mark(content[sighting.page], (found.left, found.top, found.right, found.bottom))


def number_marks(profiles: Sequence[Profile], pages: Iterable[int]) -> tuple[Mark, ...]:
    """Where these pages have their printed number."""
    marks = []
    for index in pages:
        for found in profiles[index].page_numbers[:1]:
            row = [cell for cell in profiles[index].cells if abs(cell.top - found.top) < _LINE_HEIGHT / 2]
            marks += [Mark(index, cell[1:5]) for cell in row if str(found.number) in cell.text][-1:]
    return tuple(marks)


def two_values(document: Sighted, content: Sequence[int]) -> Iterator[Doubt]:
    """The pages carry two values of a key. The first key of which that is true speaks for all."""
    held = [
        (sightings[0].page, sightings[-1].page)
        for track, sightings in document.items()
        if (track.is_key or track.role is Role.DOCUMENT) and not changes_in(track, sightings)
    ]
    for track in sorted(document, key=lambda track: track.role):
        changes = changes_in(track, document[track]) if track.is_key else []
        if changes := [change for change in changes if not _counts_sheets(track, change, document, held)]:
            pairs = [f"{content[a.page] + 1} and {content[b.page] + 1}" for a, b in changes[:_MOST_CHANGES]]
            named = ", ".join(pairs) + (", and others" if len(changes) > _MOST_CHANGES else "")
            what = "values of the key" if track.given else _WHAT_DIFFERS.get(track.role, "identifying numbers")
            marks = tuple(dict.fromkeys(key_mark(one, content) for change in changes[:_MOST_CHANGES] for one in change))
            yield Doubt(f"Pages {named} carry different {what}, so they may not belong together.", marks, warns=True)
            return


def _counts_sheets(track: Track, change: tuple[Sighting, Sighting], document: Sighted, held: Sequence[Range]) -> bool:
    """A number of unknown meaning that never repeats is no key where a better one holds the pages together."""
    if track.role in (*PERSONAL, Role.NAME) or track.holds:
        return False
    if track.counts_pages and any(other.is_key and other.role in (*PERSONAL, Role.NAME) for other in document):
        return True
    return any(first <= change[0].page and change[1].page <= last for first, last in held)


def keys_that_return(documents: Sequence[Sighted], content: Sequence[int]) -> dict[int, Doubt]:
    """By document: its key comes back after another's, as it does when pages are swapped."""
    latest: dict[tuple[Track, str], tuple[int, Sighting]] = {}
    doubts = {}
    for place, document in enumerate(documents):
        own = own_key(document)
        if own is None or not own[0].is_key or own[0].role is Role.UNLABELLED:
            continue
        track, sighting = own
        value = track, plain_value(sighting.found.value)
        # One that follows itself may be next month's statement, which the head has judged.
        if value in latest and latest[value][1].page < track.step_to[sighting.page].earlier.page:
            earlier_place, earlier = latest[value]
            pages = f"{content[earlier.page] + 1} and {content[sighting.page] + 1}"
            message = f"Pages {pages} carry the same key with another between them, so pages may be out of order."
            marks = key_mark(earlier, content), key_mark(sighting, content)
            doubts[earlier_place] = doubts[place] = Doubt(message, marks, warns=True)
        latest[value] = place, document[track][-1]
    return doubts
