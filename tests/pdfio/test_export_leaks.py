import tempfile
from pathlib import Path

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.leaking_bundles import KEPT, LEFT
from tests.support.object_bundles import Draft, everything_in, split

CASES = sorted((Path(__file__).parents[3] / "shared/cases/export").glob("*.pdf"))


def check_sound(result):
    assert result.differences() == []
    for number in range(len(result.parts)):
        with pikepdf.open(result.targets[number], password=result.password or "", attempt_recovery=False) as part:
            everything_in(part)
            assert part.get_warnings() == []


@pytest.mark.parametrize("owner", [0, 1])
@pytest.mark.parametrize("route", KEPT + LEFT, ids=lambda route: route.__name__)
def test_a_marker_stays_with_its_own_document(route, owner, tmp_path):
    draft = Draft()
    own, other = draft.documents[owner], draft.documents[1 - owner]
    route(draft, own, other)
    result = draft.split(tmp_path)
    assert result.markers(1 - owner) == set()
    if route in KEPT:
        assert result.markers(owner) == {own.marker}
    check_sound(result)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    lengths=st.lists(st.integers(1, 3), min_size=2, max_size=4),
    plantings=st.lists(
        st.tuples(st.sampled_from(KEPT + LEFT), st.integers(0, 3), st.integers(0, 2)), min_size=8, max_size=30
    ),
    object_streams=st.sampled_from([pikepdf.ObjectStreamMode.disable, pikepdf.ObjectStreamMode.generate]),
    password=st.sampled_from([None, None, None, "secret"]),
)
def test_no_mix_of_routes_leaks_or_changes_a_page(lengths, plantings, object_streams, password):
    draft, count = Draft(lengths), len(lengths)
    for route, own, step in plantings:
        route(draft, draft.documents[own % count], draft.documents[(own + 1 + step % (count - 1)) % count])
    encryption = password and pikepdf.Encryption(user=password, owner="owner", R=4)
    with tempfile.TemporaryDirectory() as folder:
        result = draft.split(Path(folder), password=password, object_stream_mode=object_streams, encryption=encryption)
        for number, document in enumerate(draft.documents):
            assert result.markers(number) <= {document.marker}
        check_sound(result)


@pytest.mark.parametrize("route", KEPT, ids=lambda route: route.__name__)
def test_a_dropped_page_leaves_nothing_in_the_part_around_it(route, tmp_path):
    draft = Draft((1, 1, 1, 1))
    route(draft, draft.documents[1], draft.documents[0])
    assert draft.split(tmp_path, [[0, 2], [3]]).markers(0) == set()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_reference_cases_neither_leak_nor_change(case, tmp_path):
    result = split(case, tmp_path)
    assert "SECOND-DOCUMENT" not in everything_in(result.open(0))
    assert "SECOND-DOCUMENT" in everything_in(result.open(1))
    check_sound(result)
