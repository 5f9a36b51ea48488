import zlib

import pikepdf
import pypdfium2 as pdfium
import pytest
from pikepdf import Dictionary, Name

from pdfio.export import Edits
from pdfio.export.verify import verify_parts
from tests.support.leaking_bundles import KEPT, LEFT
from tests.support.object_bundles import Draft, everything_in


def sheets(path):
    with pdfium.PdfDocument(path) as pdf:
        return [page.get_textpage().get_text_range().split()[1] for page in pdf]


@pytest.mark.parametrize(("stated", "turn", "expected"), [(None, 90, 90), (270, 180, 90), (-90, 90, 0), (450, -90, 0)])
def test_a_turn_is_added_to_the_rotation_that_a_page_has_or_inherits(stated, turn, expected, tmp_path):
    draft = Draft((2,))
    if stated is not None:
        draft.root.Pages.Rotate = stated
    result = draft.split(tmp_path, edits=Edits({1: turn}))
    with result.open(0) as part:
        assert [page.obj.get("/Rotate") for page in part.pages] == [stated, expected]
    assert result.differences() == []
    assert verify_parts(result.bundle.path, result.parts, result.targets) != []


def test_a_turned_page_keeps_its_image_byte_for_byte(tmp_path):
    draft, packed = Draft(), zlib.compress(bytes(range(200)), 1)
    image = draft.pdf.make_stream(packed, Subtype=Name.Image, Filter=Name.FlateDecode, ColorSpace=Name.DeviceGray)
    image.Width, image.Height, image.BitsPerComponent = 20, 10, 8
    draft.draw(draft.pages[2], f"q 200 0 0 100 0 0 cm {draft.resource('/XObject', image)} Do Q")
    result = draft.split(tmp_path, edits=Edits({2: 90}), compress_streams=False)
    assert packed in result.targets[1].read_bytes()
    assert result.differences() == []


def test_a_whole_document_with_a_full_turn_still_comes_back_byte_for_byte(tmp_path):
    result = Draft((2,)).split(tmp_path, edits=Edits({0: 0, 1: 360}))
    assert result.targets[0].read_bytes() == (tmp_path / "bundle.pdf").read_bytes()


def test_a_turn_that_is_no_quarter_is_refused():
    with pytest.raises(ValueError, match="90"):
        Edits({0: 45})


@pytest.mark.parametrize("parts", [[[0, 1], [1, 2]], [[0], []], [[0], [3]], [[-1]]])
def test_parts_that_share_a_page_or_have_none_are_refused(parts, tmp_path):
    with pytest.raises(ValueError, match="Each part"):
        Draft().split(tmp_path, parts)


def test_labels_bookmarks_and_tags_follow_pages_in_a_new_order(tmp_path):
    draft = Draft((4,))
    draft.root.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.r)])
    whole = draft.tag("/Document")
    for index, page in enumerate(draft.pages):
        draft.bookmark(f"To {index}", Dest=[page, Name.Fit])
        draft.tagged_text(page, "words", whole, Alt=f"On {index}")
    result = draft.split(tmp_path, [[3, 0, 2], [1]])
    assert sheets(result.targets[0]) == ["3", "0", "2"]
    with result.open(0) as part, part.open_outline() as outline:
        assert [page.label for page in part.pages] == ["iv", "i", "iii"]
        assert [item.title for item in outline.root] == ["To 3", "To 0", "To 2"]
        assert [item.destination[0].objgen for item in outline.root] == [page.objgen for page in part.pages]
        assert [str(element.Alt) for element in part.Root.StructTreeRoot.K[0].K] == ["On 3", "On 0", "On 2"]
    assert result.differences() == []


def test_a_page_that_precedes_its_neighbour_keeps_its_own_label(tmp_path):
    draft = Draft((3,))
    draft.root.PageLabels = Dictionary(Nums=[0, Dictionary(S=Name.D)])
    with draft.split(tmp_path, [[0, 2, 1]]).open(0) as part:
        assert [page.label for page in part.pages] == ["1", "3", "2"]


@pytest.mark.parametrize("route", KEPT + LEFT, ids=lambda route: route.__name__)
def test_a_page_that_is_moved_and_turned_takes_only_its_own_along(route, tmp_path):
    draft = Draft((1, 1, 1, 1))
    route(draft, draft.documents[1], draft.documents[2])
    result = draft.split(tmp_path, [[2, 0], [3, 1]], edits=Edits({1: 90, 2: 180}))
    assert result.markers(0) == set()
    if route in KEPT:
        assert result.markers(1) == {draft.documents[1].marker}
    assert result.differences() == []


@pytest.mark.parametrize("route", KEPT + LEFT, ids=lambda route: route.__name__)
def test_a_withheld_page_leaves_nothing_in_the_only_part(route, tmp_path):
    draft = Draft((1, 1))
    route(draft, draft.documents[0], draft.documents[1])
    assert draft.split(tmp_path, [[1]], edits=Edits(withheld=frozenset({0}))).markers(0) == set()


def test_the_title_and_attachments_of_a_bundle_stay_out_of_a_part_from_which_a_page_is_withheld(tmp_path):
    draft = Draft((2,))
    draft.pdf.docinfo["/Title"] = "Payslip of Ann"
    draft.file("pay.csv", "1,2")
    result = draft.split(tmp_path, [[1]], edits=Edits(withheld=frozenset({0})))
    with pikepdf.open(result.targets[0]) as part:
        assert "Ann" not in everything_in(part) and not part.attachments
    assert [name for name, _ in result.export.attachments] == ["pay.csv"]
