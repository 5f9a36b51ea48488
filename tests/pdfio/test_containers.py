import base64
import os
from email.message import EmailMessage
from io import BytesIO

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps

from pdfio.errors import PdfError
from pdfio.export import Edits
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from tests.support.containers import mail, mail_message, photo, portfolio, saying, with_attached
from tests.support.object_bundles import everything_in, split
from tests.support.printed_pages import edited

ONE, TWO = saying("First, page 1", "First, page 2"), saying("Second")
LOCK = pikepdf.Encryption(user="secret", owner="owner")
CONTAINERS = pytest.mark.parametrize("container", [mail, portfolio])


@pytest.fixture
def admitted(upload, tmp_path):
    return lambda data, password=None, **limits: admit(upload(data), tmp_path, password, Limits(**limits))


def account(bundle):
    return [(member.name, member.pages or member.code) for member in bundle.members]


def words(path, password=None):
    with pdfium.PdfDocument(path, password) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def refusal(admitted, *arguments, **limits):
    with pytest.raises(PdfError) as error:
        admitted(*arguments, **limits)
    return error.value.code


def signed(pdf):
    def sign(document):
        value = pikepdf.Dictionary(ByteRange=[0, 1, 2, 3], Contents=b"signature")
        field = pikepdf.Dictionary(FT=pikepdf.Name.Sig, T="Seal", V=value, Subtype=pikepdf.Name.Widget, Rect=[0] * 4)
        document.pages[0].Annots = [field := document.make_indirect(field)]
        document.Root.AcroForm = pikepdf.Dictionary(Fields=[field], SigFlags=3)

    return edited(pdf, sign)


@CONTAINERS
def test_every_file_gives_its_pages_in_order(container, admitted, tmp_path):
    bundle = admitted(container({"2 März.pdf": ONE, "3.tif": photo("TIFF"), "4.png": photo("PNG"), "10.pdf": TWO}))

    assert account(bundle) == [("2 März.pdf", (0, 2)), ("3.tif", (2, 3)), ("4.png", (3, 4)), ("10.pdf", (4, 5))]
    assert words(bundle.path) == ["First, page 1", "First, page 2", "", "", "Second"]
    assert (bundle.member_starts, bundle.warnings, bundle.lacks_documents) == ({2, 3, 4}, (), False)
    assert {path.name for path in tmp_path.iterdir()} == {"upload", "joined.pdf"}


@CONTAINERS
def test_a_file_that_cannot_be_read_is_listed_and_put_beside_the_parts(container, upload, tmp_path):
    unread = {"b.docx": b"PK\x03\x04 SECRET", "c.pdf": TWO[:-40], "d.pdf": with_attached(TWO, {}, encryption=LOCK)}
    result = split(upload(container({"a.png": photo("PNG"), **unread})), tmp_path, [[0]])

    codes = ["not_a_pdf", "incomplete_file", "password_required"]
    assert account(result.bundle) == [("a.png", (0, 1)), *zip(unread, codes, strict=True)]
    assert result.bundle.lacks_documents
    assert [warning.split()[0] for warning in result.bundle.warnings] == [repr(name) for name in unread]
    assert {name: path.read_bytes() for name, path in result.export.attachments} == unread
    assert "SECRET" not in everything_in(result.open(0))


@CONTAINERS
def test_a_part_that_is_one_whole_file_is_that_file(container, upload, tmp_path):
    files = {"a.pdf": signed(ONE), "b.pdf": with_attached(TWO, {"factur-x.xml": b"<invoice/>"})}
    result = split(upload(container(files)), tmp_path, [[0, 1], [2]])

    assert [target.read_bytes() for target in result.targets] == list(files.values())
    assert (result.export.warnings, result.export.attachments) == ((), ())


def test_a_file_that_is_cut_or_turned_keeps_its_attachment_and_loses_its_signature(upload, tmp_path):
    files = {"a.pdf": signed(ONE), "b.pdf": with_attached(TWO, {"data.xml": b"<SECRET/>"})}
    result = split(upload(mail(files)), tmp_path, [[0], [1], [2]], edits=Edits({2: 90}))

    assert result.differences() == []
    assert [list(result.open(number).attachments) for number in range(3)] == [[], [], ["data.xml"]]
    assert [part for part in range(3) if "SECRET" in everything_in(result.open(part))] == [2]
    assert "page 2" not in everything_in(result.open(0))
    assert [warning[:28] for warning in result.export.warnings] == ["'a.pdf' was digitally signed"]


