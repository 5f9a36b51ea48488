import re
import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import ServiceError
from app.pipeline.naming import attachment_names, check_template, chosen_name, part_names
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
    st.lists(st.sampled_from([*FIELDS, "CON", ".", "\\", " ", "x"]), max_size=8).map("".join),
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


def named(template, *values, add_index=True):
    documents = [Document(at, at + 1, 1, **fields) for at, fields in enumerate(values)]
    return part_names(template, "scan.pdf", documents, add_index)


def test_slashes_in_the_template_make_folders_and_those_in_a_value_do_not():
    values = {"kind": "invoice", "issuer": "A/S Nord", "date": "2026-03-14", "reference": "../17"}
    assert named("{kind}/{issuer}-{date}-{reference}", values, {}) == [
        "invoice/001-A_S Nord-2026-03-14-.._17.pdf",
        "unknown/002.pdf",
    ]
    assert named("post/{issuer}/", values) == ["post/A_S Nord/scan-001.pdf"]


@pytest.mark.parametrize(
    ("template", "expected"),
    [("../{index}", "_001.pdf"), ("/tmp/{index}", "_tmp_001.pdf"), ("a//{index}", "a__001.pdf")],
)
def test_a_template_that_would_lead_elsewhere_makes_no_folder(template, expected):
    assert named(template, {}) == [expected]


def test_without_an_index_a_key_is_the_whole_name_and_none_is_lost():
    keys = ["14404", "A7", "14404", None, "a7", "14404 (2)", "/"]
    assert named("{key}", *({"key": key} for key in keys), add_index=False) == [
        "14404.pdf",
        "A7.pdf",
        "14404 (3).pdf",
        "unknown-scan-004.pdf",
        "a7 (2).pdf",
        "14404 (2).pdf",
        "unknown-scan-007.pdf",
    ]
    assert named("{issuer}-{key}", {"key": "7"}, add_index=False) == ["unknown-7.pdf"]


def test_folders_that_differ_in_case_are_one_and_none_takes_a_files_place():
    issuers = ["ACME", "Acme", "manifest.json", "Attachments", "a.pdf", "..", "CON"]
    folders = [name.split("/")[0] for name in named("{issuer}/{index}", *({"issuer": name} for name in issuers))]
    assert folders == ["ACME", "ACME", "manifest.json_", "Attachments_", "a.pdf_", "unknown", "CON_"]


def test_a_bookmark_names_its_part_without_a_second_extension():
    assert named("{bookmark}", {"bookmark": "Lease 2026.PDF"}, {"bookmark": "Offer.docx"}, add_index=False) == [
        "Lease 2026.pdf",
        "Offer.pdf",
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["{title}", "{key}", "x{title}{key}", ".{key}", "{source}"]), min_size=1, max_size=4),
    st.lists(AWKWARD, min_size=1, max_size=4),
    st.booleans(),
)
def test_no_value_makes_or_leaves_a_folder_or_takes_anothers_name(pieces, texts, add_index):
    names = named("/".join(pieces), *({"title": text, "key": text[::-1]} for text in texts * 2), add_index=add_index)
    assert len({name.casefold() for name in names}) == len(names)
    for name in names:
        *folders, last = name.split("/")
        assert len(folders) == len(pieces) - 1
        for piece in (*folders, last):
            assert_safe(piece)


def test_thousands_of_parts_with_one_key_are_named_apart():
    assert len(set(named("{key}", *[{"key": "7"}] * 5000, add_index=False))) == 5000


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("invoice/May.PDF", "invoice/May.pdf"),
        ("/../../etc/x", "etc/x.pdf"),
        ("manifest.json/", "manifest.json_/document.pdf"),
    ],
)
def test_a_typed_name_may_have_folders_but_stays_below_the_top(given, expected):
    assert chosen_name(given) == expected
