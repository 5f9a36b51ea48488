"""Cues that tell a document's title from the heading of a section."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from model.cues.evidence import Columns, Evidence, named
from model.cues.similarity import WINDOW


def heading_is_a_title(bundle: Evidence) -> Columns:
    """The page opens with a heading as prominent as any before it."""
    styles, alike = bundle.heading_styles, bundle.headings
    size, bottom = styles.heading.size, bundle.measure("ending.body_bottom")
    of_page = {
        "prominence": styles.prominence,
        "row": np.log1p(styles.row),
        "top": styles.heading.top,
        "numbered": styles.numbered,
        "under_largest": (_largest_nearby(size, WINDOW, WINDOW) - size).clip(max=1),
        "room_left": _largest_nearby(bottom, WINDOW, WINDOW) - bottom,
    }
    under_earlier = (_largest_nearby(size, WINDOW, 0)[:-1] - size[1:]).clip(-1, 1)
    columns = {
        "claim": (styles.prominence[1:] > 0.1) & (under_earlier < 0.05),
        "under_earlier": under_earlier,
        "titled_alike_after_room": alike["heading_place"].across * of_page["room_left"][:-1].clip(max=0.2),
        **named("right", {name: values[1:] for name, values in of_page.items()}),
        **named("left", {name: values[:-1] for name, values in of_page.items()}),
    }
    for name, likeness in alike.items():
        columns |= named(name, {"across": likeness.across, **likeness.nearby(), **likeness.further()})
    return columns


def _largest_nearby(values: np.ndarray, before: int, after: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, (before, after), mode="edge"), before + after + 1).max(axis=1)
