import time
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from model.fields.documents import find_fields
from model.fields.finder import FieldFinder, sure
from model.fields.meanings import read
from model.fields.printed_dates import dates_in
from model.page.profile import EMPTY_PAGE, profile_page
from model.values import DateOrder
from pdfio.page import Line
from tests.support.described_paper import invoice, pdf_of
from tests.support.page_profiles import BLANK, PROSE, SEPARATOR, profiles_of, typed


def given_fields(profiles, parts=None, order=DateOrder.AUTO):
    found = find_fields(profiles, parts or [range(len(profiles))], FieldFinder(), order)
    return [{name: guess.value for name, guess in sure(one.guesses).items()} for one in found]


@pytest.fixture
def fields_of(tmp_path):
    return lambda page, order=DateOrder.AUTO: given_fields(profiles_of(tmp_path, pdf_of(page)), order=order)[0]


@pytest.mark.parametrize(
    "text",
    [
        *("26 Mar 26", "26-Mar-2026", "26MAR2026", "March 26th, 2026", "Mar-26-2026", "the 26th day of March, 2026"),
        *("26.03.2026", "26. 3. 2026", "3/26/26", "2026/03/26", "2026-03-26T09:30", "26. März 2026", "26 maart 2026"),
        *("26 de março de 2026", "26 marca 2026 r.", "26. března 2026", "26. maaliskuuta 2026", "2026. március 26."),
        *("«26» марта 2026 г.", "26 Μαρτίου 2026", "26 Mart 2026", "ngày 26 tháng 3 năm 2026", "٢٦ مارس ٢٠٢٦"),
        *("2026年3月26日", "令和8年3月26日", "民國115年3月26日", "2026년 3월 26일", "26/03/2569"),
    ],
)
def test_a_date_is_read_in_any_usual_spelling(text):
    [date] = dates_in(text)
    assert {date.day_first, date.month_first} - {None} == {"2026-03-26"}


@pytest.mark.parametrize("text", ["31.02.2026", "192.168.10.12", "01-23-45-67", "Version 1.2.3", "March 2026"])
def test_other_numbers_are_no_dates(text):
    assert not dates_in(text)


def test_compounds_and_phrases_mean_what_they_say():
    assert read("Rechnungsdatum").means >= {"invoice", "date"}
    assert "contract" in read("Mietvertrag").means
    assert "letter" not in read("Credit memo").means


def test_an_invoice_gives_its_own_fields_and_not_those_that_it_quotes(fields_of):
    stamped = [(230, 110, 30, "PAID"), (50, 92, 9, "Tel 01539 496012"), (350, 196, 10, "Due date: 13 April 2026")]
    assert fields_of(invoice(more=stamped)) == {
        "kind": "invoice",
        "issuer": "Birch Joinery Ltd",
        "date": "2026-03-14",
        "reference": "SI-20417",
        "title": "Invoice",
    }


@pytest.mark.parametrize(
    ("rows", "issuer", "reference"),
    [
        (
            ("Счет на оплату № 418 от 14 марта 2026 г.", 'Поставщик: ООО "Ромашка", ИНН 7701234567'),
            'ООО "Ромашка"',
            "418",
        ),
        (
            ("請求書", "請求番号: A-2041", "株式会社北山 御中", "青木工業株式会社", "TEL: 03-5550-0100"),
            "青木工業株式会社",
            "A-2041",
        ),
        (
            ("Rechnung", "Linde & Söhne GmbH · Am Markt 3 · 24103 Kiel", "Rechnungsnr. 26/118"),
            "Linde & Söhne GmbH",
            "26/118",
        ),
    ],
)
def test_invoices_in_other_languages(rows, issuer, reference):
    [found] = given_fields([typed(*rows)])
    assert (found["kind"], found.get("issuer"), found.get("reference")) == ("invoice", issuer, reference)


def test_a_letter_without_a_number_or_a_date_is_given_none():
    page = typed("Dear Ms Shaw,", *PROSE, "Call us on 0113 496 0000.", "Yours sincerely,")
    assert given_fields([page]) == [{"kind": "letter"}]


def test_an_invoice_whose_logo_alone_names_the_issuer_is_not_given_its_customer(fields_of):
    found = fields_of(invoice()[1:])
    assert (found.get("issuer"), found["reference"]) == (None, "SI-20417")


def test_an_invoice_without_a_number_is_not_given_one_that_it_quotes(fields_of):
    assert "reference" not in fields_of([cell for cell in invoice() if "Invoice number" not in cell[3]])


