import asyncio
import os
import time
from pathlib import Path

import pytest

from app.errors import explain
from app.pipeline import pdf_steps
from app.pipeline.packing import Delivery
from app.pipeline.request import SplitRequest
from app.pipeline.run import new_summary
from app.service.retention import erase_expired, erase_orphans
from app.store.ownership import MARKER
from model.values import Document, Split
from pdfio.bundle import Bundle
from pdfio.limits import Limits
from tests.support.small_bundles import invoices

pytestmark = pytest.mark.anyio

FORM = {"content-type": "multipart/form-data; boundary=b"}
HEAD = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
NO_MODEL = {"files": {"file": ("a.pdf", invoices(2, 1))}, "data": {"method": "page-number"}}


def leftovers(service):
    folders = (service.scratch.path, service.settings.data_dir / "files")
    return [
        path for folder in folders for path in folder.rglob("*") if path.is_file() and path.name not in ("lock", MARKER)
    ]


async def test_upload_over_the_limit_is_refused_without_reading_it_all(in_process):
    client, service = await in_process(max_upload_mb=1)
    sent = []

    async def endless():
        yield HEAD
        while True:
            sent.append(1)
            yield b"x" * 2**18

    declared = await client.post("/split", content=endless(), headers={**FORM, "content-length": str(2**30)})
    assert (declared.status_code, sent) == (413, [])
    chunked = await client.post("/split", content=endless(), headers=FORM)
    assert (chunked.json()["code"], "1 MB" in chunked.json()["detail"]) == ("upload_too_large", True)
    assert len(sent) < 12
    assert (await client.post("/split", files={"file": b"x" * (2**20 + 1)})).status_code == 413
    assert leftovers(service) == []


async def test_json_body_has_a_small_limit_whatever_type_it_claims(in_process):
    client, _ = await in_process()
    assert (await client.put("/bundles/a/ranges", content=b" " * (17 << 20), headers=FORM)).status_code == 413


async def test_stalled_upload_gives_up_its_place(in_process):
    client, _ = await in_process(max_upload_pause_seconds=0.05)

    async def stalled():
        yield HEAD
        await asyncio.Event().wait()

    assert (await client.post("/split", content=stalled(), headers=FORM)).json()["code"] == "upload_stalled"


async def test_overload_is_a_429_until_a_place_is_free(in_process):
    client, _ = await in_process()
    arrived, finish = asyncio.Semaphore(0), asyncio.Event()

    async def slow():
        arrived.release()
        await finish.wait()
        yield b"--b--\r\n"

    held = [asyncio.create_task(client.post("/split", content=slow(), headers=FORM)) for _ in range(18)]
    for _ in held:
        await arrived.acquire()
    refused = await client.post("/split", **NO_MODEL)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    finish.set()
    assert {response.status_code for response in await asyncio.gather(*held)} == {422}
    assert (await client.post("/split")).status_code == 422


async def test_nearly_full_disk_is_refused_before_anything_is_written(in_process):
    client, service = await in_process(min_free_mb=2**40)
    response = await client.post("/split", **NO_MODEL)
    assert (response.status_code, response.json()["code"], leftovers(service)) == (507, "disk_full", [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_disk_that_fills_during_export_is_not_blamed_on_the_file(tmp_path):
    (tmp_path / "a.pdf").write_bytes(invoices(1))
    bundle = Bundle(tmp_path / "a.pdf", 1)
    delivery = Delivery(bundle, SplitRequest(), new_summary("a.pdf", bundle), tmp_path, Limits())
    delivery.archive.symlink_to("/dev/full")
    with pytest.raises(OSError) as raised:
        pdf_steps.export(Split((Document(0, 1, 1),), (), 1, False), None, delivery)
    assert explain(raised.value).code == "disk_full"


async def test_page_limit_and_expiry(in_process):
    client, service = await in_process(max_pages=3, retention_hours=1e-9)
    assert (await client.post("/split", files={"file": invoices(4)})).json()["code"] == "too_many_pages"
    result = (await client.post("/split", **NO_MODEL)).json()
    assert (await client.get(result["archive_url"])).status_code == 404
    assert (await client.get("/bundles")).json()["total"] == 0
    assert leftovers(service)
    await erase_expired(service)
    assert leftovers(service) == []


async def test_files_without_a_row_go_once_they_are_older_than_retention(in_process):
    _, service = await in_process()
    old, young = (service.settings.data_dir / "files/bundles" / name / "source.pdf" for name in ("old", "young"))
    for path in (old, young):
        path.parent.mkdir(parents=True)
        path.touch()
    os.utime(old, (0, time.time() - 73 * 3600))
    await erase_orphans(service)
    assert leftovers(service) == [young]
