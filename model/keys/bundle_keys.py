"""A bundle's keys: what a named one demands of the cuts, and the value that each document reports."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from model.keys.given import given_track, not_found
from model.keys.matching import Match
from model.keys.tracks import PERSONAL, Sighting, Track, follow
from model.page.label_roles import Role
from model.page.profile import Profile
from model.values import SplitOptions

_MOST_LABELS = 8


@dataclass(frozen=True)
class BundleKeys:
    """Pages are counted among the content pages. `given` is the caller's key, beside which no other counts."""

    tracks: list[Track]
    given: Track | None

    @property
    def possible(self) -> list[Track]:
        """The keys that were found, and the numbers that only lack a change to be one."""
        return [track for track in self.tracks if track.is_key or (track.role in PERSONAL and not track.listed)]

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that could be given as `key`, the likeliest first."""
        printed = (
            Counter(sighting.found.printed for sighting in track.sightings if sighting.found.printed).most_common(1)
            for track in sorted(self.possible, key=lambda track: (not track.is_key, track.role, -len(track.sightings)))
        )
        return tuple(dict.fromkeys(label for best in printed for label, _ in best))[:_MOST_LABELS]

    def by_document(self, starts: Sequence[int]) -> list[dict[Track, list[Sighting]]]:
        """For documents that start at these pages: the sightings of each key, and of each number that could be one."""
        documents: list[dict[Track, list[Sighting]]] = [{} for _ in starts]
        for track in [self.given] if self.given else self.possible:
            for sighting in track.sightings:
                documents[bisect_right(starts, sighting.page) - 1].setdefault(track, []).append(sighting)
        return documents


def bundle_keys(pages: Sequence[Profile], options: SplitOptions, tracks: list[Track] | None = None) -> BundleKeys:
    keys = BundleKeys(
        follow(pages) if tracks is None else tracks, given_track(pages, options) if options.names_key else None
    )
    # With given ranges the key decides nothing, and a corrected stretch of pages may well lack it.
    if keys.given and not keys.given.sightings and options.ranges is None:
        raise not_found(options, keys.labels)
    return keys


def changes_in(track: Track, sightings: Sequence[Sighting]) -> list[tuple[Sighting, Sighting]]:
    """Where the value changes among one document's sightings."""
    steps = (track.step_to[sighting.page] for sighting in sightings[1:])
    return [(step.earlier, step.later) for step in steps if step.match is not Match.SAME]


def own_key(document: dict[Track, list[Sighting]]) -> tuple[Track, Sighting] | None:
    """Of the values that a document's pages share, the one that best tells it from the others."""

    def rank(track: Track) -> tuple[bool, bool, Role, float]:
        sightings = document[track]
        return not track.is_key, track.role >= Role.NAME, track.role, sightings[0].found.top

    shared = [track for track, sightings in document.items() if not changes_in(track, sightings)]
    # A number that the neighbour has too, such as a customer's, gives way to one of the document's own.
    best = min(shared, key=lambda track: (_runs_on(track, document[track]), *rank(track)), default=None)
    return (best, document[best][0]) if best else None


def _runs_on(track: Track, sightings: Sequence[Sighting]) -> bool:
    steps = (track.step_to.get(sightings[0].page), track.step_from.get(sightings[-1].page))
    return any(step is not None and step.match is Match.SAME for step in steps)
