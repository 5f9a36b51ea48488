import pikepdf
import pytest
from pikepdf import Name

from tests.support.object_bundles import Draft

CII = (
    '<rsm:CrossIndustryInvoice xmlns:rsm="urn:cii" xmlns:ram="urn:ram"><rsm:ExchangedDocument><ram:ID>RE-2041</ram:ID>'
    "</rsm:ExchangedDocument><ram:Sum><ram:GrandTotalAmount>1234.50</ram:GrandTotalAmount></ram:Sum>"
    "</rsm:CrossIndustryInvoice>"
)
UBL = (
    '<Invoice xmlns="urn:ubl"><ID>RE-2041</ID>'
    "<LegalMonetaryTotal><TaxInclusiveAmount>1234.5</TaxInclusiveAmount></LegalMonetaryTotal></Invoice>"
)


def attached(result):
    return [list(result.open(number).attachments) for number in range(len(result.parts))]


def invoices(first, second, xml=CII):
    draft = Draft()
    draft.draw(draft.pages[0], draft.words(first))
    draft.draw(draft.pages[2], draft.words(second))
    draft.root.AF = [draft.file("factur-x.xml", xml, AFRelationship=Name.Alternative)]
    draft.root.Metadata = draft.xmp(
        "<fx:DocumentFileName>factur-x.xml</fx:DocumentFileName><fx:ConformanceLevel>BASIC</fx:ConformanceLevel>"
    )
    return draft


@pytest.mark.parametrize("xml", [CII, UBL], ids=["cii", "ubl"])
@pytest.mark.parametrize("total", ["1.234,50", "1,234.50", "1 234,50", "1234.5"])
def test_an_invoice_follows_the_one_part_that_prints_its_number_and_total(xml, total, tmp_path):
    result = invoices("Invoice RE-20410 for 1,234.50", f"Invoice RE-2041. Total {total} EUR", xml).split(tmp_path)
    assert attached(result) == [[], ["factur-x.xml"]]
    assert (result.export.attachments, result.export.warnings) == ((), ())
    with result.open(1) as part:
        assert part.Root.AF[0].EF.F.read_bytes() == xml.encode()
        assert b"<fx:ConformanceLevel>BASIC<" in part.Root.Metadata.read_bytes()
    assert "/Metadata" not in result.open(0).Root


@pytest.mark.parametrize(
    ("first", "second"),
    [("RE-2041 for 1,234.50", "Reminder: RE-2041, 1,234.50"), ("Letter", "RE-2041 for 11,234.50"), ("Letter", "Note")],
)
def test_an_invoice_without_one_certain_owner_goes_beside_the_parts(first, second, tmp_path):
    result = invoices(first, second).split(tmp_path)
    assert attached(result) == [[], []]
    assert [(name, path.read_text()) for name, path in result.export.attachments] == [("factur-x.xml", CII)]
    assert ["factur-x.xml" in warning for warning in result.export.warnings] == [True]


def test_a_file_associated_with_a_page_follows_that_page(tmp_path):
    draft = Draft()
    draft.pages[2].AF = [draft.file("data.csv", "1,2")]
    result = draft.split(tmp_path)
    assert (attached(result), result.export.attachments) == ([[], ["data.csv"]], ())


def test_one_document_without_its_blank_page_keeps_its_files(tmp_path):
    draft = Draft((3,))
    draft.file("data.csv", "1,2")
    assert attached(draft.split(tmp_path, [[0, 2]])) == [["data.csv"]]


def test_a_file_on_a_dropped_page_goes_beside_the_parts(tmp_path):
    draft = Draft()
    draft.annotate(draft.pages[1], "/FileAttachment", FS=draft.file("memo.txt", "words", listed=False))
    assert [name for name, _ in draft.split(tmp_path, [[0], [2]]).export.attachments] == ["memo.txt"]


def test_a_name_never_decides_where_a_file_is_written(tmp_path):
    draft = Draft()
    for words in ("one", "two"):
        draft.file("../../same.txt", words)
    loose = draft.split(tmp_path).export.attachments
    assert [(path.parent, path.read_text()) for _, path in loose] == [(tmp_path / "loose", x) for x in ("one", "two")]


def test_a_protected_bundles_file_goes_beside_the_parts_under_the_same_password(tmp_path):
    draft = Draft()
    draft.file("pay.csv", "confidential")
    result = draft.split(tmp_path, password="secret", encryption=pikepdf.Encryption(user="secret", owner="owner"))
    ((name, path),) = result.export.attachments
    assert name == "pay.csv.pdf"
    assert not any(b"confidential" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(path)
    with pikepdf.open(path, password="secret") as wrapper:
        assert wrapper.attachments["pay.csv"].get_file().read_bytes() == b"confidential"
