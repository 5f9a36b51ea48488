"""Follows each labelled value through a bundle, by its label, its value or its place, in linear time."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from model.keys.matching import Match, counts_on, match, plain_value
from model.page.label_roles import Role
from model.page.labelled import Labelled
from model.page.profile import Profile

# In pages: how far back a value is sought by its label or value, and by its place alone.
_REACH, _PLACE_REACH = 40, 4
# Shares of the page. A scanner shifts each sheet a little.
_SLACK, _SCAN_SLACK = 0.008, 0.02
_SHORTEST_KEY, _SHORTEST_ALIAS = 3, 4
_STEADY_SHARE = 0.7
_REMEMBERED_PLACES = 12
_MISREAD_LABEL = 0.6
WORDS = (Role.NAME, Role.ANSWER)
PERSONAL = (Role.DOCUMENT, Role.RECIPIENT)


class Sighting(NamedTuple):
    page: int
    found: Labelled


class Step(NamedTuple):
    """From one sighting to the next. It is `in_place` if the later stands where the track has stood before."""

    earlier: Sighting
    later: Sighting
    match: Match
    in_place: bool

    @property
    def boundaries(self) -> slice:
        """Those between the two pages. Boundary i lies before page i + 1."""
        return slice(self.earlier.page, self.later.page)


@dataclass(eq=False)
class Track:
    """One field's values, page by page. It is `listed` if it is one of several rows under the same label, and
    `given` if the caller has named it as the key."""

    sightings: list[Sighting] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    listed: bool = False
    given: bool = False

    @cached_property
    def step_to(self) -> dict[int, Step]:
        """By the page at which each step ends."""
        return {step.later.page: step for step in self.steps}

    @cached_property
    def step_from(self) -> dict[int, Step]:
        return {step.earlier.page: step for step in self.steps}

    @cached_property
    def role(self) -> Role:
        """That of its usual label. A label that the word lists know outweighs any that they do not."""
        roles = Counter(sighting.found.role for sighting in self.sightings)
        # A stamp now and then has some words above it.
        if roles[Role.UNLABELLED] > roles[Role.UNKNOWN]:
            del roles[Role.UNKNOWN]
        return max(roles, key=lambda role: (role is not Role.UNLABELLED, role is not Role.UNKNOWN, roles[role]))

    @cached_property
    def varies(self) -> bool:
        return any(step.match is Match.DIFFERENT for step in self.steps)

    @cached_property
    def holds(self) -> bool:
        return any(step.match is Match.SAME for step in self.steps)

    @cached_property
    def counts_pages(self) -> bool:
        """Whether it rises by one on every page, as a Bates stamp does."""
        return all(
            step.later.page == step.earlier.page + 1 and counts_on(step.earlier.found.value, step.later.found.value)
            for step in self.steps
        )

    @cached_property
    def is_key(self) -> bool:
        """Whether two of its values should never be in one document."""
        if self.given:
            return True
        changes = [step for step in self.steps if step.match is not Match.SAME and step.in_place]
        if self.listed or not changes or self.role in (Role.ISSUER, Role.ANSWER):
            return False
        if self.role is Role.ROW:
            # "Lot" or "Room" may name a recipient, and then its number stays for a whole document.
            return (
                self.holds
                and sum(len(step.later.found.value) >= _SHORTEST_KEY for step in changes) > 1
                and any(step.later.found.announced for step in changes)
            )
        same_label = [step for step in changes if step.earlier.found.label == step.later.found.label]
        if self.role in (*PERSONAL, Role.NAME) or any(step.later.found.announced for step in same_label):
            return True
        # Without a clear label, only its behaviour over several documents shows a key.
        alike = [
            step for step in changes if len(step.earlier.found.value) == len(step.later.found.value) >= _SHORTEST_ALIAS
        ]
        steady = len(alike) > 1 and 2 * len(alike) > sum(step.match is not Match.SAME for step in self.steps)
        return steady and (self.holds or (self.role is not Role.UNLABELLED and len(same_label) > 1))

    @cached_property
    def settles(self) -> bool:
        """Whether it is plainly a key: by its label, or by both holding and changing under a clear label."""
        if not self.is_key or self.role in PERSONAL:
            return self.is_key
        in_place = [step for step in self.steps if step.in_place and step.later.found.announced]
        changes = sum(
            step.match is Match.DIFFERENT and len(step.later.found.value) >= _SHORTEST_KEY for step in in_place
        )
        # It stands on most sheets of the stretch that it spans, with a back between them at most.
        spanned = self.sightings[-1].page - self.sightings[0].page + 1
        steady = len(in_place) >= _STEADY_SHARE * len(self.steps) and 2 * len(self.sightings) >= spanned
        return (
            self.role is not Role.ROW and steady and changes > 1 and any(step.match is Match.SAME for step in in_place)
        )


def follow(pages: Sequence[Profile]) -> list[Track]:
    """`pages` are a bundle's content pages."""
    tracks: list[Track] = []
    by_label: dict[tuple[bool, str], Track] = {}
    by_value: dict[str, Track] = {}
    recent: deque[list[tuple[Labelled, Track]]] = deque(maxlen=_PLACE_REACH)
    for index, page in enumerate(pages):
        slack = _SCAN_SLACK if page.scanned else _SLACK
        placed: list[tuple[Labelled, Track]] = []

        def is_open(track: Track | None, index: int = index) -> bool:
            return track is not None and index - _REACH <= track.sightings[-1].page < index

        # Labels choose first, so that a value printed twice does not take another field's track.
        for found in sorted(page.values, key=lambda found: not is_open(by_label.get(_label_key(found)))):
            value = plain_value(found.value)
            track = None if found.listed else by_label.get(_label_key(found))
            if not is_open(track) and not found.listed and found.role is not Role.ANSWER:
                track = by_value.get(value)
            if not is_open(track):
                candidates = (
                    other for earlier in reversed(recent) for was, other in earlier if _takes_place(was, found, slack)
                )
                track = next(filter(is_open, candidates), None)
            if track is None:
                tracks.append(track := Track())
            add_sighting(track, Sighting(index, found), pages)
            placed.append((found, track))
            if found.label and not found.listed:
                by_label[_label_key(found)] = track
            if len(value) >= _SHORTEST_ALIAS and not found.listed and found.role is not Role.ANSWER:
                rival = by_value.get(value)
                if rival is None or rival.sightings[-1].page < index or found.role < rival.sightings[-1].found.role:
                    by_value[value] = track
        recent.append(placed)
    _mark_lists(tracks, pages)
    return tracks


