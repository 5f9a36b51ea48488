import io
import json
import os
import time
import zipfile

import pytest

from app.service.retention import erase_expired, erase_orphans
from app.store.tables import bundles, examples
from tests.support.small_bundles import encrypted, invoices, ranges_of
from training.data.sources import labelled_folder

pytestmark = pytest.mark.anyio

PDF = invoices(2, 1, 3)


@pytest.fixture
def as_admin(in_process):
    async def start(**settings):
        client, service = await in_process(admin_key="admin-key", **settings)
        client.headers["Authorization"] = "Bearer admin-key"
        return client, service

    return start


async def add(client, pdf, ranges, filename="post.pdf"):
    return await client.post("/admin/examples", files={"file": (filename, pdf)}, data={"ranges": json.dumps(ranges)})


async def confirmed(client, pdf, ranges):
    split = await client.post("/split", files={"file": ("scan.pdf", pdf)}, data={"method": "every", "every": 1})
    return (await client.put(f"/bundles/{split.json()['id']}/ranges", json={"ranges": ranges})).json()


async def listed(client, **query):
    return (await client.get("/admin/examples", params=query)).json()["items"]


async def exported(client, folder):
    with zipfile.ZipFile(io.BytesIO((await client.get("/admin/examples/archive")).content)) as archive:
        archive.extractall(folder)
    return {source.path.read_bytes(): list(map(list, source.ranges)) for source in labelled_folder(folder)}


async def expire_everything(service):
    for table in (bundles, examples):
        past = table.update().where(table.c.expires_at.is_not(None)).values(expires_at=time.time() - 1)
        await service.database.run(lambda connection, past=past: connection.execute(past))


async def test_examples_are_added_listed_exported_and_erased(database_url, as_admin, tmp_path):
    client, service = await as_admin(database_url=database_url)
    other = invoices(1, 1)
    await add(client, PDF, [[0, 6]])
    added = await add(client, other, ranges_of(1, 1), "erase-me-7713.pdf")
    example = added.json()
    assert (added.status_code, example["pages"], example["kept"], example["origin"]) == (201, 2, True, "upload")
    assert (await client.get(added.headers["location"])).json() == example
    page = (await client.get("/admin/examples", params={"limit": 1})).json()
    assert page == {"items": [example], "total": 2, "next_offset": 1}

    await add(client, PDF, ranges_of(2, 1, 3))
    assert await exported(client, tmp_path / "all") == {PDF: ranges_of(2, 1, 3), other: ranges_of(1, 1)}
    assert len(list((tmp_path / "all").iterdir())) == 4

    assert (await client.delete(added.headers["location"])).status_code == 204
    assert (await client.get(added.headers["location"])).status_code == 404
    stored = [path.read_bytes() for path in service.settings.data_dir.rglob("*") if path.is_file()]
    assert not [content for content in stored if content == other or b"erase-me-7713" in content]


async def test_faulty_examples_are_refused_with_the_cause_and_leave_nothing(as_admin):
    client, service = await as_admin()
    for pdf, ranges, code, cause in [
        (PDF, [[0, 2], [3, 6]], "invalid_ranges", "leaves out the page at index 2"),
        (PDF, [[0, 4], [3, 6]], "invalid_ranges", "overlaps"),
        (PDF, [[0, 5]], "invalid_ranges", "has 6 pages"),
        (PDF, [], "invalid_ranges", "empty"),
        (PDF, "all", "invalid_ranges", "JSON list"),
        (b"words", [[0, 1]], "not_a_pdf", "not a PDF"),
        (encrypted(PDF, "secret"), [[0, 6]], "password_protected", "cannot be an example"),
    ]:
        problem = (await add(client, pdf, ranges)).json()
        assert (problem["code"], cause in problem["detail"]) == (code, True), problem
    assert await listed(client) == []
    assert not list(service.settings.data_dir.rglob("*.pdf"))


async def test_confirmed_bundle_is_an_example_until_it_goes_unless_it_is_kept(database_url, as_admin, tmp_path):
    client, service = await as_admin(database_url=database_url)
    pdfs = [invoices(2, 1, length) for length in (1, 2, 3, 4)]
    kept, expiring, deleted, declined = [await confirmed(client, pdf, [[0, 4 + n]]) for n, pdf in enumerate(pdfs)]
    offered = await listed(client, kept=False)
    assert [entry["id"] for entry in offered] == [bundle["id"] for bundle in (declined, deleted, expiring, kept)]
    assert (offered[0]["origin"], offered[0]["expires_at"]) == ("review", declined["expires_at"])

    assert (await client.post(f"/admin/examples/{kept['id']}/keep")).json()["kept"]
    await client.put(f"/bundles/{kept['id']}/ranges", json={"ranges": ranges_of(2, 1, 1)})
    await client.delete(f"/bundles/{deleted['id']}")
    await client.delete(f"/admin/examples/{declined['id']}")
    assert (await client.get(f"/bundles/{declined['id']}/pages/0/preview")).status_code == 200
    assert await exported(client, tmp_path / "before") == {pdfs[0]: ranges_of(2, 1, 1), pdfs[1]: [[0, 5]]}

    await expire_everything(service)
    assert (await client.post(f"/admin/examples/{expiring['id']}/keep")).status_code == 404
    await erase_expired(service)
    assert await exported(client, tmp_path / "after") == {pdfs[0]: ranges_of(2, 1, 1)}
    assert [path.read_bytes() for path in service.settings.data_dir.rglob("*.pdf")] == [pdfs[0]]
    assert len(await service.database.run(lambda connection: connection.execute(examples.select()).all())) == 1


async def test_setting_keeps_every_confirmed_bundle_and_only_unrecorded_files_are_swept(as_admin, tmp_path):
    client, service = await as_admin(keep_examples=True)
    await client.delete(f"/bundles/{(await confirmed(client, PDF, ranges_of(2, 4)))['id']}")
    orphan = service.settings.data_dir / "files/examples/unrecorded/source.pdf"
    orphan.parent.mkdir()
    orphan.write_bytes(PDF)
    for path in service.settings.data_dir.rglob("*.pdf"):
        os.utime(path, (0, 0))
    await erase_orphans(service)
    assert not orphan.exists()
    assert await exported(client, tmp_path / "all") == {PDF: ranges_of(2, 4)}


async def test_too_few_examples_are_refused_before_any_job_is_made(as_admin):
    client, _ = await as_admin()
    await add(client, PDF, ranges_of(2, 1, 3))
    refusal = await client.post("/admin/retrain")
    assert (refusal.status_code, refusal.json()["code"]) == (422, "invalid_training_data")
    assert "Add more examples" in refusal.json()["detail"]
    assert (await client.get("/admin/retrain")).json()["items"] == []
