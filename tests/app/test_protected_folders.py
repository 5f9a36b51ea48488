from io import BytesIO

import pikepdf
import pytest

from app.pipeline.request import SplitRequest
from model.values import Method, SplitOptions
from tests.support.containers import saying
from tests.support.servers import Watcher, wait_for
from tests.support.small_bundles import encrypted, invoices


@pytest.mark.anyio
async def test_loose_parts_and_warnings_of_a_protected_file_do_not_name_its_attachments(in_process, tmp_path):
    with pikepdf.open(BytesIO(invoices(1, 1))) as pdf:
        pdf.attachments["salaries.csv"] = pikepdf.AttachedFileSpec(pdf, b"1,2", filename="salaries.csv")
        pdf.save(path := tmp_path / "post.pdf", encryption=pikepdf.Encryption(user="secret", owner="secret"))
    _, service = await in_process()
    order = SplitRequest(SplitOptions(method=Method.EVERY, every=1), password="secret")
    packed = await service.pipeline.split_file(path, tmp_path, order)
    assert [name for name, _ in packed.files][2:] == ["post-attachments-1-attachment.pdf"]
    assert "salaries" not in packed.result


def test_watcher_s_note_quotes_no_label_of_a_protected_file(tmp_path):
    (inbox := tmp_path / "in").mkdir()
    slips = saying(*(f"Patient No: 7710{number}" for number in range(4)))
    (inbox / "run.pdf").write_bytes(encrypted(slips, "secret"))
    options = "--settle=0.2", "--key=Employee No"
    with Watcher(tmp_path, inbox, tmp_path / "out", *options, workers=1, password="secret") as watcher:
        note = wait_for(lambda: (found := inbox / "failed/run.pdf.txt").exists() and found.read_text())
    assert "key_not_found" in note and "patient" not in (note + watcher.log).lower()
