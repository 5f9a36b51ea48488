from contextlib import ExitStack

from tests.support.servers import Server, Worker, wait_for
from tests.support.small_bundles import archive_texts, invoices, page_texts
from tests.support.store_servers import postgres, s3

PDF = invoices(2, 3, 1)


def test_dead_worker_s_jobs_are_taken_over_and_any_replica_answers(tmp_path):
    with ExitStack() as stack:
        database_url = stack.enter_context(postgres())
        storage_url, variables, bucket = stack.enter_context(s3())
        shared = {"database_url": database_url, "storage_url": storage_url, "variables": variables, "workers": 1}
        shared["takeover_seconds"] = 3
        first, second = (Server(tmp_path / name, run_jobs=False, **shared) for name in ("first", "second"))
        doomed, survivor = (Worker(tmp_path / name, **shared) for name in ("doomed", "survivor"))
        # Together, so that they also race to migrate the empty database.
        for program in (first, second, doomed):
            stack.callback(program.start(wait=False).kill)
        for program in (first, second, doomed):
            program.wait_until_ready()

        for child in doomed.children():
            child.suspend()
        ids = [first.submit(PDF, headers={"Idempotency-Key": f"key-{n}"}).json()["id"] for n in range(7)]
        assert second.submit(PDF, headers={"Idempotency-Key": "key-0"}).json()["id"] == ids[0]
        wait_for(lambda: second.bundle(ids[0])["status"] == "running")
        stack.enter_context(survivor)
        expected = second.ended(ids[-1])["ranges"]
        assert expected
        doomed.kill()

        for bundle_id in ids:
            result = second.ended(bundle_id)
            assert (result["status"], result["ranges"], result["revision"]) == ("done", expected, 1)
            assert archive_texts(first.client.get(result["archive_url"]).content) == page_texts(PDF)
            assert wait_for(lambda bundle_id=bundle_id: survivor.log.count(f"id={bundle_id} status=done")) == 1
        wait_for(lambda: len(bucket.find(f"{storage_url}/bundles")) == 2 * len(ids))

        base = f"/bundles/{first.split(PDF).json()['id']}"
        assert second.client.get(f"{base}/pages/0/preview").headers["content-type"] == "image/jpeg"
        assert second.client.put(f"{base}/ranges", json={"ranges": [[0, 5], [5, 6]]}).status_code == 200
        assert page_texts(first.client.get(f"{base}/documents/1").content) == page_texts(PDF)[5:]
        assert first.client.get("/bundles", params={"order": "least_sure"}).json()["total"] == 8
        assert second.client.delete(base).status_code == 204
        assert (first.client.get(base).status_code, bucket.find(storage_url + base)) == (404, [])
        assert survivor.stop() == 0
