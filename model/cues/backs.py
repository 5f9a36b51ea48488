"""Cues that tell the printed back of a sheet from the start of a document."""

import numpy as np

from model.cues.evidence import Columns, Evidence, named
from model.cues.similarity import shifted

_USUAL_PAPERS = np.array([(595, 842), (612, 792), (612, 1008)])
_SAME_PAPER = 0.04
_SAME_PAGE = 0.85


def is_no_printed_back(bundle: Evidence) -> Columns:
    """The page has a date, amount or number of its own, as the printed back of a sheet has not."""
    words, numbers = bundle.overlap["words"], bundle.overlap["identifiers"]
    dates, amounts = np.log1p(bundle.overlap["dates"].sizes), bundle.measure("setting.amounts")
    # A copy has the same words and, unlike the next form of a run, no other numbers.
    copies = [
        (alike > _SAME_PAGE) & ((same_numbers > _SAME_PAGE) | (numbers.sizes[:, None] == 0))
        for alike, same_numbers in (
            (words.plain.behind, numbers.plain.behind),
            (words.plain.ahead, numbers.plain.ahead),
        )
    ]
    anonymous = (dates == 0) & (amounts == 0)
    of_page = {
        "anonymous": anonymous,
        "copies": np.log1p(sum(side.sum(axis=1) for side in copies)),
        "copy_two_away": copies[0][:, 1] | copies[1][:, 1],
        "copy_next_to_it": copies[0][:, 0] | copies[1][:, 0],
        "anonymous_copy": anonymous & (copies[0].any(axis=1) | copies[1].any(axis=1)),
    }
    sizes = np.sort([page.size for page in bundle.pages], axis=1)
    unusual = (np.abs(sizes[:, None] / _USUAL_PAPERS - 1).max(axis=2) > _SAME_PAPER).all(axis=1)
    same_paper = np.abs(sizes[1:] / sizes[:-1] - 1).max(axis=1) < _SAME_PAPER
    return {
        "claim": np.zeros(len(bundle.pairs)),
        **named("right", {name: values[1:] for name, values in of_page.items()}),
        **named("left", {name: values[:-1] for name, values in of_page.items()}),
        "next_is_anonymous_copy": shifted(of_page["anonymous_copy"], -1)[1:],
        "same_unusual_paper": unusual[1:] & same_paper,
        "same_unusual_paper_anonymous": unusual[1:] & same_paper & anonymous[1:],
        "right_numbers": np.log1p(numbers.sizes[1:]),
    }
