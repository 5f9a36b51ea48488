import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.continuity.features import relations_of
from model.continuity.fragments import fragments_of
from model.continuity.gaps import gap_pairs, run_on
from model.continuity.head import SHIPPED
from model.continuity.loading import load_scorer
from model.continuity.page_text import page_text
from model.continuity.pairs import WINDOW, Pair, around_the_break, token_shares
from model.encoder.loading import load_encoder
from model.errors import ModelError
from model.head.checkpoint import SHIPPED as BOUNDARIES
from pdfio.reader import read_pages
from tests.support.printed_pages import printed
from tests.support.run_on_pages import GOES_ON, ITEMS, NEW_SECTION, PROSE, agreement, items, sheet, table

TOTAL = ("", "", "Total", "412.00")
STAFF = [("Ann Berg", "Sales"), ("Tom Reed", "Accounts"), ("Eva Lund", "Stores")]


@pytest.fixture(scope="module")
def scorer():
    return load_scorer(load_encoder("cpu"))


def read(tmp_path, pdf):
    (path := tmp_path / "bundle.pdf").write_bytes(pdf)
    return read_pages(path)


def test_window_keeps_the_end_of_the_previous_and_the_start_of_the_following():
    near = around_the_break(Pair("a" * 5000 + "b" * WINDOW + "\n\n", "  " + "c" * WINDOW + "d" * 5000))
    assert near == Pair("b" * WINDOW, "c" * WINDOW)


@pytest.mark.parametrize(
    ("lengths", "kept"),
    [
        ((0, 0), (0, 0)),
        ((0, 900), (0, 508)),
        ((900, 0), (508, 0)),
        ((30, 40), (30, 40)),
        ((900, 900), (254, 254)),
        ((900, 100), (408, 100)),
        ((100, 900), (100, 408)),
        ((254, 255), (254, 254)),
    ],
)
def test_each_side_gets_half_the_tokens_and_what_the_other_leaves(lengths, kept):
    assert token_shares(*lengths, 508) == kept


