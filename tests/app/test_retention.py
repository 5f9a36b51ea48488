import asyncio
import time
from datetime import datetime

import pytest

from app import metrics
from app.errors import ServiceError
from app.service.retention import erase_expired
from app.settings import Settings
from app.store import examples
from app.store.tables import bundles
from tests.support.small_bundles import invoices, unzipped

PDF = invoices(2, 1)
SURE = {"method": "page-number"}
# A cut that only `max_pages` causes needs review.
DOUBTFUL = {"method": "page-number", "max_pages": 1}


def hours_left(result):
    return round((datetime.fromisoformat(result["expires_at"]).timestamp() - time.time()) / 3600)


async def split(client, fields):
    return (await client.post("/split", files={"file": PDF}, data=fields)).json()


async def set_expiry(service, seconds):
    await service.database.run(lambda link: link.execute(bundles.update().values(expires_at=time.time() + seconds)))


def test_bundle_waits_thirty_days_for_review_until_all_its_parts_are_out(server):
    assert hours_left(server.split(PDF, **SURE).json()) == 72
    by_parts, by_archive = (server.split(PDF, **DOUBTFUL).json() for _ in range(2))
    job = server.ended(server.submit(PDF, **DOUBTFUL).json()["id"])
    assert [(each["needs_review"], hours_left(each)) for each in (by_parts, job)] == [(True, 720)] * 2

    *others, last = (document["url"] for document in by_parts["documents"])
    for url in (*others, *others, f"/bundles/{by_parts['id']}/pages/0/preview"):
        server.client.get(url).raise_for_status()
    server.client.get(last, headers={"Range": "bytes=0-9"}).raise_for_status()
    assert server.bundle(by_parts["id"]) == by_parts
    server.client.get(last)
    server.client.get(by_archive["archive_url"])
    server.client.get(job["archive_url"])
    listed = {item["id"]: item for item in server.client.get("/bundles").json()["items"]}
    for bundle_id in (by_parts["id"], by_archive["id"], job["id"]):
        assert hours_left(server.bundle(bundle_id)) == hours_left(listed[bundle_id]) == 72
    assert server.bundle(by_parts["id"]) | {"expires_at": None} == by_parts | {"expires_at": None}


@pytest.mark.parametrize(
    ("variables", "hours"),
    [({}, 720), ({"RETENTION": 72}, 72), ({"RETENTION": 1, "REVIEW_RETENTION": 100}, 100)],
)
def test_retention_time_that_the_operator_set_holds_for_review_too(monkeypatch, variables, hours):
    for name, value in variables.items():
        monkeypatch.setenv(f"UNBUNDLE_{name}_HOURS", str(value))
    assert Settings().review_hours == hours


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("settings", "hours"),
    [({}, 720), ({"retention_hours": 5}, 5), ({"review_retention_hours": 100}, 72), ({"keep_examples": False}, 72)],
)
async def test_confirmed_bundle_waits_for_a_retraining_but_not_past_a_time_that_the_operator_set(
    in_process, settings, hours
):
    client, service = await in_process(**settings)
    address = f"/bundles/{(await split(client, DOUBTFUL))['id']}"
    assert hours_left((await client.put(f"{address}/ranges", json={"ranges": [[0, 3]]})).json()) == hours
    [example] = await service.database.run(examples.newest)
    assert hours_left(example.model_dump(mode="json")) == hours
    assert service.settings.holds_examples == (not settings)
    await client.post(f"{address}/split", json={})
    assert await service.database.run(examples.newest) == [], "splitting again discards the correction"


def test_job_s_time_counts_from_its_end(server):
    server.ended(server.submit(PDF, **SURE).json()["id"])
    children = server.children()
    workers = [child for child in children if child.cmdline()[-1:] == ["10"]]
    for worker in workers:
        worker.suspend()
    try:
        bundle_id = server.submit(PDF, **SURE).json()["id"]
        while server.bundle(bundle_id)["status"] == "queued":
            time.sleep(0.05)
        time.sleep(0.2)
        resumed = time.time()
    finally:
        for worker in workers:
            worker.resume()
    result = server.ended(bundle_id)
    assert datetime.fromisoformat(result["expires_at"]).timestamp() >= resumed + 72 * 3600
    assert unzipped(server.client.get(result["archive_url"]).content)[0] == result


@pytest.mark.anyio
async def test_expiry_of_a_bundle_that_needs_review_is_announced_logged_and_counted(in_process, caplog):
    client, service = await in_process()
    doubtful, sure = await split(client, DOUBTFUL), await split(client, SURE)
    erased = metrics.EXPIRED.labels("true")._value.get()
    await set_expiry(service, 3600)
    await erase_expired(service)
    assert "unbundle_review_expiring 1.0" in (await client.get("/metrics")).text
    await set_expiry(service, -1)
    await erase_expired(service)
    assert f'unbundle_expired_total{{needs_review="true"}} {erased + 1}' in (await client.get("/metrics")).text
    assert f"bundle={doubtful['id']} expired while it needed review" in caplog.text
    assert sure["id"] not in caplog.text


@pytest.mark.anyio
async def test_bundle_that_cannot_be_deleted_says_so_and_holds_up_no_other(in_process, monkeypatch, caplog):
    client, service = await in_process()
    stuck, *_ = sorted([(await split(client, SURE))["id"] for _ in range(3)])
    remove = service.files.remove

    async def refusing(key):
        if stuck in key:
            raise ServiceError("store_unavailable", "Refused.")
        await remove(key)

    def folders():
        return [path.name for path in service.settings.data_dir.glob("files/bundles/*")]

    monkeypatch.setattr(service.files, "remove", refusing)
    assert [(await client.delete(f"/bundles/{stuck}")).status_code for _ in range(2)] == [503, 503]
    await set_expiry(service, -1)
    await asyncio.wait_for(erase_expired(service), 60)
    assert (folders(), "1 could not be erased" in caplog.text) == ([stuck], True)
    monkeypatch.setattr(service.files, "remove", remove)
    await erase_expired(service)
    assert (folders(), (await client.delete(f"/bundles/{stuck}")).status_code) == ([], 404)
