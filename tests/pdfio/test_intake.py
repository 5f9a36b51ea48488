import errno
import io
import re
import zipfile
import zlib
from pathlib import Path

import pikepdf
import pytest
from pikepdf import Name
from PIL import Image

from pdfio.errors import PdfError
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from pdfio.reader import read_pages
from tests.support.object_bundles import Draft, everything_in, split

CASES = Path(__file__).parents[3] / "shared/cases/input"
REFUSED_CASES = {
    "empty": "empty_file",
    "html-error-page": "not_a_pdf",
    "no-pages": "no_pages",
    "cut-off-upload": "incomplete_file",
    "user-password": "password_required",
}


def saved(draft=None, **options):
    return (draft or Draft()).save(io.BytesIO(), **options).getvalue()


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("bundle.pdf", data)
    return buffer.getvalue()


def refusal(path, folder=None, password=None, **limits):
    with pytest.raises(PdfError) as error:
        admit(path, folder or path.parent, password, Limits(**limits))
    return error.value.code


@pytest.mark.parametrize("case", sorted(CASES.glob("*.pdf")), ids=lambda case: case.stem)
def test_reference_cases_get_their_listed_result(case, tmp_path):
    if case.stem in REFUSED_CASES:
        assert refusal(case, tmp_path) == REFUSED_CASES[case.stem]
    if case.stem not in REFUSED_CASES or case.stem == "user-password":
        result = split(case, tmp_path, password="secret")
        assert (result.bundle.pages, result.differences()) == (3, [])


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda data: b"", "empty_file"),
        (lambda data: b"<html>Bad gateway</html>", "not_a_pdf"),
        (zipped, "not_a_pdf"),
        (lambda data: data + b"20 0 obj\n<< /Type /Page", "incomplete_file"),
        (lambda data: data + data, "damaged_file"),
        (lambda data: b"%PDF-1.4\nnothing\n%%EOF", "damaged_file"),
        (lambda data: data.replace(b"\n4 0 obj", b"\n       "), "damaged_file"),
        (lambda data: data.replace(b"\n6 0 obj", b"\n       "), "damaged_file"),
        (lambda data: data.replace(b"/Kids [ 3", b"/Kids [ 2"), "damaged_file"),
    ],
    ids=["empty", "html", "zip", "cut update", "joined", "hollow", "lost page", "lost content", "circle"],
)
def test_a_faulty_file_is_refused_with_its_cause(spoil, code, upload):
    assert refusal(upload(spoil(saved()))) == code


@pytest.mark.parametrize(
    "options", [{}, {"linearize": True}, {"object_stream_mode": pikepdf.ObjectStreamMode.generate}], ids=str
)
def test_a_file_cut_off_anywhere_never_gives_some_of_its_pages(options, upload):
    data = saved(**options)
    codes = {refusal(upload(data[:end])) for end in range(8, data.rindex(b"startxref"), 7)}
    assert codes == {"incomplete_file"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"Content-Type: application/pdf\r\n\r\n" + data + b"\r\n--boundary--\r\n",
        lambda data: b"Received: by relay\r\n" * 200 + data,
        lambda data: data + bytes(9000),
        lambda data: data.removesuffix(b"%%EOF\n"),
        lambda data: re.sub(rb"startxref\n\d+", b"startxref\n77", data),
        lambda data: data.replace(b"/Count 3", b"/Count 2"),
        lambda data: data.replace(b"/Count 3", b"/Count 9"),
        lambda data: data.replace(b"/Length 4", b"/Length 2"),
    ],
    ids=["mail", "long header", "padding", "no end mark", "xref", "low count", "high count", "length"],
)
def test_a_slip_that_loses_nothing_gives_every_page(spoil, upload, tmp_path):
    result = split(upload(spoil(saved())), tmp_path)
    assert (result.bundle.pages, result.differences()) == (3, [])
    assert "Sheet 2" in everything_in(result.open(1))


def test_a_sound_file_is_used_as_it_is(upload, tmp_path):
    path = upload(saved())
    assert admit(path, tmp_path, None, Limits()).path == path


def test_a_file_without_pages_is_refused(upload):
    assert refusal(upload(saved(Draft(())))) == "no_pages"


