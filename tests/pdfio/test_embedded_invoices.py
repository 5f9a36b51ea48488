import pytest

from pdfio.embedded_invoices import stated_fields
from tests.support.described_paper import CII, UBL, invoice, pdf_of, with_attachments

STATED = {"kind": "credit_note", "issuer": "Birch Joinery Limited", "date": "2026-03-02", "reference": "SI-20417"}


def stated(folder, attachments, parts):
    (path := folder / "bundle.pdf").write_bytes(with_attachments(pdf_of(invoice("SI-1"), invoice()), *attachments))
    return stated_fields(path, None, parts)


@pytest.mark.parametrize("xml", [CII, UBL], ids=["cii", "ubl"])
def test_an_electronic_invoice_speaks_for_the_part_that_prints_its_number(tmp_path, xml):
    assert stated(tmp_path, [xml], [[0], [1]]) == {1: STATED}


def test_an_order_names_its_buyer(tmp_path):
    [order] = stated(tmp_path, [CII.replace("381", "220")], [[0, 1]]).values()
    assert (order["kind"], order["issuer"]) == ("order", "Northgate Stores")


def test_what_is_broken_or_contradictory_states_nothing(tmp_path):
    assert stated(tmp_path, ["", CII[:-9]], [[0, 1]]) == {}
    assert stated(tmp_path, [CII, CII.replace("SI-20417", "SI-1")], [[0, 1]]) == {}
    assert "date" not in stated(tmp_path, [CII.replace("20260302", "20261399")], [[0, 1]])[0]
