"""A data folder of release 0.1.0, which `released_data/make.py` made, under today's service."""

import asyncio
import hashlib
import io
import json
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from app.service.jobs.retraining import RETRAIN, cancel, follow_base
from app.store import examples, retrainings
from model.head.checkpoint import load_checkpoint, save_checkpoint
from tests.support.servers import Server
from tests.support.small_bundles import archive_texts, page_texts, ranges_of


def unpack(folder):
    """Gives what that release answered."""
    with tarfile.open(Path(__file__).with_name("released_data") / "0.1.0.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (path := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return json.loads((folder / "answers.json").read_text())


def newer_base(folder):
    shipped = load_checkpoint()
    save_checkpoint(replace(shipped, head=shipped.head.calibrated(1, 0.01)), folder / "newer.safetensors")
    return folder / "newer.safetensors"


def holds(new, old):
    """Everything in `old` is in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    answers = unpack(folder)
    with Server(folder, workers=1, checkpoint=newer_base(folder)) as server:
        server.before, server.sent = answers, {path.stem: path.read_bytes() for path in folder.glob("*.pdf")}
        server.retrainings = server.admin.get("/admin/retrain").json()["items"]
        server.admin.post(f"/admin/retrain/{server.retrainings[0]['id']}/cancel")
        yield server


def test_bundles_and_their_downloads_are_as_they_were(upgraded):
    listed = {item["id"]: item for item in upgraded.client.get("/bundles").json()["items"]}
    for before in upgraded.before["bundles"].values():
        assert holds(upgraded.bundle(before["id"]), before)
        assert (listed[before["id"]]["status"], listed[before["id"]]["revision"]) == (
            before["status"],
            before["revision"],
        )
    for url, digest in upgraded.before["downloads"].items():
        assert hashlib.sha256(upgraded.client.get(url).content).hexdigest() == digest, url
    plain = upgraded.before["bundles"]["plain"]["id"]
    assert upgraded.client.get(f"/bundles/{plain}/pages/5/preview").headers["content-type"] == "image/jpeg"


def test_bundles_are_found_by_their_documents(upgraded):
    plain = upgraded.before["bundles"]["plain"]
    words = f"{plain['filename']} {plain['documents'][-1]['reference']}".upper()
    assert plain["id"] in [item["id"] for item in upgraded.client.get("/bundles", params={"q": words}).json()["items"]]


def test_examples_are_as_they_were(upgraded):
    assert holds(upgraded.admin.get("/admin/examples").json()["items"], upgraded.before["examples"])
    with zipfile.ZipFile(io.BytesIO(upgraded.admin.get("/admin/examples/archive").content)) as archive:
        for example in upgraded.before["examples"]:
            assert json.loads(archive.read(f"{example['id']}.json"))["ranges"] == example["ranges"]
            assert len(page_texts(archive.read(f"{example['id']}.pdf"))) == example["pages"]


def test_retrained_version_keeps_serving_and_one_retraining_is_queued(upgraded):
    version = upgraded.before["retraining"]["version"]
    result = upgraded.split(upgraded.sent["short"]).json()
    assert (result["model"], result["ranges"]) == (version, ranges_of(2, 1, 3))
    queued, earlier = upgraded.retrainings
    assert holds(earlier, upgraded.before["retraining"])
    assert f"id={queued['id']} was queued" in upgraded.log


def test_queued_jobs_run_with_their_options_and_keep_their_keys(upgraded):
    short, long = (upgraded.ended(upgraded.before["queued"][name]["id"]) for name in ("short", "long"))
    assert (short["ranges"], short["documents"][0]["filename"]) == (ranges_of(2, 1, 3), "001.pdf")
    assert long["ranges"] == ranges_of(50, 50, 1)
    assert archive_texts(upgraded.client.get(long["archive_url"]).content) == page_texts(upgraded.sent["long"])
    key = {"Idempotency-Key": "first"}
    assert upgraded.submit(upgraded.sent["short"], headers=key, name="{index}").json()["id"] == short["id"]
    assert upgraded.submit(upgraded.sent["other"], headers=key, name="{index}").status_code == 422


def test_bundles_can_be_corrected_again_and_deleted(upgraded):
    for name in ("doubtful", "corrected"):
        before = upgraded.before["bundles"][name]
        base, tag = f"/bundles/{before['id']}", {"If-Match": f'"{before["revision"]}"'}
        result = upgraded.client.put(f"{base}/ranges", json={"ranges": ranges_of(2, 1, 3)}, headers=tag).json()
        assert (result["confirmed"], result["revision"]) == (True, before["revision"] + 1)
        parts = [page_texts(upgraded.client.get(document["url"]).content) for document in result["documents"]]
        assert parts == [page_texts(upgraded.sent["short"])[start:end] for start, end in ranges_of(2, 1, 3)]
        assert upgraded.client.delete(base).status_code == 204
        assert not list(upgraded.data_dir.rglob(before["id"]))
    assert result["documents"][0]["filename"] == "001 INV-7100.pdf"


@pytest.mark.anyio
async def test_new_base_queues_one_retraining_however_many_replicas_start_and_only_with_enough_examples(
    in_process, tmp_path, caplog, monkeypatch
):
    answers = unpack(tmp_path)
    replicas = [(await in_process(checkpoint=newer_base(tmp_path)))[1] for _ in range(2)]
    first, enqueued = replicas[0], []
    for replica in replicas:
        monkeypatch.setattr(replica.jobs, "enqueue", lambda _, *job: enqueued.append(job))
    with monkeypatch.context() as without_examples:
        without_examples.setattr(examples, "newest", lambda _: [])
        await follow_base(first)
    assert (enqueued, "Add more examples" in caplog.text) == ([], True)

    await asyncio.gather(*map(follow_base, replicas))
    queued, earlier = await first.database.run(retrainings.newest, 9)
    await cancel(first, queued.id)
    await follow_base(first)
    assert (enqueued, earlier.id) == ([(RETRAIN, queued.id)], answers["retraining"]["id"])
    assert load_checkpoint(await first.checkpoint()).version == earlier.version
