"""The head's input: named cues about each boundary.

A cue is a function from the bundle's evidence to named columns. Its name is what `reasons` shows and its docstring
says the same in plain words. Its first column, `claim`, is above one half where those words are true, and a cue is
cited only there; the other columns give the head the detail.

There are two passes. A first head scores the boundaries from FIRST_CUES; the second sees those again, with cues that
compare each page with the documents that the first found.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.cues import appearance, backs, content, first_and_last, headings, keys, second_pass, sequence
from model.cues.evidence import ZONES, Columns, Evidence
from model.cues.second_pass import FirstPass, comparisons
from model.encoder.files import EMBEDDING_SIZE
from model.page.profile import EMPTY_PAGE, profile_page

DIRECTIONS = 12
FIRST_CUES: tuple[Callable[[Evidence], Columns], ...] = (
    sequence.page_number_restarts,
    sequence.last_page_reached,
    sequence.page_numbering_breaks,
    sequence.running_count_stops,
    sequence.section_numbers_restart,
    content.header_changes,
    content.footer_changes,
    content.vocabulary_changes,
    content.identifiers_change,
    content.fields_change,
    content.reference_changes,
    content.date_changes,
    content.title_changes,
    content.topic_changes,
    content.text_does_not_run_on,
    appearance.paper_size_changes,
    appearance.typeface_changes,
    appearance.layout_changes,
    appearance.template_repeats,
    appearance.appearance_changes,
    first_and_last.opens_like_a_first_page,
    first_and_last.ends_like_a_last_page,
    first_and_last.reads_like_a_first_page,
    first_and_last.reads_like_a_last_page,
    first_and_last.stands_out_from_neighbours,
    keys.key_changes,
    keys.no_key_runs_on,
    keys.numbering_starts_again,
    keys.form_is_filled_in_again,
    keys.no_list_runs_on,
    backs.is_no_printed_back,
    headings.heading_is_a_title,
)
SECOND_CUES: tuple[Callable[[FirstPass], Columns], ...] = (
    second_pass.resembles_a_first_page,
    second_pass.resembles_a_last_page,
    second_pass.documents_differ,
    second_pass.fits_the_cuts_nearby,
)
CUES = (*FIRST_CUES, *SECOND_CUES)


def first_features(bundle: Evidence) -> Floats:
    """One row for each boundary. The bundle needs at least two pages."""
    return _as_matrix([cue(bundle) for cue in FIRST_CUES])


def second_features(compared: Floats, first_logits: Floats) -> Floats:
    first = FirstPass(compared, first_logits)
    return _as_matrix([cue(first) for cue in SECOND_CUES])


def _as_matrix(cues: Sequence[Columns]) -> Floats:
    blocks = [np.asarray(values, np.float32) for columns in cues for values in columns.values()]
    return np.concatenate([block if block.ndim == 2 else block[:, None] for block in blocks], axis=1)


@cache
def feature_names() -> tuple[str, ...]:
    """`cue.column` for the first features and then the second."""
    vectors = np.zeros((2, len(ZONES), EMBEDDING_SIZE), np.float32)
    projection = np.zeros((len(ZONES), EMBEDDING_SIZE, DIRECTIONS), np.float32)
    bundle = Evidence([profile_page(EMPTY_PAGE)] * 2, vectors, projection)
    first = FirstPass(comparisons(bundle), np.zeros(1, np.float32))
    columns = [cue(bundle) for cue in FIRST_CUES] + [cue(first) for cue in SECOND_CUES]
    return tuple(
        f"{cue.__name__}.{name}"
        for cue, keys in zip(CUES, columns, strict=True)
        for key in keys
        for name in (key if isinstance(key, tuple) else (key,))
    )


def first_feature_names() -> tuple[str, ...]:
    return feature_names()[: int((feature_cues() < len(FIRST_CUES)).sum())]


@cache
def feature_cues() -> NDArray[np.int64]:
    """The index in CUES of each feature's cue."""
    cues = [cue.__name__ for cue in CUES]
    return np.array([cues.index(name.partition(".")[0]) for name in feature_names()])