def same_place(a: Labelled, b: Labelled, slack: float) -> bool:
    return abs(a.top - b.top) < slack and min(abs(a.left - b.left), abs(a.right - b.right)) < 1.5 * slack


def _label_key(found: Labelled) -> tuple[bool, str]:
    return found.role in WORDS, found.label.replace(" ", "")


def _takes_place(was: Labelled, found: Labelled, slack: float) -> bool:
    if (
        abs(was.top - found.top) >= slack
        or (was.role in WORDS) != (found.role in WORDS)
        or not same_place(was, found, slack)
    ):
        return False
    if was.label and was.label == found.label:
        return True
    as_long = abs(len(was.value) - len(found.value)) <= 1 and found.role not in WORDS
    if not as_long or (was.role is found.role and was.role in (Role.UNLABELLED, Role.DOCUMENT)):
        return as_long
    # OCR may have missed or misspelt a label.
    return slack == _SCAN_SLACK and (
        not (was.label and found.label) or SequenceMatcher(None, was.label, found.label).ratio() > _MISREAD_LABEL
    )


def add_sighting(track: Track, sighting: Sighting, pages: Sequence[Profile]) -> None:
    if track.sightings:
        last = track.sightings[-1]
        scanned = pages[last.page].scanned or pages[sighting.page].scanned
        slack = _SCAN_SLACK if scanned else _SLACK
        places = (*track.sightings[-_REMEMBERED_PLACES:], track.sightings[0])
        in_place = any(same_place(other.found, sighting.found, slack) for other in places)
        track.steps.append(Step(last, sighting, match(last.found.value, sighting.found.value, scanned), in_place))
    track.sightings.append(sighting)


def _mark_lists(tracks: Sequence[Track], pages: Sequence[Profile]) -> None:
    """A list of records has one record on some pages and several on others. A stray second value makes no list."""
    columns = [{found.label: found.left for found in page.values if found.listed and found.label} for page in pages]
    for track in tracks:
        in_list = sum(
            found.listed
            or any(
                abs(near.get(found.label, -1) - found.left) < _SCAN_SLACK
                for near in columns[max(page - _PLACE_REACH, 0) : page + _PLACE_REACH + 1]
            )
            for page, found in track.sightings
        )
        track.listed = 2 * in_list > len(track.sightings)
