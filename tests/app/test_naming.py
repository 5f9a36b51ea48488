import re
import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import ServiceError
from app.pipeline.naming import attachment_names, check_template, part_names
from app.pipeline.upload_names import upload_name
from model.values import Document

INVOICE = Document(0, 2, 1, title="Invoice", date="2026-03-14", reference="A/17")
LETTER = Document(2, 3, 1)
FIELDS = [f"{{{name}}}" for name in ("source", "index", "pages", "last_page", "title", "date", "reference")]
AWKWARD = st.text(max_size=300) | st.sampled_from(
    ["CON", "nul.pdf", "../../x", "C:\\a", " .", "é" * 400, "\udc80", "-"]
)


def assert_safe(name):
    assert not re.search(r'[<>:"/\\|?*]', name)
    assert not any(unicodedata.category(char) in ("Cc", "Cf", "Cs") for char in name)
    assert not PureWindowsPath(name).is_reserved()
    assert name[0] not in " .-" and name[-1] not in " ."
    assert len(name.encode()) <= 240


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{source}-{index}", ["scan-001.pdf", "scan-002.pdf"]),
        ("{source}_{pages}.pdf", ["scan_001-002.pdf", "scan_003-003.pdf"]),
        ("{index:05} {reference}", ["00001 A_17.pdf", "00002.pdf"]),
        ("{date}_{title}", ["001-2026-03-14_Invoice.pdf", "002.pdf"]),
        ("post", ["post-001.pdf", "post-002.pdf"]),
    ],
)
def test_template_is_filled_and_numbered(template, expected):
    check_template(template)
    assert part_names(template, "scan.PDF", [INVOICE, LETTER]) == expected


@pytest.mark.parametrize("template", ["{nope}", "{source.__class__}", "{index", "{0}", "{index:>999}", "x" * 201])
def test_template_with_anything_but_known_fields_is_refused(template):
    with pytest.raises(ServiceError, match="source"):
        check_template(template)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*FIELDS, "CON", ".", "/", " ", "x"]), max_size=8).map("".join),
    AWKWARD,
    st.lists(AWKWARD, min_size=1, max_size=4),
)
def test_names_are_safe_distinct_and_in_page_order(template, upload, titles):
    documents = [Document(9 * at, 9 * at + 9, 1, title=title, reference=title[::-1]) for at, title in enumerate(titles)]
    names = part_names(template, upload_name(upload), documents)
    assert names == sorted(names)
    assert len({name.casefold() for name in names}) == len(names)
    for name in [*names, upload_name(upload)]:
        assert_safe(name)


def test_more_than_999_parts_still_sort():
    names = part_names("{source}-{index}", "a.pdf", [Document(page, page + 1, 1) for page in range(1200)])
    assert names == sorted(names)


def test_attachments_with_one_name_stay_apart_and_inside_their_folder():
    assert attachment_names(["../a.xml", "a.xml"]) == ["attachments/1-a.xml", "attachments/2-a.xml"]