def test_a_missing_and_a_wrong_password_are_told_apart(upload):
    path = upload(saved(encryption=pikepdf.Encryption(user="secret", owner="owner")))
    assert (refusal(path), refusal(path, password="guess")) == ("password_required", "wrong_password")


@pytest.mark.parametrize("revision", [2, 3, 4, 6])
@pytest.mark.parametrize("password", ["pass€", "Straße"])
def test_a_password_opens_the_file_in_each_revisions_encoding(password, revision, upload, tmp_path):
    modern = revision > 3
    lock = pikepdf.Encryption(user=password, owner="owner", R=revision, aes=modern, metadata=modern)
    result = split(upload(saved(encryption=lock)), tmp_path, password=password)
    assert (result.bundle.needs_password, result.differences()) == (True, [])


@pytest.mark.parametrize("inherited", [False, True])
def test_a_page_whose_crop_box_lies_outside_it_is_shown_whole(inherited, upload, tmp_path):
    draft = Draft()
    (draft.root.Pages if inherited else draft.pages[1]).CropBox = [2000, 2000, 2300, 2400]
    result = split(upload(saved(draft)), tmp_path)
    pages = read_pages(result.bundle.path)
    assert pages[1].width == pages[0].width > 0 and pages[1].lines
    assert (result.bundle.warnings, result.differences()) == ((), [])


def test_a_repaired_copy_stays_encrypted(upload, tmp_path):
    data = saved(encryption=pikepdf.Encryption(user="secret", owner="owner")).replace(b"/Count 3", b"/Count 2")
    bundle = admit(upload(data), tmp_path, "secret", Limits())
    assert (bundle.pages, bundle.needs_password, len(bundle.warnings)) == (3, True, 1)
    assert refusal(bundle.path) == "password_required"


def test_the_page_limit_is_exact(upload, tmp_path):
    assert admit(upload(saved()), tmp_path, None, Limits(pages=3)).pages == 3
    assert refusal(upload(saved()), pages=2) == "too_many_pages"


@pytest.mark.parametrize("layers", [1, 2])
def test_a_stream_that_inflates_past_the_limit_is_refused(layers, upload, tmp_path):
    draft, data = Draft(), bytes(2_000_000)
    for _ in range(layers):
        data = zlib.compress(data)
    draft.font.ToUnicode = draft.pdf.make_stream(data, Filter=[Name.FlateDecode] * layers)
    path = upload(saved(draft, compress_streams=False))
    assert refusal(path, stream_bytes=1_999_999) == "content_too_large"
    assert admit(path, tmp_path, None, Limits(stream_bytes=2_000_000)).pages == 3


def test_streams_that_together_pass_the_limit_are_refused(upload):
    draft = Draft()
    for page in draft.pages:
        draft.draw(page, " " * 400_000)
    assert refusal(upload(saved(draft)), decompressed_bytes=1_000_000) == "content_too_large"


def test_an_image_with_too_many_pixels_is_refused(upload):
    draft = Draft()
    draft.resource("/XObject", draft.pdf.make_stream(b"", Subtype=Name.Image, Width=60_000, Height=60_000))
    assert refusal(upload(saved(draft))) == "content_too_large"


def test_encryption_that_no_password_opens_is_named(upload, tmp_path):
    data = saved(encryption=pikepdf.Encryption(user="secret", owner="owner")).replace(b"/Standard", b"/PubSecXY")
    with pytest.raises(PdfError, match="not with a password"):
        admit(upload(data), tmp_path, None, Limits())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("kind", ["sound", "repaired", "tiff"])
def test_a_full_disk_is_not_taken_for_a_damaged_file(kind, upload, tmp_path, monkeypatch):
    draft = Draft()
    draft.draw(draft.pages[0], " " * 200_000)
    path = upload(
        saved(draft, compress_streams=False).replace(b"/Count 3", b"/Count 2" if kind == "repaired" else b"/Count 3")
    )
    if kind == "tiff":
        Image.effect_noise((400, 400), 90).save(path, "TIFF")
    real_open = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", **rest: real_open(Path("/dev/full") if mode == "wb" else path, mode, **rest),
    )
    with pytest.raises(OSError) as failure:
        split(path, tmp_path)
    assert failure.value.errno == errno.ENOSPC
    assert list(tmp_path.iterdir()) == [path]
