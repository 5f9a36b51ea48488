"""Cues from labelled values that are followed through the bundle."""

from collections.abc import Mapping

import numpy as np

from model.cues.evidence import Columns, Evidence
from model.keys.matching import Match, counts_on
from model.keys.places import Places, names_another_kind
from model.keys.tracks import WORDS, Track
from model.page.label_roles import Role
from model.page.profile import Profile

_ROLES = (*(role.name.lower() for role in Role), "listed", "counting")
_CHANGES = ("in_place", "elsewhere", "over_a_gap", "further_on", "though_it_holds", "nearly")
_FORM_CELLS = 3
_HOLDS = ("and_varies", "throughout", "over_a_gap")


def _group(track: Track) -> int:
    if track.listed:
        return _ROLES.index("listed")
    unnamed = track.role in (Role.UNKNOWN, Role.UNLABELLED, Role.REFERENCE)
    return _ROLES.index("counting") if unnamed and track.counts_pages else track.role


def _block(counts: np.ndarray, events: tuple[str, ...]) -> Columns:
    names = tuple(f"{role}_{event}" for role in _ROLES for event in events)
    return {names: np.log1p(counts.reshape(len(counts), -1).clip(max=6))}


def key_changes(bundle: Evidence) -> Columns:
    """A number or name that identifies the document or its recipient is different."""
    counts = np.zeros((len(bundle.pairs), len(_ROLES), len(_CHANGES)), np.float32)
    here, further_on, settled = np.zeros((3, len(bundle.pairs)), np.float32)
    for track in bundle.tracks:
        for step in track.steps:
            if step.match is Match.SAME:
                continue
            group, last, between = _group(track), step.later.page - 1, slice(step.earlier.page, step.later.page - 1)
            if step.match is Match.NEARLY:
                counts[last, group, _CHANGES.index("nearly")] += 1
                continue
            event = "elsewhere" if not step.in_place else "in_place" if last == step.earlier.page else "over_a_gap"
            counts[last, group, _CHANGES.index(event)] += 1
            counts[between, group, _CHANGES.index("further_on")] += 1
            counts[last, group, _CHANGES.index("though_it_holds")] += track.holds and step.in_place
            if track.is_key and group == track.role:
                here[last], further_on[between] = 1, 1
    for span in bundle.settled.changes:
        settled[span.stop - 1] = 1
    return {"claim": here, "further_on": further_on, "settled": settled, **_block(counts, _CHANGES)}


def no_key_runs_on(bundle: Evidence) -> Columns:
    """No identifying number or name carries on from the page before."""
    counts = np.zeros((len(bundle.pairs), len(_ROLES), len(_HOLDS)), np.float32)
    holds, has_key = np.zeros(len(bundle.pairs), np.float32), np.zeros(len(bundle.pages), np.float32)
    for track in bundle.tracks:
        if track.is_key:
            has_key[[sighting.page for sighting in track.sightings]] = 1
        for step in track.steps:
            if step.match is Match.SAME:
                adjacent = step.later.page == step.earlier.page + 1
                event = "throughout" if not track.varies else "and_varies" if adjacent else "over_a_gap"
                counts[step.boundaries, _group(track), _HOLDS.index(event)] += 1
                holds[step.boundaries] += track.is_key
    return {
        "claim": has_key[1:] * (holds == 0),
        "holds": holds > 0,
        "settled": bundle.settled.joins,
        "left_has_key": has_key[:-1],
        "right_has_key": has_key[1:],
        **_block(counts, _HOLDS),
    }


def form_is_filled_in_again(bundle: Evidence) -> Columns:
    """The page repeats the form of the page before, with other entries."""
    counts = np.array(bundle.places, np.float32)
    same = counts[:, [Places._fields.index(name) for name in ("heading_same", "body_same")]].sum(axis=1)
    placed, cells = (
        counts.sum(axis=1),
        np.array([sum(bool(cell.text) for cell in page.cells) for page in bundle.pages[1:]]),
    )
    return {
        "claim": (same > _FORM_CELLS) & (placed > same) & (placed > 0.7 * cells),
        "share_placed": (placed / (cells + 1)).clip(max=1),
        "share_same": same / (placed + 1),
        "identical": (placed == same) & (same > 0.9 * cells),
        "another_kind": [names_another_kind(left, right) for left, right in bundle.pairs],
        Places._fields: np.log1p(counts),
    }


def numbering_starts_again(bundle: Evidence) -> Columns:
    """The last page of one numbering is followed by the first page of the next."""
    says_one = np.array(
        [any(found.labelled and found.number == 1 for found in page.page_numbers) for page in bundle.pages]
    )
    counts_on_somewhere = any(
        found.labelled and found.number > 1 for page in bundle.pages for found in page.page_numbers
    )
    everywhere = np.ones(len(bundle.pairs))
    return {
        "claim": bundle.settled.restarts,
        "never": everywhere * (counts_on_somewhere and not says_one[1:].any()),
        "always": everywhere * (not counts_on_somewhere) * says_one[1:],
    }


def no_list_runs_on(bundle: Evidence) -> Columns:
    """No list of records carries on from the page before."""

    def compare(left: Profile, right: Profile) -> Mapping[str, float]:
        last = {found.label: found for found in left.values if found.label}
        first = {found.label: found for found in reversed(right.values) if found.label}
        pairs = [(last[label], first[label]) for label in last.keys() & first.keys()]
        lists = [(a, b) for a, b in pairs if a.listed or b.listed]
        numbered = [(a, b) for a, b in lists if a.role not in WORDS]
        return {
            "claim": False,
            "shared_lists": np.log1p(len(lists)),
            "counts_on": any(counts_on(a.value, b.value) for a, b in numbered),
            "rises": any(len(a.value) == len(b.value) and a.value < b.value for a, b in numbered),
            "row_counts_on": any(a.role is Role.ROW and counts_on(a.value, b.value) for a, b in pairs),
            **{
                f"{side}_{role.name.lower()}": any(found.role is role and not found.listed for found in page.values)
                for side, page in (("left", left), ("right", right))
                for role in (Role.DOCUMENT, Role.RECIPIENT, Role.REFERENCE, Role.NAME, Role.ISSUER)
            },
        }

    return bundle.each_pair(compare)
