import errno
import random
import resource
import signal
import zlib

import pikepdf
import psutil
import pytest
from pikepdf import Name

from pdfio.errors import PdfError
from pdfio.limits import Limits
from tests.support.object_bundles import Draft, split


@pytest.mark.parametrize("password", [None, "secret"])
def test_one_whole_document_comes_back_byte_for_byte(password, tmp_path):
    encryption = password and pikepdf.Encryption(user=password, owner="owner")
    result = Draft((3,)).split(tmp_path, password=password, encryption=encryption)
    assert result.targets[0].read_bytes() == (tmp_path / "bundle.pdf").read_bytes()


def test_the_same_bundle_gives_the_same_parts_each_with_its_own_identifier(tmp_path):
    first = [target.read_bytes() for target in Draft((1, 1)).split(tmp_path).targets]
    again = Draft((1, 1)).split(tmp_path)
    assert first == [target.read_bytes() for target in again.targets]
    assert bytes(again.open(0).trailer.ID[0]) != bytes(again.open(1).trailer.ID[0])


@pytest.mark.parametrize("revision", [3, 4, 6])
@pytest.mark.parametrize("password", ["secret", "owner", "Grüße"])
def test_parts_need_the_password_that_opened_the_bundle(revision, password, tmp_path):
    user = "secret" if password == "owner" else password
    encryption = pikepdf.Encryption(user=user, owner="owner", R=revision, aes=revision > 3, metadata=revision > 3)
    result = Draft().split(tmp_path, password=password, encryption=encryption, compress_streams=False)
    for target in result.targets:
        assert b"Sheet" not in target.read_bytes()
        with pytest.raises(pikepdf.PasswordError):
            pikepdf.open(target)
    assert result.differences() == []


def test_parts_of_a_restricted_file_open_freely_and_keep_its_restrictions(tmp_path):
    encryption = pikepdf.Encryption(owner="owner", allow=pikepdf.Permissions(extract=False))
    result = Draft().split(tmp_path, password="unneeded", encryption=encryption)
    assert not result.bundle.needs_password
    assert not pikepdf.open(result.targets[0]).allow.extract


def heavy_letterhead():
    draft = Draft((1, 1, 1))
    name = draft.resource("/XObject", draft.form(" " * 20_000))
    for page in draft.pages:
        draft.draw(page, f"{name} Do")
    return draft


def test_parts_past_the_output_limit_are_refused_and_none_is_left(tmp_path):
    with pytest.raises(PdfError) as refusal:
        heavy_letterhead().split(tmp_path, limits=Limits(output_bytes=50_000), compress_streams=False)
    assert refusal.value.code == "output_too_large"
    assert [path.name for path in tmp_path.iterdir()] == ["bundle.pdf"]


@pytest.mark.parametrize("parts", [[[0], [1, 2]], [[0, 1, 2]]])
def test_a_write_that_fails_is_an_os_error_and_leaves_nothing(parts, tmp_path):
    upload = heavy_letterhead().save(tmp_path / "bundle.pdf", compress_streams=False)
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, before[1]))
    try:
        with pytest.raises(OSError) as failure:
            split(upload, tmp_path, parts)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)
    assert failure.value.errno == errno.EFBIG
    assert list(tmp_path.iterdir()) == [upload]


def test_content_that_is_corrupt_halfway_keeps_what_it_drew(tmp_path):
    draft = Draft()
    packer = zlib.compressobj()
    packed = packer.compress(draft.words("Readable").encode() + b"\n") + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 9
    draft.pages[2].Contents = draft.pdf.make_stream(packed, Filter=Name.FlateDecode)
    result = draft.split(tmp_path, compress_streams=False)
    with result.open(1) as part:
        assert "/F" in part.pages[0].Resources.Font
    assert result.differences() == []


def one_font_in_every_part(count):
    draft = Draft((1,) * count)
    draft.font.FontDescriptor = draft.add(FontFile2=draft.pdf.make_stream(random.Random(0).randbytes(200_000)))
    return draft


def test_parts_that_will_pass_the_output_limit_are_refused_before_most_are_written(tmp_path):
    upload, process = one_font_in_every_part(300).save(tmp_path / "bundle.pdf"), psutil.Process()
    before = process.io_counters().write_chars
    with pytest.raises(PdfError, match="fonts") as refusal:
        split(upload, tmp_path, [[page] for page in range(300)], limits=Limits(output_bytes=59_000_000))
    assert refusal.value.code == "output_too_large"
    assert process.io_counters().write_chars - before < 1_000_000
    assert list(tmp_path.iterdir()) == [upload]


def test_parts_that_only_seem_to_head_for_the_output_limit_are_written_as_they_would_be(tmp_path):
    draft = one_font_in_every_part(30)
    for page in draft.pages[5:]:
        page.Contents = draft.pdf.make_stream(b"0 0 9 9 re f")
    free = [target.read_bytes() for target in draft.split(tmp_path).targets]
    tight = draft.split(tmp_path, limits=Limits(output_bytes=sum(map(len, free))))
    assert [target.read_bytes() for target in tight.targets] == free
