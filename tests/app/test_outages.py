"""A full disk, a frozen host, a bucket that refuses, and a shutdown that cannot wait."""

import asyncio
import io
import json
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pikepdf
import pytest
import s3fs
import sqlalchemy as sa

from app.errors import ServiceError
from app.service.jobs.heartbeat import Heartbeat
from app.service.retention import erase_expired
from app.store.tables import executors
from tests.support.servers import Server, wait_for
from tests.support.small_bundles import archive_texts, invoices, page_texts
from tests.support.store_servers import postgres, s3

PDF = invoices(2, 1)
NO_MODEL = {"method": "page-number"}


def heavy(size):
    """`PDF` with `size` bytes more in its first document."""
    with pikepdf.open(io.BytesIO(PDF)) as pdf:
        noise = random.Random(0).randbytes(size // 2).hex().encode()
        pdf.pages[0].contents_add(pdf.make_stream(b"%" + noise + b"\n"))
        pdf.save(output := io.BytesIO(), compress_streams=False)
    return output.getvalue()


@pytest.fixture(scope="module")
def cramped(tmp_path_factory):
    """A service whose data folder is a small disk that only it has mounted."""
    folder = tmp_path_factory.mktemp("cramped")
    (folder / "data").mkdir()
    mounted = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"', str(folder / "data"))
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace")
    with Server(folder, prefix=mounted, workers=1, min_free_mb=0) as server:
        yield server


def fill_disk(server):
    """Gives the file that takes the room."""
    # A deletion empties SQLite's log, which would otherwise have room of its own.
    server.client.delete(f"/bundles/{server.split(PDF, **NO_MODEL).json()['id']}").raise_for_status()
    filler = Path(f"/proc/{server.process.pid}/root{server.data_dir}/filler")
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    return filler


def test_job_goes_on_once_a_full_disk_has_room_again(cramped):
    cramped.ended(cramped.submit(PDF, **NO_MODEL).json()["id"])
    [process] = (child for child in cramped.children() if child.cmdline()[-1:] == ["10"])
    process.suspend()
    bundle_id = cramped.submit(PDF, **NO_MODEL).json()["id"]
    wait_for(lambda: cramped.bundle(bundle_id)["status"] == "running")
    filler = fill_disk(cramped)
    wait_for(lambda: f"id={bundle_id} attempt=1 code=disk_full" in cramped.log)
    # Long enough for the record of its end to be refused too.
    time.sleep(1)
    filler.unlink()
    wait_for(lambda: cramped.bundle(bundle_id)["status"] == "done", 60)
    assert archive_texts(cramped.client.get(f"/bundles/{bundle_id}/archive").content) == page_texts(PDF)
    assert "whose end could not be recorded" in cramped.log


def test_delete_makes_room_on_a_full_disk(cramped):
    base = f"/bundles/{cramped.split(heavy(1 << 20), **NO_MODEL).json()['id']}"
    cramped.client.get(f"{base}/pages/2/preview").raise_for_status()
    filler = fill_disk(cramped)
    try:
        assert cramped.split(PDF, **NO_MODEL).status_code == 507
        assert cramped.client.delete(base).status_code == 204
        assert cramped.client.get(base).status_code == 404
        assert cramped.split(PDF, **NO_MODEL).status_code == 200
    finally:
        filler.unlink()


def test_request_that_a_shutdown_cuts_off_is_told_to_come_again(tmp_path):
    with Server(tmp_path, workers=1, shutdown_seconds=1) as server, ThreadPoolExecutor(1) as clients:
        for child in server.children():
            child.suspend()
        request = clients.submit(server.split, PDF)
        wait_for(lambda: list(server.data_dir.glob("scratch/*/*/upload")))
        os.kill(server.process.pid, signal.SIGTERM)
        answer = request.result()
        assert (answer.status_code, answer.json()["code"], answer.headers["retry-after"]) == (503, "shutting_down", "5")
        assert server.process.wait() == 0
        assert "Traceback" not in server.log


@pytest.mark.anyio
async def test_host_that_freezes_in_a_transaction_is_taken_for_dead_and_loses_its_locks(in_process):
    with postgres() as url:
        _, service = await in_process(database_url=url, takeover_seconds=1)
        database, locked, thawed = service.database, threading.Event(), threading.Event()
        await database.run(lambda link: link.execute(executors.insert().values(id="frozen", beat=0)))

        def beat(connection):
            connection.execute(executors.update().values(beat=1))

        def freeze(connection):
            beat(connection)
            locked.set()
            thawed.wait()
            connection.execute(sa.select(1))

        frozen = asyncio.create_task(database.run(freeze))
        try:
            await asyncio.to_thread(locked.wait)
            watcher = Heartbeat(database, service.scratch, patience=0)
            await watcher.dead_among({"frozen"})
            assert await asyncio.wait_for(watcher.dead_among({"frozen"}), 4) == ["frozen"]
            await asyncio.wait_for(database.run(beat), 30)
        finally:
            thawed.set()
        with pytest.raises(ServiceError, match="does not answer"):
            await frozen


@pytest.mark.anyio
async def test_bucket_gives_only_a_part_s_bytes_and_a_refused_deletion_is_an_error(in_process, monkeypatch):
    with s3() as (url, variables, bucket):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        client, service = await in_process(storage_url=url)
        result = (await client.post("/split", files={"file": heavy(1 << 20)}, data=NO_MODEL)).json()
        base, fetched, fetch = f"/bundles/{result['id']}", [], s3fs.S3File._fetch_range
        monkeypatch.setattr(s3fs.S3File, "_fetch_range", lambda *where: fetched.append(fetch(*where)) or fetched[-1])
        for document in result["documents"]:
            part = (await client.get(document["url"])).content
            assert len(part) < sum(map(len, fetched)) < len(part) + 1000
            fetched.clear()
        assert (await client.get(document["url"], headers={"Range": "bytes=-6"})).content == part[-6:]

        denial = {
            "Effect": "Deny",
            "Principal": "*",
            "Action": "s3:DeleteObject",
            "Resource": "arn:aws:s3:::unbundle/*",
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [denial]})
        bucket.call_s3("put_bucket_policy", Bucket="unbundle", Policy=policy)
        refusal = await client.delete(base)
        assert (refusal.status_code, "delete" in refusal.json()["detail"]) == (503, True)
        with pytest.raises(ServiceError, match="delete"):
            await service.files.check()
        await erase_expired(service)
        assert len(bucket.find(url + base)) == 2
        bucket.call_s3("delete_bucket_policy", Bucket="unbundle")
        await erase_expired(service)
        assert bucket.find(url + base) == []
