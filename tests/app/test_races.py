"""Requests that meet a deletion, a correction or a repeat of themselves."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.small_bundles import invoices

PDF = invoices(2, 1, 1)


async def split(client):
    answer = await client.post("/split", files={"file": PDF}, data={"method": "page-number"})
    return f"/bundles/{answer.json()['id']}"


@pytest.mark.anyio
async def test_request_whose_bundle_is_deleted_under_it_gets_404(in_process, monkeypatch):
    client, service = await in_process()
    local = service.files.local

    @asynccontextmanager
    async def deleting_meanwhile(key):
        if early:
            await client.delete(base)
        async with local(key) as path:
            await client.delete(base)
            yield path

    monkeypatch.setattr(service.files, "local", deleting_meanwhile)
    for early in (True, False):
        base = await split(client)
        assert (await client.put(f"{base}/ranges", json={"ranges": [[0, 4]]})).status_code == 404, early
        base = await split(client)
        assert (await client.get(f"{base}/pages/0/preview")).status_code == 404, early
    assert not list(service.settings.data_dir.glob("files/bundles/*"))


@pytest.mark.anyio
async def test_corrections_without_if_match_all_succeed_and_the_last_wins(in_process):
    client, service = await in_process()
    base = await split(client)
    wanted = [[[0, cut], [cut, 4]] for cut in (1, 2, 3)]
    answers = await asyncio.gather(*(client.put(f"{base}/ranges", json={"ranges": ranges}) for ranges in wanted))
    assert [(answer.status_code, answer.json()["ranges"]) for answer in answers] == [(200, each) for each in wanted]
    by_revision = {answer.json()["revision"]: answer.json() for answer in answers}
    assert (sorted(by_revision), (await client.get(base)).json()) == ([2, 3, 4], by_revision[4])
    assert len(list(service.settings.data_dir.rglob("*.zip"))) == 1


def test_idempotency_key_is_refused_with_another_file_or_other_options(server):
    key = {"Idempotency-Key": "month-end"}
    first = server.submit(PDF, headers=key, method="page-number").json()["id"]
    total = server.client.get("/bundles").json()["total"]
    for pdf, method, named in ((invoices(1, 3), "page-number", "another file"), (PDF, "dynamic", "other options")):
        refusal = server.submit(pdf, headers=key, method=method)
        assert (refusal.status_code, refusal.json()["code"]) == (422, "idempotency_key_reused")
        assert named in refusal.json()["detail"]
    assert server.submit(PDF, "renamed.pdf", headers=key, method="page-number").json()["id"] == first
    assert server.client.get("/bundles").json()["total"] == total


def test_idempotency_key_still_gives_a_job_that_was_split_again_with_other_options(server):
    key = {"Idempotency-Key": "split-again"}
    first = server.ended(server.submit(PDF, headers=key, method="page-number").json()["id"])["id"]
    server.client.post(f"/bundles/{first}/split", json={"blank_pages": "drop"}).raise_for_status()
    assert server.submit(PDF, headers=key, method="page-number").json()["id"] == first
