import io
from dataclasses import replace

import pytest
from reportlab.graphics.barcode.code128 import Code128
from reportlab.pdfgen.canvas import Canvas

from model.errors import ModelError
from model.keys.decisive import settle
from model.keys.matching import Match, match
from model.keys.places import compare_places
from model.keys.tracks import follow
from model.page.label_roles import Role
from model.page.profile import profile_page
from model.second_look import pages_to_read_again
from model.values import Method
from pdfio.reader import ReadOptions, read_pages
from tests.support.page_profiles import BLANK, PROSE, profiles_of, split, typed
from tests.support.print_runs import print_run
from training.data.scan_simulation import scan_pdf

PAY = ("Basic pay 2,100.00", "Overtime 80.00", "Net pay 1,764.20")


def slip(number, *more, footer=None, label="Employee No"):
    return typed("Alder Tools Ltd", "Payslip", "VAT no 552 1098 77", f"{label}: {number}", *more, *PAY, footer=footer)


def values_on(tmp_path, *texts):
    """Each text is at (x, y) in points."""
    canvas = Canvas(output := io.BytesIO())
    for x, y, words in texts:
        canvas.drawString(x, y, words)
    canvas.save()
    [page] = profiles_of(tmp_path, output.getvalue())
    return {found.printed: (found.value, found.role) for found in page.values if found.role is not Role.ANSWER}


def test_values_are_found_after_beside_and_under_their_labels(tmp_path):
    found = values_on(
        tmp_path,
        (50, 780, "Invoice No. INV-2041, of 3 March 2025"),
        *((50, 740, "Kundennummer"), (220, 740, "77 104")),
        *((50, 700, "Date"), (200, 700, "Policy number"), (380, 700, "Amount")),
        *((50, 686, "03/04/2025"), (200, 686, "AB 5512"), (380, 686, "1,250.00")),
        (50, 640, "Tel. 0113 4960000"),
        *((50, 600, "Patient:"), (150, 600, "Avery Sample")),
    )
    assert found == {
        "Invoice No": ("INV-2041", Role.DOCUMENT),
        "Kundennummer": ("77 104", Role.RECIPIENT),
        "Policy number": ("AB 5512", Role.RECIPIENT),
        "Tel": ("0113 4960000", Role.ISSUER),
        "Patient": ("Avery Sample", Role.NAME),
    }


@pytest.mark.parametrize(
    ("earlier", "later", "scanned", "expected"),
    [
        ("14404", "14405", True, Match.DIFFERENT),
        ("14404", "144O4", True, Match.SAME),
        ("14404", "19404", True, Match.NEARLY),
        ("14404", "1404", True, Match.NEARLY),
        ("14404", "19404", False, Match.DIFFERENT),
        ("INV-204", "204", False, Match.SAME),
        ("A-204", "B-204", False, Match.DIFFERENT),
    ],
)
def test_misread_characters_are_allowed_for_only_on_scans(earlier, later, scanned, expected):
    assert match(earlier, later, scanned) is expected


def test_changed_key_is_a_sure_cut_though_the_numbering_runs_through():
    numbers = [14404, 14411, 14411, 14418, 14419]
    result = split([slip(number, footer=f"Page {page} of 5") for page, number in enumerate(numbers, 1)])
    assert result.ranges == [(0, 1), (1, 3), (3, 4), (4, 5)]
    assert min(boundary.probability for boundary in result.boundaries if boundary.cut) > 0.99
    assert [document.key for document in result.documents] == ["14404", "14411", "14418", "14419"]
    assert result.keys[0] == "Employee No"


def test_one_customer_s_invoices_are_cut_and_each_is_held_together_across_its_backs():
    back = typed("Terms and conditions", *PROSE)
    fronts = [slip(7001, f"Invoice No: {number}", label="Customer No") for number in (310, 311, 311, 312)]
    result = split([side for front in fronts for side in (front, back)])
    assert result.ranges == [(0, 2), (2, 6), (6, 8)]
    assert max(boundary.probability for boundary in result.boundaries[2:4]) < 0.01
    assert [document.key for document in result.documents] == ["310", "311", "312"]