@settings(derandomize=True)
@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 41))
def test_no_token_is_wasted_and_no_side_starved(previous, following, budget):
    tail, head = token_shares(previous, following, budget)
    assert tail + head == min(budget, previous + following)
    assert min(previous, budget // 2) <= tail <= previous
    assert min(following, budget // 2) <= head <= following


@pytest.mark.parametrize(
    "text",
    [
        "<table><tr><th>A &amp; B</th><th>C</th></tr><tr><td>1</td><td>two<br>lines</td></tr></table>",
        "<TABLE border=1>\n<THEAD><TR><TH>A &amp; B<TH>C\n<TBODY><TR><TD><b>1</b><TD>two lines",
        "| A & B | C |\n|---|:---:|\n| 1 | two lines |",
        "A & B\tC\r\n1\ttwo lines\r\n",
    ],
)
def test_a_table_has_the_same_cells_in_any_notation(text):
    for fragment in fragments_of(Pair(text, text)):
        assert fragment.is_table
        assert fragment.rows == (("A & B", "C"), ("1", "two lines"))


def test_long_styled_table_keeps_its_header_and_its_last_rows():
    previous, _ = fragments_of(Pair(table(items(1, 900), ITEMS, f'<td style="{"margin:0;" * 20}">'), "x"))
    assert previous.top == ITEMS
    assert list(previous.rows[-5:]) == items(896, 900)


_PIECES = ("<table>", "<tr>", "<td>", "<td colspan=²>", "<th colspan=9>", "</table>", "<![x", "<!--", "&#", "|", "\t")
_SOUP = st.lists(st.sampled_from([*_PIECES, "\n", "---", " ", "1.5", "9" * 50, "3 May", "²"]) | st.text(max_size=4))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(_SOUP.map("".join), _SOUP.map("".join))
def test_any_text_gives_finite_features(previous, following):
    assert np.isfinite(relations_of([Pair(previous, following)]).values).all()


@pytest.mark.parametrize(
    ("previous", "following"),
    [
        (" ".join(PROSE), " ".join(GOES_ON)),
        ("This agreement is governed by the laws of the", "State of New York, whose courts shall hear any dispute."),
        ("Die Lieferung erfolgt innerhalb von zwei Wochen nach", "Eingang der Zahlung auf unserem Konto."),
        (table(items(1, 6), ITEMS), table(items(7, 12))),
        (table(items(1, 60), ITEMS), table([*items(61, 66), TOTAL], ITEMS)),
    ],
)
def test_shipped_head_merges_what_runs_on(scorer, previous, following):
    assert scorer.probabilities([Pair(previous, following)])[0] > 0.8


@pytest.mark.parametrize(
    ("previous", "following"),
    [
        (" ".join(GOES_ON), " ".join(NEW_SECTION[1:])),
        ("Scope of the Works", "The contractor builds the quay and the road that leads to it."),
        (table([*items(1, 6), TOTAL], ITEMS), table(items(1, 4), ITEMS)),
        (table(items(1, 6), ITEMS), table(STAFF, ("Name", "Department"))),
        (table(items(1, 6), ITEMS), " ".join(NEW_SECTION[1:])),
    ],
)
def test_shipped_head_parts_what_has_ended(scorer, previous, following):
    assert scorer.probabilities([Pair(previous, following)])[0] < 0.5


def test_nothing_runs_on_from_or_into_an_empty_fragment(scorer):
    pairs = [Pair("", ""), Pair("and so the", " \n"), Pair("", "rest of it.")]
    assert scorer.probabilities(pairs).tolist() == [0, 0, 0]
    assert len(scorer.probabilities([])) == 0


def test_text_beyond_the_window_changes_nothing(scorer):
    previous, following = " ".join(PROSE * 3), " ".join(GOES_ON * 6)
    longer = Pair(f"{'Other words. ' * 900}{previous}", f"{following}{' More words.' * 900}")
    assert scorer.probabilities([longer]) == scorer.probabilities([Pair(previous, following)])


def test_files_that_are_no_head_of_this_release_are_refused(scorer, tmp_path):
    (other := tmp_path / "other.safetensors").write_bytes(SHIPPED.read_bytes().replace(b"ending.stop", b"ending.halt"))
    for path, cause in (
        (BOUNDARIES, "cannot be read as a continuity head"),
        (tmp_path / "absent.safetensors", "cannot be read as a continuity head"),
        (other, "features"),
    ):
        with pytest.raises(ModelError, match=cause):
            load_scorer(scorer.encoder, str(path))


def pairs_at_gaps(tmp_path, pdf):
    return gap_pairs([page_text(page) for page in read(tmp_path, pdf)])


def test_running_headers_footers_and_footnotes_are_left_out(tmp_path):
    texts = ["\n".join(lines) for lines in (PROSE, GOES_ON, NEW_SECTION)]
    assert pairs_at_gaps(tmp_path, agreement()) == [Pair(*texts[:2]), Pair(*texts[1:])]


def test_rows_of_figures_are_not_taken_for_a_running_header(tmp_path):
    pages = [[f"{n} 2026-03-{n:02} {n * 37}.50" for n in range(first, first + 9)] for first in (1, 10)]
    (pair,) = pairs_at_gaps(tmp_path, printed(*(sheet(1, lines) for lines in pages)))
    assert pair == Pair(*map("\n".join, pages))


def test_two_columns_end_at_the_foot_of_the_right_and_start_at_the_head_of_the_left(tmp_path):
    def columns(*names):
        def draw(canvas):
            for left, name in zip((50, 310), names, strict=True):
                for row in range(14):
                    canvas.drawString(
                        left, 600 - 14 * row, f"{name} column has these words in line {'abcdefghijklmn'[row]}"
                    )

        return draw

    (pair,) = pairs_at_gaps(tmp_path, printed(columns("first", "second"), columns("third", "fourth")))
    assert {line.split()[0] for line in pair.previous.splitlines()} == {"second"}
    assert {line.split()[0] for line in pair.following.splitlines()} == {"third"}


def test_gaps_reach_across_blank_backs(scorer, tmp_path):
    gaps = run_on(read(tmp_path, agreement(blank_backs=True)), scorer)
    assert [(gap.after, gap.before, gap.probability > 0.8) for gap in gaps] == [(0, 2, True), (2, 4, False)]