def test_forwarded_mails_and_portfolios_in_a_mail_are_opened(admitted):
    message = mail_message({"packet.pdf": portfolio({"a.pdf": ONE}), "saved.eml": mail({"b.pdf": TWO})})
    message.add_attachment(mail_message({"c.pdf": TWO}))
    message.add_attachment(mail_message({}), filename="note.eml")
    message.add_attachment(b"", "message", "rfc822", filename="encoded.eml")
    message.get_payload()[-1].set_payload(base64.encodebytes(mail({"d.pdf": TWO})).decode())
    message.get_payload()[-1].replace_header("Content-Type", "x/x")

    assert account(admitted(message.as_bytes().replace(b"x/x", b"message/rfc822"))) == [
        ("packet.pdf/a.pdf", (0, 2)),
        ("saved.eml/b.pdf", (2, 3)),
        ("c.pdf", (3, 4)),
        ("note.eml", "no_pages"),
        ("encoded.eml/d.pdf", (4, 5)),
    ]


def test_a_logo_or_a_contact_card_is_no_missing_document_but_an_inline_photo_is_a_page(admitted):
    message = mail_message({"card.vcf": b"BEGIN:VCARD"})
    for name, size in (("logo.jpg", (200, 60)), ("receipt.jpg", (600, 800))):
        message.add_attachment(photo(size=size), "image", "jpeg", filename=name, disposition="inline", cid=f"<{name}>")
    bundle = admitted(message.as_bytes())

    assert account(bundle) == [("card.vcf", "not_a_pdf"), ("logo.jpg", "decoration"), ("receipt.jpg", (0, 1))]
    assert not bundle.lacks_documents


@pytest.mark.parametrize("encoding", ["base64", "binary"])
def test_a_mail_that_is_only_a_pdf_or_holds_them_unencoded_is_read(encoding, admitted):
    message = EmailMessage()
    message["From"] = "scanner@example.com"
    message.set_content(ONE, "application", "pdf", cte="base64")
    parts = b"".join(b"--x\r\nContent-Type: application/pdf\r\n\r\n%b\r\n" % pdf for pdf in (ONE, TWO))
    unencoded = b"From: scanner@example.com\r\nContent-Type: multipart/mixed; boundary=x\r\n\r\n%b--x--\r\n" % parts

    assert (
        admitted(message.as_bytes() if encoding == "base64" else unencoded).pages
        == {"base64": 2, "binary": 3}[encoding]
    )


def test_a_mail_cut_off_anywhere_never_gives_some_of_its_files(admitted):
    data = mail({"a.pdf": ONE, "b.pdf": TWO})
    assert {refusal(admitted, data[:end]) for end in range(200, len(data) - 4, 150)} == {"incomplete_file"}


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({}, "no_pages"),
        ({"a.docx": b"PK\x03\x04"}, "no_pages"),
        ({"a.pdf": with_attached(ONE, {}, encryption=LOCK)}, "password_required"),
    ],
    ids=["nothing", "nothing readable", "locked"],
)
def test_a_mail_with_nothing_to_split_is_refused(files, code, admitted):
    assert refusal(admitted, mail(files)) == code


def test_a_portfolios_own_page_is_kept_unless_it_is_a_placeholder(admitted):
    assert words(admitted(portfolio({"a.pdf": TWO}, cover="Claim 2291: our letter")).path) == [
        "Claim 2291: our letter",
        "Second",
    ]


def test_a_portfolio_keeps_the_order_that_it_states(admitted):
    def reverse(pdf):
        pdf.Root.Collection.Sort = pikepdf.Dictionary(S=pikepdf.Name.Order)
        for number, name in enumerate(("b.pdf", "a.pdf")):
            pdf.attachments[name].obj.CI = pikepdf.Dictionary(Order=number)

    assert words(admitted(edited(portfolio({"a.pdf": ONE, "b.pdf": TWO}), reverse)).path)[0] == "Second"


@pytest.mark.parametrize("locked", ["portfolio", "attachment"])
def test_what_needed_a_password_stays_encrypted(locked, upload, tmp_path):
    files = {"private.pdf": with_attached(ONE, {}, encryption=LOCK) if locked == "attachment" else ONE, "z.pdf": TWO}
    data = mail(files) if locked == "attachment" else portfolio(files, encryption=LOCK)
    result = split(upload(data), tmp_path, password="secret")

    assert result.bundle.needs_password and words(result.targets[1], "secret") == ["Second"]
    assert ("private" in repr(result.bundle)) is (locked == "attachment")
    for path in (result.bundle.path, *result.targets):
        with pytest.raises(pikepdf.PasswordError):
            pikepdf.open(path)