@pytest.mark.parametrize("titles", [("Delivery note", "Credit note"), ("お見積書", "請求書"), ("Avoir", "Facture")])
def test_shared_number_does_not_join_bills_of_two_kinds(titles):
    def joins(titles):
        pages = [typed(title, f"Invoice No: {number}") for number in (50417, 61528) for title in titles]
        return settle(pages, follow(pages), list(map(compare_places, pages, pages[1:]))).joins.tolist()

    assert joins(titles[:1] * 2) == [True, False, True]
    assert joins(titles) == [False, False, False]


@pytest.mark.parametrize(("read", "again"), [("77-36566", []), ("77-3656", [1, 2, 3]), ("77-36S66", [2, 3])])
def test_scans_whose_key_may_be_misread_are_read_again(read, again):
    pages = [replace(slip(number), scanned=True) for number in ("77-12040", "77-12040", read, "77-36566", "77-80311")]
    sure = replace(split(pages), boundaries=())
    assert pages_to_read_again(pages, sure) == again


def test_stamps_totals_and_the_issuer_s_numbers_are_no_keys():
    def page(number, goods):
        rows = [f"{goods} delivered in week {number + row} {40 * number + 7 * row}.50" for row in range(12)]
        own = (
            "Alder Tools Ltd",
            "VAT no 552 1098 77",
            *rows,
            f"Carried forward {900 * number}",
            f"ALD000{410 + number}",
        )
        return typed(*own, footer=f"Page {number} of 4")

    pages = [page(*pair) for pair in enumerate(("Hammers", "Saws and blades", "Chisels", "Oak handles"), 1)]
    result = split(pages)
    assert (result.ranges, result.warnings, result.keys) == ([(0, 4)], (), ())


@pytest.mark.parametrize(
    "options", [{"join_before": (2,)}, {"method": Method.EVERY, "every": 3}, {"document_count": 1}]
)
def test_part_with_two_recipients_goes_to_review_whatever_chose_its_range(options):
    result = split([slip(14404), BLANK, slip(14411)], review_below=0, **options)
    [document] = result.documents
    assert document.needs_review and document.key is None
    assert "pages 1 and 3 carry different numbers" in result.warnings[0]
    assert [mark.page for mark in document.doubts[0].marks] == [0, 2]


def test_key_that_comes_back_sends_both_of_its_documents_to_review():
    result = split([slip(number) for number in (14404, 14411, 14418, 14411, 14425)], review_below=0)
    assert [document.needs_review for document in result.documents] == [False, True, False, True, False]
    assert "pages 2 and 4 carry the same key" in result.warnings[0]


@pytest.mark.parametrize("footer", ["Page {} of 5", "Page {}"])
def test_sheet_lost_from_numbering_that_runs_through_goes_to_review(footer):
    result = split([slip(14400 + page, footer=footer.format(page)) for page in (1, 2, 4, 5)], review_below=0)
    assert result.documents[2].needs_review and not result.documents[0].needs_review
    assert all(warning.endswith("page 3 missing.") for warning in result.warnings)


def test_first_and_second_page_of_two_different_people_go_to_review():
    pages = [slip(14404, footer="Page 1 of 1"), slip(14411, footer="Page 1 of 2"), slip(14418, footer="Page 2 of 2")]
    assert [document.needs_review for document in split(pages, review_below=0).documents][1:] in ([True], [True, True])


def test_only_the_doubtful_documents_need_review_and_a_long_sure_run_passes():
    run = [slip(20000 + 3 * number) for number in range(600)]
    assert not split(run).needs_review
    assert split(run, review_below=1).documents[5].doubts[0].message == "Page 6 may belong with the page before it."


