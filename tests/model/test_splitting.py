import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from model.cues.similarity import WINDOW, cosines, overlaps
from model.errors import ModelError
from model.fields.documents import find_fields
from model.fields.finder import FieldFinder
from model.head.reasons import REASONS
from model.values import Method
from tests.support.page_profiles import BLANK, PROSE, SEPARATOR, profiles_of, split, typed
from tests.support.small_bundles import invoices
from training.generator import generate_bundle


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Invoices of 3, 2 and 1 pages."""
    return profiles_of(tmp_path_factory.mktemp("pages"), invoices(3, 2, 1))


def test_invoices_are_split_with_confidence_and_reasons(pages):
    result = split(pages)
    assert result.ranges == [(0, 3), (3, 5), (5, 6)]
    assert not result.needs_review
    assert result.confidence == pytest.approx(
        math.prod(max(b.probability, 1 - b.probability) for b in result.boundaries)
    )
    assert [boundary.before for boundary in result.boundaries] == [1, 2, 3, 4, 5]
    assert all(
        boundary.reasons and set(boundary.reasons) <= set(REASONS) for boundary in result.boundaries if boundary.cut
    )
    [found] = find_fields(pages, [range(*result.ranges[0])], FieldFinder())
    assert [found.guesses[name].value for name in ("title", "date", "reference")] == [
        "Invoice",
        "2026-03-14",
        "INV-7100",
    ]


def test_unseen_generated_layouts_are_split(tmp_path):
    bundles = [generate_bundle(77, index) for index in range(20)]
    exact = [split(profiles_of(tmp_path, bundle.pdf)).ranges == list(map(tuple, bundle.ranges)) for bundle in bundles]
    assert sum(exact) >= 18


def test_page_numbers_are_not_cited_where_there_are_none():
    letters = [
        typed("Alder Office Supply", f"Dear Mr {name},", *PROSE, "Yours sincerely") for name in ("Ash", "Elm", "Oak")
    ]
    cited = {reason for boundary in split(letters).boundaries for reason in boundary.reasons}
    assert cited and not cited & {"page_number_restarts", "last_page_reached", "page_numbering_breaks"}


def test_japanese_invoices_without_spaces_or_page_numbers_are_split(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    canvas = Canvas(output := io.BytesIO())
    for number, customer in enumerate(["青山商事", "北川製作所", "南風物産"]):
        heading = [
            f"{customer}株式会社御中",
            f"請求書番号：{40110 + 17 * number}",
            f"発行日：2026年3月{number + 2}日",
            "品名　数量　単価　金額",
        ]
        rows = [f"事務用品一式第{row}便　{row + number + 1}　{300 + 70 * row}円" for row in range(44)]
        for page, lines in enumerate([heading + rows[:32], [*rows[32:], f"合計　{9100 + number}円", "以上"]]):
            if not page:
                canvas.setFont("HeiseiMin-W3", 24)
                canvas.drawString(260, 780, "請求書")
            canvas.setFont("HeiseiMin-W3", 10)
            for index, line in enumerate(lines):
                canvas.drawString(60, (790 if page else 740) - 19 * index, line)
            canvas.showPage()
    canvas.save()
    assert split(profiles_of(tmp_path, output.getvalue())).ranges == [(0, 2), (2, 4), (4, 6)]


def test_running_page_numbers_hold_nearly_identical_pages_together():
    bundle = [typed("Stock list", "1", *PROSE, footer=f"Page {number} of 5") for number in range(1, 6)]
    assert split(bundle).ranges == [(0, 5)]
    assert split(bundle * 2, method=Method.PAGE_NUMBER).ranges == [(0, 5), (5, 10)]
    twice = split(bundle * 2)
    assert twice.ranges == [(0, 5), (5, 10)]
    assert twice.boundaries[4].probability > 0.99


def test_cut_caused_by_the_maximum_is_forced_and_needs_review(pages):
    result = split(pages, max_pages=2)
    (forced,) = [boundary for boundary in result.boundaries if boundary.forced]
    assert forced.before in (1, 2) and forced.reasons[0] == "max_pages"
    assert result.needs_review


@pytest.mark.parametrize(
    ("options", "ranges"),
    [
        ({"method": Method.THRESHOLD}, [(0, 3), (3, 5), (5, 6)]),
        ({"method": Method.PAGE_NUMBER}, [(0, 3), (3, 5), (5, 6)]),
        ({"method": Method.EVERY, "every": 4}, [(0, 4), (4, 6)]),
        ({"ranges": ((0, 1), (1, 6))}, [(0, 1), (1, 6)]),
        ({"cut_before": (1,), "join_before": (5,)}, [(0, 1), (1, 3), (3, 6)]),
        ({"document_count": 1}, [(0, 6)]),
        ({"document_count": 2, "cut_before": (5,)}, [(0, 5), (5, 6)]),
    ],
)
def test_methods_and_constraints(pages, options, ranges):
    assert split(pages, **options).ranges == ranges


def test_document_count_that_the_pages_do_not_support_needs_review(pages):
    assert split(pages, document_count=1).needs_review
    assert not split(pages, document_count=3).needs_review


@pytest.mark.parametrize(
    ("options", "code", "named"),
    [
        ({"method": Method.EVERY}, "invalid_option", "every=N"),
        ({"threshold": 0.5}, "invalid_option", "method=threshold"),
        ({"method": Method.THRESHOLD, "threshold": 1.0}, "invalid_option", "between 0 and 1"),
        ({"cut_before": (6,)}, "invalid_option", "cut_before names 6"),
        ({"max_pages": 2, "document_count": 2}, "contradictory_constraints", "document_count.*max_pages"),
        ({"ranges": ((0, 6),), "max_pages": 2}, "contradictory_constraints", "max_pages"),
        ({"ranges": ((0, 2), (3, 6))}, "invalid_ranges", "leaves out the page at index 2"),
        ({"ranges": ((0, 4), (3, 6))}, "invalid_ranges", "overlaps"),
        ({"ranges": ((0, 5),)}, "invalid_ranges", "6 pages"),
    ],
)
def test_bad_options_name_their_cause(pages, options, code, named):
    with pytest.raises(ModelError, match=named) as raised:
        split(pages, **options)
    assert raised.value.code == code


def test_blank_backs_stay_with_the_page_before_and_change_no_score(pages):
    duplex = split([side for page in pages for side in (page, BLANK)], drop_blank_pages=True)
    assert duplex.ranges == [(0, 6), (6, 10), (10, 12)]
    assert duplex.documents[1].dropped_pages == (7, 9)
    assert [b.probability for b in duplex.boundaries] == pytest.approx([b.probability for b in split(pages).boundaries])


def test_separators_always_cut_and_start_the_next_document(pages):
    bundle = [SEPARATOR, pages[0], SEPARATOR, BLANK, SEPARATOR, pages[1], pages[2], SEPARATOR]
    assert split(bundle).ranges == [(0, 2), (2, 8)]
    assert split(bundle).boundaries[0].reasons == ("separator_sheet",)
    assert [d.dropped_pages for d in split(bundle, drop_separators=True).documents] == [(0,), (2, 3, 4, 7)]
    with pytest.raises(ModelError, match="separator sheets"):
        split(bundle, document_count=1)


def test_file_with_nothing_left_is_refused():
    assert split([BLANK, SEPARATOR]).ranges == [(0, 2)]
    with pytest.raises(ModelError, match="no page is left"):
        split([BLANK, SEPARATOR], drop_blank_pages=True, drop_separators=True)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 7), max_size=9), st.none() | st.integers(1, 4), st.booleans(), st.booleans())
def test_ranges_tile_any_bundle_and_no_part_is_empty_or_too_long(pages, picks, maximum, blanks, separators):
    bundle = [[*pages, BLANK, SEPARATOR][pick] for pick in picks]
    bundle.insert(len(bundle) // 2, pages[0])
    result = split(bundle, max_pages=maximum, drop_blank_pages=blanks, drop_separators=separators)
    assert [page for start, end in result.ranges for page in range(start, end)] == list(range(len(bundle)))
    for document in result.documents:
        assert 0 < document.end - document.start - len(document.dropped_pages) <= (maximum or len(bundle))


@pytest.mark.parametrize(
    ("numbers", "ranges", "fault"),
    [
        ("1/4 2/4 4/4", [(0, 3)], "page 3 missing"),
        ("1/3 2/3", [(0, 2)], "page 3 missing"),
        ("1/2 2/2 2/2", [(0, 3)], "page 2 doubled"),
        ("2/3 1/3 3/3", [(0, 3)], "pages out of order"),
        ("- 2/3 3/3", [(0, 3)], None),
        ("1/2 2/2 1/1", [(0, 3)], None),
        ("1/4 2/4 3/4 4/4", [(0, 2), (2, 4)], None),
    ],
)
def test_printed_numbering_warns_of_a_fault(numbers, ranges, fault):
    bundle = [typed(*PROSE, footer=None if number == "-" else f"Page {number}") for number in numbers.split()]
    warnings = split(bundle, ranges=tuple(ranges)).warnings
    assert [warning.partition("shows ")[2] for warning in warnings] == ([f"{fault}."] if fault else [])


def test_windowed_comparisons_equal_direct_ones():
    rng = np.random.default_rng(0)
    words = [set(rng.choice(["alder", "birch", "cedar", "hazel", "larch", "maple", "rowan"], 3)) for _ in range(90)]
    found, vectors = overlaps([typed(" ".join(own)) for own in words])["words"].plain, rng.normal(size=(90, 5))
    unit, angles = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), cosines(vectors.astype(np.float32))
    for page in range(90):
        for other in range(page + 1, min(page + WINDOW + 1, 90)):
            shared = len(words[page] & words[other]) / math.sqrt(len(words[page]) * len(words[other]))
            assert found.ahead[page, other - page - 1] == pytest.approx(shared, abs=1e-4)
            assert angles.ahead[page, other - page - 1] == pytest.approx(unit[page] @ unit[other], abs=1e-4)