@pytest.mark.parametrize("wrapping", [bytes, lambda sealed: mail({"sealed.pdf": sealed})], ids=["alone", "in a mail"])
def test_nothing_from_an_encrypted_portfolio_is_ever_on_the_disk_in_the_clear(wrapping, upload, tmp_path, monkeypatch):
    files = {
        "1.pdf": ONE,
        "2 after a long header.pdf": b"\n" * 2000 + TWO,
        "3 to be repaired.pdf": edited(TWO, lambda pdf: pdf.pages[0].obj.update({"/CropBox": [900, 900, 999, 999]})),
        "4.tif": photo("TIFF", compression="packbits"),
        "5.jpg": photo(),
        "6.png": photo("PNG"),
        "7.eml": mail({"a.pdf": TWO}),
        "8.pdf": portfolio({"a.pdf": TWO}),
        "9.docx": b"PK\x03\x04",
    }
    path = upload(wrapping(portfolio(files, encryption=LOCK)))
    with monkeypatch.context() as patch:
        for removal in ("unlink", "rmdir"):
            patch.setattr(os, removal, lambda *_, **__: None)
        bundle = split(path, tmp_path, password="secret").bundle

    assert (bundle.pages, [member.code for member in bundle.members]) == (9, [None] * 8 + ["not_a_pdf"])
    for written in {file for file in tmp_path.rglob("*") if file.is_file()} - {path}:
        with pytest.raises(pikepdf.PasswordError):
            pikepdf.open(written)


@CONTAINERS
@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ({"pages": 3}, "too_many_pages"),
        ({"members": 2}, "content_too_large"),
        ({"member_bytes": len(ONE) + len(TWO)}, "content_too_large"),
        ({"image_pixels": 9000}, "content_too_large"),
    ],
    ids=str,
)
def test_limits_hold_for_all_the_files_together(container, limits, code, admitted):
    assert refusal(admitted, container({"a.pdf": ONE, "b.pdf": TWO, "c.jpg": photo()}), **limits) == code


def test_containers_are_opened_only_so_deep(admitted):
    inner = TWO
    for _ in range(6):
        inner = mail({"m": inner})
    assert account(admitted(mail({"a.pdf": TWO, "m": inner})))[1] == ("m/m/m/m", "unsupported_file")


def test_pdfs_attached_to_an_ordinary_file_are_reported(admitted):
    files = {"terms.pdf": TWO, "data.xml": b"<a/>"}
    bundle = admitted(with_attached(ONE, files))
    (unnamed,) = admitted(with_attached(ONE, files, encryption=LOCK), "secret").warnings

    assert (bundle.pages, bundle.members) == (2, ())
    assert bundle.warnings[0].startswith("A PDF is attached to the file ('terms.pdf').")
    assert "A PDF is attached" in unnamed and "terms" not in unnamed


def assert_shows(bundle, expected):
    with pdfium.PdfDocument(bundle.path) as pdf:
        (page,) = pdf
        assert page.get_width() / page.get_height() == pytest.approx(expected.width / expected.height, rel=0.01)
        drawn = page.render(scale=expected.width / page.get_width()).to_pil().convert("L").resize(expected.size)
    assert np.abs(np.asarray(drawn, int) - np.asarray(expected.convert("L"))).mean() < 4


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_photo_is_one_page_upright_by_its_exif(kind, orientation, admitted):
    data = photo(kind, orientation=orientation)
    assert_shows(admitted(data), ImageOps.exif_transpose(Image.open(BytesIO(data))))


@pytest.mark.parametrize(
    ("kind", "mode"), [("JPEG", "L"), ("JPEG", "CMYK"), ("PNG", "1"), ("PNG", "P"), ("PNG", "LA"), ("PNG", "RGBA")]
)
def test_a_photo_keeps_its_shades(kind, mode, admitted):
    data = photo(kind, mode)
    assert_shows(admitted(data), Image.open(BytesIO(data)))


def test_a_jpeg_is_not_compressed_again(admitted):
    data = photo(progressive=True)
    assert data in admitted(data).path.read_bytes()


@pytest.mark.parametrize(("dpi", "size"), [(72, (842, 561)), (120, (72, 48))])
def test_a_scanners_resolution_gives_the_page_size_and_a_cameras_does_not(dpi, size, admitted):
    with pdfium.PdfDocument(admitted(photo(dpi=(dpi, dpi))).path) as pdf:
        assert pdf.get_page_size(0) == pytest.approx(size, abs=1)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_photo_that_was_cut_off_is_refused(kind, admitted):
    assert refusal(admitted, photo(kind, size=(600, 400))[:-300]) == "incomplete_file"