def test_a_data_sheet_gives_its_supplier_and_no_number():
    rows = ("1. Product and Company Identification", "Product code: 44810", "Index No: 603-002-00-5")
    [found] = given_fields([typed("Safety Data Sheet", *rows, "Manufacturer:", "Veridian Coatings", "8 Mill Road")])
    assert (found["kind"], found.get("issuer"), found.get("reference")) == ("datasheet", "Veridian Coatings", None)


def test_an_order_is_issued_by_its_buyer():
    rows = ("Supplier: Birch Joinery Ltd", "Buyer: Northgate Stores Ltd", "Purchase order number: 88120", *PROSE[:2])
    [found] = given_fields([typed("Purchase Order", *rows)])
    assert (found["kind"], found["issuer"], found["reference"]) == ("order", "Northgate Stores Ltd", "88120")


@pytest.mark.parametrize(
    ("more", "order", "date"),
    [
        ("Due date: 25/04/2026", DateOrder.MDY, "2026-04-03"),
        ("Due date: 04/25/2026", DateOrder.DMY, "2026-03-04"),
        ("All dates are MM/DD/YYYY", DateOrder.DMY, "2026-03-04"),
        ("Thank you", DateOrder.DMY, "2026-04-03"),
        ("Thank you", DateOrder.MDY, "2026-03-04"),
        ("Leeds LS1 4AP. VAT at 20% is £68.67", DateOrder.AUTO, "2026-04-03"),
        ("Dayton, OH 45402. Call (937) 555-0142 about the $412", DateOrder.AUTO, "2026-03-04"),
        ("Thank you", DateOrder.AUTO, None),
    ],
)
def test_day_and_month_are_settled_by_the_document_and_else_by_the_option(fields_of, more, order, date):
    assert fields_of(invoice(date="03/04/2026", more=[(50, 400, 10, more)]), order).get("date") == date


def test_an_issuers_other_invoices_settle_day_and_month(tmp_path):
    pages = [invoice(date="03/04/2026"), invoice(date="03/25/2026"), invoice(date="03/04/2026", issuer="Elm Tools Ltd")]
    found = given_fields(profiles_of(tmp_path, pdf_of(*pages)), [[0], [1], [2]])
    assert [one.get("date") for one in found] == ["2026-03-04", "2026-03-25", None]


def test_blank_pages_and_separators_are_passed_over(tmp_path):
    [page] = profiles_of(tmp_path, pdf_of(invoice()))
    first, empty = given_fields([SEPARATOR, BLANK, page, BLANK], [[0, 1, 2], [3]])
    assert first["reference"] == "SI-20417"
    assert empty == {}


def test_a_scan_is_read_again_only_for_a_field_that_its_kind_should_have(tmp_path):
    [page] = profiles_of(tmp_path, pdf_of(invoice()))

    def scan(unread):
        cells = tuple(cell._replace(text="") if unread in cell.text else cell for cell in page.cells)
        return replace(page, scanned=True, cells=cells)

    found = find_fields([scan("Oak"), scan("Invoice date")], [[0], [1]], FieldFinder())
    assert [one.read_again for one in found] == [None, 1]


@pytest.mark.parametrize("text", ["1/", "No. 1 ", "A ", "Co, ", "A-", "1 May ", "#", "www.a.", "Invoice no "])
def test_a_crowded_page_of_long_lines_takes_little_time(text):
    lines = tuple(Line(text * 400, 0.1, n / 600, 0.9, (n + 1) / 600) for n in range(500))
    page = replace(typed("Invoice"), cells=lines)
    start = time.process_time()
    given_fields([page, page])
    assert time.process_time() - start < 1


_PIECES = st.sampled_from(
    [*"19 /.-:,#(©年月元", "2026", "May", "No.", "Invoice", "Ltd", "of", "Subject:", "Bank", "For"]
)
_TEXTS = st.lists(_PIECES | st.text(max_size=3), max_size=9).map("".join)


@example([("殿様", 0.1, 0.1, 0.1, 0.1), ("귀하", 0.1, 0.5, 0.1, 0.1)])
@settings(max_examples=150, deadline=None)
@given(st.lists(st.tuples(_TEXTS, *[st.sampled_from([0, 0.1, 0.11, 0.5])] * 4), max_size=8))
def test_any_text_gives_values_that_are_not_empty_with_probabilities(cells):
    lines = tuple(Line(text, left, top, left + wide, top + high / 9) for text, left, top, wide, high in cells)
    [found] = find_fields([replace(profile_page(EMPTY_PAGE), cells=lines)], [[0]], FieldFinder())
    assert all(guess.value and 0 <= guess.probability <= 1 for guess in sure(found.guesses).values())
