"""Cues from each page on its own: whether it looks and reads like a first or a last page."""

from functools import cache

import numpy as np

from model.cues.evidence import ZONES, Columns, Evidence
from model.cues.similarity import local_mean, shifted
from model.page.profile import MEASURES

_COMPARED_WITH_NEIGHBOURS = (
    "opening.largest",
    "opening.title_size",
    "opening.row_0_top",
    "opening.prose_top",
    "opening.short_rows",
    "opening.dated",
    "ending.body_bottom",
    "ending.prose_bottom",
    "ending.row_0_top",
    "setting.rows",
)


@cache
def _chosen(side: str, prefixes: tuple[str, ...]) -> tuple[tuple[str, ...], list[int]]:
    indices = [index for index, name in enumerate(MEASURES) if name.startswith(prefixes)]
    return tuple(f"{side}_{MEASURES[index]}" for index in indices), indices


def _of(bundle: Evidence, side: str, *prefixes: str) -> Columns:
    names, indices = _chosen(side, prefixes)
    return {names: (bundle.measures[:-1] if side == "left" else bundle.measures[1:])[:, indices]}


def _always(bundle: Evidence) -> Columns:
    return {"claim": np.ones(len(bundle.pairs))}


def opens_like_a_first_page(bundle: Evidence) -> Columns:
    """The page is laid out like a first page."""
    return {**_always(bundle), **_of(bundle, "right", "opening.", "setting.", "ending.body", "ending.rows_after")}


def ends_like_a_last_page(bundle: Evidence) -> Columns:
    """The page before is laid out like a last page."""
    return {
        **_always(bundle),
        **_of(
            bundle, "left", "ending.", "setting.", "opening.largest", "opening.title", "opening.date", "opening.prose"
        ),
    }


def _meaning(bundle: Evidence, side: str) -> Columns:
    vectors = bundle.vectors[:-1] if side == "left" else bundle.vectors[1:]
    directions = range(bundle.projection.shape[2])
    names = tuple(f"{zone}_meaning_{number}" for zone in ZONES for number in directions)
    return {names: np.hstack([vectors[:, zone] @ matrix for zone, matrix in enumerate(bundle.projection)])}


def reads_like_a_first_page(bundle: Evidence) -> Columns:
    """The page has the wording of a first page, such as a title, an address or a greeting."""
    return {**_always(bundle), **_of(bundle, "right", "wording."), **_meaning(bundle, "right")}


def reads_like_a_last_page(bundle: Evidence) -> Columns:
    """The page before has the wording of a last page, such as totals, a closing or a signature."""
    return {**_always(bundle), **_of(bundle, "left", "wording."), **_meaning(bundle, "left")}


def stands_out_from_neighbours(bundle: Evidence) -> Columns:
    """The page opens, or the one before ends, unlike the pages around them."""
    columns = dict(_always(bundle))
    for name in _COMPARED_WITH_NEIGHBOURS:
        values = bundle.measure(name)
        step, unusual = np.diff(values), values - local_mean(values)
        columns[f"{name}_step"], columns[f"{name}_step_before"] = step, shifted(step, 1)
        columns[f"{name}_step_after"] = shifted(step, -1)
        columns[f"{name}_unusual"] = unusual[1:] if name.startswith("opening.") else unusual[:-1]
    columns["left_is_first"] = np.arange(len(bundle.pairs)) == 0
    columns["right_is_last"] = columns["left_is_first"][::-1]
    return columns
