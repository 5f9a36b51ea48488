import pikepdf
import pytest
from pikepdf import Dictionary, Name

from model.bookmark_cuts import merged_file_starts, with_bookmarks
from model.encoder.files import PAGE_LAYERS
from model.head.reasons import REASONS
from model.splitting import split_by_rule, split_pages, texts_to_encode
from model.values import Document, Method, SplitOptions
from pdfio.bookmark import Bookmark
from pdfio.reader.bookmarks import read_bookmarks
from tests.support.object_bundles import Draft
from tests.support.page_profiles import BLANK, PROSE, encoder, shipped, typed


def raised(titles, pages=(0, 2, 5), content=range(7)):
    return set(merged_file_starts([Bookmark(*mark) for mark in zip(pages, titles, strict=True)], content))


@pytest.mark.parametrize(
    "titles",
    [
        ["Lease.pdf", "offer 2026.DOCX", "Fwd claim.msg"],
        ["Cover", "a.pdf", "b.pdf"],
        ["INV_2041", "INV_2042", "2026-03-01_Miller"],
        ["scan1.pdf", "scan2.pdf", "scan3.pdf"],
    ],
)
def test_bookmarks_that_name_files_speak_for_a_cut(titles):
    assert raised(titles) == {1, 4}


@pytest.mark.parametrize(
    "titles",
    [
        ["Introduction", "2 Method", "Results of 2026"],
        ["Chapter 1.pdf", "Chapter 2.pdf", "report_part3.pdf"],
        ["a.jpg", "b.jpg", "c.png"],
        ["_Toc123456", "_Toc123457", "OLE_LINK100"],
        ["Overview", "MAX_PATH_260", "Summary"],
    ],
)
def test_headings_pieces_and_pictures_do_not(titles):
    assert raised(titles) == set()


def test_single_pages_under_counting_names_may_be_one_document():
    assert raised(["scan9.pdf", "scan10.pdf", "scan11.pdf"], (0, 1, 2), range(3)) == set()
    assert raised(["Vogel.pdf", "Lenz.pdf", "Marsh.pdf"], (0, 1, 2), range(3)) == {0, 1}


def test_a_file_that_starts_with_a_blank_page_starts_at_its_first_content():
    assert raised(["a.pdf", "b.pdf", "c.pdf"], (0, 2, 6), [0, 1, 3, 4]) == {1}


def test_a_document_has_the_bookmark_under_which_it_starts():
    documents = [Document(0, 1, 1), Document(1, 3, 1), Document(3, 4, 1), Document(4, 6, 1, dropped_pages=(4,))]
    marks = [Bookmark(2, "First"), Bookmark(2, "Second"), Bookmark(5, "Third")]
    assert [entry.bookmark for entry in with_bookmarks(documents, marks)] == [None, "First", "First", "Third"]


def test_only_top_level_bookmarks_that_lead_into_the_file_are_read(tmp_path):
    draft = Draft((5,))
    last = draft.bookmark("Zürich\0 \n2", A=Dictionary(S=Name.GoTo, D=[draft.pages[3], Name.Fit]))
    draft.bookmark("Section", last, Dest=[draft.pages[4], Name.Fit])
    draft.bookmark("Child", draft.bookmark("Heading"), Dest=[draft.pages[1], Name.Fit])
    draft.bookmark("Elsewhere", A=Dictionary(S=Name.GoToR, F="other.pdf", D=[2, Name.Fit]))
    draft.bookmark("Past the end", Dest=[9, Name.Fit]).Next = last
    path = draft.save(tmp_path / "bundle.pdf", encryption=pikepdf.Encryption(user="secret", owner="owner", R=4))
    assert read_bookmarks(path, "secret") == (Bookmark(1, "Heading"), Bookmark(3, "Zürich 2"))


def test_the_method_cuts_at_every_bookmark_and_nowhere_else():
    pages = [
        typed("Cover"),
        typed(*PROSE, footer="Page 1 of 1"),
        typed(*PROSE, footer="Page 1 of 1"),
        BLANK,
        typed("End"),
    ]
    marks = [Bookmark(1, "Chapter 1"), Bookmark(3, "Chapter 2")]
    result = split_by_rule(pages, SplitOptions(Method.BOOKMARKS), marks)
    assert result.ranges == [(0, 1), (1, 3), (3, 5)]
    assert [boundary.reasons for boundary in result.boundaries if boundary.cut] == [("bookmark",)] * 2


def test_the_model_cuts_plain_pages_where_a_merged_file_begins_but_not_a_chapter():
    pages = [
        typed("Notes on the depot", *PROSE),
        *(typed(f"{word} was noted.", *PROSE) for word in ("Rain", "Fog", "Ice")),
    ]
    vectors = encoder().encode(texts_to_encode(pages), PAGE_LAYERS)

    def boundary(*titles):
        marks = [Bookmark(page, title) for page, title in zip((0, 2), titles, strict=False)]
        return split_pages(pages, vectors, shipped(), SplitOptions(), marks).boundaries[1]

    merged = boundary("Depot.pdf", "Weather.pdf")
    assert boundary("Depot", "Weather") == boundary()
    assert not boundary().cut
    assert merged.cut and merged.reasons[0] == "merged_file" and set(merged.reasons) <= set(REASONS)
