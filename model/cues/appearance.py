"""Cues from how neighbouring pages look."""

from collections.abc import Mapping

import numpy as np

from model.cues.content import differs, in_context
from model.cues.evidence import Columns, Evidence, named
from model.cues.similarity import shifted
from model.page.profile import MEASURES, Profile

_SETTING = [index for index, name in enumerate(MEASURES) if name.startswith("setting.") and "_band_" not in name]


def paper_size_changes(bundle: Evidence) -> Columns:
    """The paper size is different."""

    def compare(left: Profile, right: Profile) -> Mapping[str, float]:
        # A turned sheet is the same paper. Scanners crop unevenly, so only a clear difference counts.
        change = max(abs(a / b - 1) for a, b in zip(sorted(left.size), sorted(right.size), strict=True))
        return {"claim": change > 0.025, "turned": (left.size[0] > left.size[1]) != (right.size[0] > right.size[1])}

    return bundle.each_pair(compare)


def typeface_changes(bundle: Evidence) -> Columns:
    """The pages are set in different type."""
    faces = bundle.overlap["typefaces"]
    return {"claim": differs(faces, 0.6), **in_context(faces), **named("styles", in_context(bundle.overlap["styles"]))}


def layout_changes(bundle: Evidence) -> Columns:
    """The margins and layout are different."""
    indents = bundle.overlap["indents"]
    steps = np.sqrt(np.abs(np.diff(bundle.measures[:, _SETTING], axis=0)))
    names = [MEASURES[index] for index in _SETTING]
    return {
        "claim": differs(indents, 0.5),
        **in_context(indents),
        tuple(names): steps,
        "usual_step_before": shifted(steps.mean(axis=1), 1),
        "usual_step_after": shifted(steps.mean(axis=1), -1),
    }


def template_repeats(bundle: Evidence) -> Columns:
    """The page repeats the layout of an earlier page."""
    placed = bundle.overlap["placed_rows"]
    lower = named("lower", in_context(bundle.overlap["lower_words"]))
    return {"claim": placed.plain.behind[1:].max(axis=1) * 2, **in_context(placed), **lower}


def appearance_changes(bundle: Evidence) -> Columns:
    """The letterhead or the look of the page is different."""
    columns = {"claim": 1 - bundle.pictures["top"].across}
    for band, picture in bundle.pictures.items():
        columns |= named(band, {"across": picture.across, **picture.nearby(), **picture.further()})
    return columns