def test_rule_methods_are_unsure_where_they_have_nothing_to_go_on():
    pages = [typed(*PROSE)] * 5
    unnumbered, uneven = split(pages, method=Method.PAGE_NUMBER), split(pages, method=Method.EVERY, every=2)
    assert unnumbered.needs_review and unnumbered.confidence < 0.1
    assert uneven.needs_review and uneven.ranges == [(0, 2), (2, 4), (4, 5)]
    assert not split(pages[:4], method=Method.EVERY, every=2).needs_review


@pytest.mark.parametrize("placement", ["inline", "beside", "under", "boxed"])
def test_named_key_gives_the_exact_ranges_and_values(tmp_path, placement):
    run = print_run(3, placement=placement, second="brief", longer=0.6)
    result = split(profiles_of(tmp_path, run.pdf), key=run.label.upper())
    assert result.ranges == run.ranges
    assert [document.key for document in result.documents] == [run.owners[start] for start, _ in run.ranges]


def test_named_key_outweighs_the_model_and_leaves_it_the_pages_without_one():
    pages = [slip(7001, f"Invoice No: {number}", label="Customer No") for number in (310, 311)]
    pages += [typed("Terms and conditions", *PROSE), slip(7002, "Invoice No: 312", label="Customer No")]
    result = split(pages, key="Customer No")
    assert (result.ranges, result.warnings) == ([(0, 3), (3, 4)], ())
    with pytest.raises(ModelError, match="A key that changes"):
        split(pages, key="Invoice No", join_before=(1,))


def test_named_key_is_read_on_scans(tmp_path):
    run = print_run(5, count=3, longer=0.4, backs=False)
    (tmp_path / "run.pdf").write_bytes(run.pdf)
    scan_pdf(tmp_path / "run.pdf", tmp_path / "scan.pdf", 1)
    pages = read_pages(tmp_path / "scan.pdf", options=ReadOptions(whole_page=True))
    assert split([profile_page(page) for page in pages], key=run.label).ranges == run.ranges


def test_pattern_matches_barcodes(tmp_path):
    canvas = Canvas(str(tmp_path / "coded.pdf"))
    for code in ("CASE-17", "CASE-17", "CASE-18"):
        canvas.drawString(60, 700, PROSE[0])
        Code128(code, barWidth=1.2, barHeight=30).drawOn(canvas, 300, 760)
        canvas.showPage()
    canvas.save()
    pages = [profile_page(page) for page in read_pages(tmp_path / "coded.pdf", options=ReadOptions(barcodes=True))]
    result = split(pages, key_pattern=r"CASE-(\d+)")
    assert [(document.end, document.key) for document in result.documents] == [(2, "17"), (3, "18")]


def test_pattern_that_would_backtrack_for_ever_ends():
    page = replace(slip(1), barcodes=("a" * 5000 + "!",))
    with pytest.raises(ModelError, match="matches on no page"):
        split([page], key_pattern=r"^(a+)+$")


@pytest.mark.parametrize(
    ("options", "code", "named"),
    [
        ({"key": "Staff number"}, "key_not_found", "'Employee No'"),
        ({"key": " : "}, "invalid_option", "label as printed"),
        ({"key": "a", "key_pattern": "(a)"}, "invalid_option", "not both"),
        ({"key_pattern": r"\d+"}, "invalid_option", "one group"),
        ({"key_pattern": r"(a)\1"}, "invalid_option", "no RE2"),
        ({"review_below": 1.5}, "invalid_option", "between 0 and 1"),
    ],
)
def test_bad_key_names_its_cause(options, code, named):
    with pytest.raises(ModelError, match=named) as raised:
        split([slip(14404), slip(14411)], **options)
    assert raised.value.code == code


@pytest.mark.parametrize(
    "row",
    [
        "Alder Tools Ltd, Sample Street 12/14, 10000 Exampleton",
        "Hauptstr. 3/5",
        "3/5 rue des Lilas",
        "Prices are on page 2",
    ],
)
def test_addresses_and_mentions_are_no_page_numbers(row):
    assert not [found for found in typed(*PROSE, row).page_numbers if found.labelled]
