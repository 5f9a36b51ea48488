import pytest

from tests.support.page_profiles import PROSE, typed


@pytest.mark.parametrize(
    ("footer", "number", "total"),
    [
        ("Page 2 of 7", 2, 7),
        ("PAGE: 2/7", 2, 7),
        ("Seite 2 von 7", 2, 7),
        ("Page 2 sur 7", 2, 7),
        ("Página 2 de 7", 2, 7),
        ("Pag. 2 di 7", 2, 7),
        ("Blad 2 van 7", 2, 7),
        ("Страница 2 из 7", 2, 7),
        ("第 2 页 共 7 页", 2, 7),
        ("２／７", 2, 7),
        ("2 ページ", 2, 0),
        ("- 2 -", 2, 0),
        ("iv", 4, 0),
        ("Printed 03/04/2026 Page 2", 2, 0),
    ],
)
def test_page_number_is_read(footer, number, total):
    assert typed(*PROSE, footer=footer).page_numbers[0][:2] == (number, total)


@pytest.mark.parametrize("footer", ["Tel. +44(0)117 496 0000", "Fon 49 (0) 30 1234"])
def test_telephone_number_is_not_a_page_number(footer):
    assert not any(found.labelled for found in typed(*PROSE, footer=footer).page_numbers)


def test_page_number_is_found_in_the_middle_of_a_page():
    assert typed(*PROSE, "Account 4471 Page 2 of 7", *PROSE).page_numbers[0][:2] == (2, 7)


@pytest.mark.parametrize(
    "row", ["as is set out in full on page 3 of the report", "Date 03/04/2026", "第3条 支払", "2026"]
)
def test_other_numbers_are_not_page_numbers(row):
    assert typed(*PROSE, row, *PROSE).page_numbers == ()


@pytest.mark.parametrize(
    ("row", "key"),
    [
        ("Date: 2026-03-04", "26 3 4"),
        ("Datum: 04.03.2026", "26 3 4"),
        ("March 4th, 2026", "26 3 4"),
        ("Paris, le 4 février 2026", "26 2 4"),
        ("4 de marzo de 2026", "26 3 4"),
        ("2026年3月4日", "26 3 4"),
        ("Date 14/03/2026", "26 3 14"),
        ("Date 03/14/26", "26 3 14"),
        ("Date 03/04/2026", "26 3 4"),
        ("Date 32.02.2026", None),
    ],
)
def test_a_date_has_one_key_however_it_is_spelt(row, key):
    assert typed(row, *PROSE).first_date == key


@pytest.mark.parametrize(
    ("row", "reference"),
    [
        ("Invoice No.: INV-2026/17", "INV-2026/17"),
        ("Rechnungsnummer 471102", "471102"),
        ("Facture n° Fa-0042", "Fa-0042"),
        ("請求書番号：10045", "10045"),
        ("Invoice 04.03.2026", None),
        ("Invoice total 1,204.00", None),
    ],
)
def test_reference_is_the_labelled_number(row, reference):
    assert typed(row, *PROSE).reference == reference


def test_own_number_is_preferred_to_a_quoted_order():
    assert typed("Your order 5512", "Invoice 7003", *PROSE).reference == "7003"


def test_title_prefers_the_kind_of_document_to_the_letterhead():
    assert typed("Alder Office Supply", "Credit note", *PROSE).title == "Credit note"
