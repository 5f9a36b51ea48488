import pytest
from pikepdf import Name

from pdfio.export.verify import verify_parts
from tests.support.object_bundles import Draft


@pytest.mark.parametrize(
    ("content", "aspects"),
    [("0 0 9 9 re f", ["pixels"]), ("BT 3 Tr /F 9 Tf (hidden) Tj ET", ["text"]), ("q Q", [])],
)
def test_a_changed_page_is_named_with_what_changed(content, aspects, tmp_path):
    changed = Draft()
    changed.draw(changed.pages[1], content)
    differences = verify_parts(Draft().save(tmp_path / "all.pdf"), [range(3)], [changed.save(tmp_path / "part.pdf")])
    assert differences == [
        f"page 2 of part.pdf differs in its {aspect} from page 2 of the bundle" for aspect in aspects
    ]


def test_a_part_with_a_page_too_many_or_none_at_all_is_named(tmp_path):
    bundle = Draft().save(tmp_path / "all.pdf")
    assert verify_parts(bundle, [[0, 1], [2]], [bundle, tmp_path / "gone.pdf"]) == [
        "all.pdf has 3 pages instead of 2",
        "gone.pdf cannot be opened",
    ]


def test_a_font_that_pdfium_must_replace_is_no_difference(tmp_path):
    draft = Draft((1, 1, 1))
    draft.font.BaseFont = Name.NoSuchTypeface
    draft.draw(draft.pages[1], draft.words("Wide WWW and narrow iii"))
    assert draft.split(tmp_path).differences() == []
