import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from standardwebhooks import Webhook

from app.errors import ServiceError
from app.service.jobs.webhooks import check_webhook_url
from app.settings import Settings
from tests.support.servers import Server, wait_for
from tests.support.small_bundles import archive_texts, invoices, joined, page_texts, scanned

SMALL, LARGE = invoices(2, 1), invoices(*[10] * 11)
SECRET = "whsec_" + "a2V5" * 8


@pytest.fixture(scope="module")
def receiver():
    """Records each message. It redirects the first of each id, which must count as a failure."""
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            again = any(headers["webhook-id"] == self.headers["webhook-id"] for _, headers, _ in messages)
            messages.append((self.path, dict(self.headers), body))
            self.send_response(204 if again else 307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{listener.server_port}", messages
        listener.shutdown()


@pytest.fixture(scope="module")
def own(tmp_path_factory, receiver):
    """A service that these tests may freeze, kill and restart."""
    settings = {"workers": 1, "max_backlog": 5, "webhook_hosts": receiver[0], "webhook_secret": SECRET}
    with Server(tmp_path_factory.mktemp("jobs"), variables={"NO_PROXY": "127.0.0.1"}, **settings) as running:
        yield running


def job_processes(server):
    """The PDF processes of jobs, whose last argument is their niceness."""
    found = []
    for child in server.children():
        with suppress(psutil.Error):
            found += [child] * (child.cmdline()[-1:] == ["10"])
    return found


def frozen(server):
    """Stop the process that does jobs' work, so that they stay `running`."""
    server.ended(server.submit(SMALL).json()["id"])
    [process] = job_processes(server)
    process.suspend()
    return process


def test_job_gives_what_split_gives(server):
    accepted = server.submit(SMALL, name="{index}", max_pages=5)
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    assert accepted.json()["progress"] == {"pages_done": 0, "pages": 3}
    assert accepted.headers["location"] == f"/bundles/{accepted.json()['id']}"
    result, direct = server.ended(accepted.json()["id"]), server.split(SMALL, max_pages=5).json()
    assert (result["ranges"], result["boundaries"]) == (direct["ranges"], direct["boundaries"])
    assert (result["documents"][0]["filename"], result["progress"]["pages_done"]) == ("001.pdf", 3)
    assert archive_texts(server.client.get(result["archive_url"]).content) == page_texts(SMALL)


def test_repeated_idempotency_key_gives_the_first_job_even_in_a_race(server):
    before = len(list(server.data_dir.glob("files/bundles/*")))
    with ThreadPoolExecutor(4) as clients:
        answers = list(clients.map(lambda _: server.submit(SMALL, headers={"Idempotency-Key": "k1"}), range(6)))
    assert len({(answer.status_code, answer.json()["id"]) for answer in answers}) == 1
    assert len(list(server.data_dir.glob("files/bundles/*"))) == before + 1


def test_job_that_cannot_succeed_fails_with_its_cause(server):
    assert server.submit(b"words").json()["code"] == "not_a_pdf"
    result = server.ended(server.submit(invoices(0, 0), blank_pages="drop").json()["id"])
    assert (result["status"], result["error"]["code"]) == ("failed", "nothing_left")
    assert server.client.get(f"/bundles/{result['id']}/archive").json()["code"] == "bundle_failed"


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://hooks.example/a", True),
        ("http://ERP.example:8443/", True),
        ("http://erp.example/", False),
        ("https://hooks.example.other.example/", False),
        ("https://hooks.example@other.example/", False),
        ("https://other.example\\@hooks.example/", False),
        ("ftp://hooks.example/", False),
        ("http://[", False),
    ],
)
def test_webhook_goes_only_to_listed_hosts(url, allowed):
    settings, accepted = Settings(webhook_hosts="hooks.example, erp.example:8443", webhook_secret=SECRET), False
    with suppress(ServiceError):
        accepted = bool(check_webhook_url(url, settings))
    assert accepted == allowed


def test_no_host_is_listed_by_default(server, receiver):
    assert server.submit(SMALL, webhook_url=f"http://{receiver[0]}/").json()["code"] == "webhook_not_allowed"


def test_webhook_is_signed_retried_and_not_redirected(own, receiver):
    address, messages = receiver
    bundle_id = own.submit(SMALL, webhook_url=f"http://{address}/hook").json()["id"]
    wait_for(lambda: len(messages) == 2)
    for path, headers, body in messages:
        Webhook(SECRET).verify(body, headers)
        assert (path, json.loads(body)["type"], json.loads(body)["data"]["id"]) == ("/hook", "bundle.done", bundle_id)
    assert messages[0][2] == messages[1][2]


def test_each_confirmation_is_announced_and_every_message_carries_the_metadata(own, receiver):
    address, messages = receiver
    result = own.ended(own.submit(SMALL, webhook_url=f"http://{address}/end", metadata='{"batch": 7}').json()["id"])
    for ranges, seen in (([[0, 3]], "1"), ([[0, 2], [2, 3]], "1"), ([[0, 1], [1, 3]], "2")):
        own.client.put(f"/bundles/{result['id']}/ranges", json={"ranges": ranges}, headers={"If-Match": seen})
    wait_for(lambda: sum(path == "/end" for path, _, _ in messages) == 6)
    events = {head["webhook-id"]: Webhook(SECRET).verify(body, head) for path, head, body in messages if path == "/end"}
    in_order = sorted(events.values(), key=lambda event: event["timestamp"])
    assert [event["type"] for event in in_order] == ["bundle.done", "bundle.confirmed", "bundle.confirmed"]
    assert [event["data"]["metadata"] for event in in_order] == [{"batch": 7}] * 3


def test_small_job_and_request_pass_large_jobs_which_can_be_cancelled(own):
    process = frozen(own)
    large = [own.submit(LARGE).json()["id"] for _ in range(3)]
    wait_for(lambda: 'queue="pdf_jobs"} 1' in own.client.get("/metrics").text)
    small = own.submit(SMALL).json()["id"]
    wait_for(
        lambda: [own.bundle(each)["status"] for each in (*large, small)] == ["running", "running", "queued", "running"]
    )
    assert own.split(SMALL).status_code == 200
    assert own.client.get(f"/bundles/{small}/archive").json()["code"] == "not_done"
    assert [own.client.delete(f"/bundles/{each}").status_code for each in large] == [204] * 3
    # Cancelling ends the step in hand, frozen as it is.
    assert own.ended(small)["status"] == "done"
    assert not process.is_running()
    assert not [each for each in large if list(own.data_dir.rglob(each))]


def test_small_job_passes_scans_of_any_length_and_the_cheaper_scan_goes_first(own):
    frozen(own)
    page = scanned(invoices(1))
    first = [own.submit(joined([page] * 60)).json()["id"] for _ in range(2)]
    wait_for(lambda: [own.bundle(each)["status"] for each in first] == ["running"] * 2)
    dear = [own.submit(joined([page] * 100)).json()["id"] for _ in range(3)]
    cheap, small = (own.submit(pdf).json()["id"] for pdf in (joined([page] * 10), SMALL))
    wait_for(lambda: own.bundle(small)["status"] == "running")
    own.client.delete(f"/bundles/{first.pop()}")
    wait_for(lambda: own.bundle(cheap)["status"] != "queued")
    assert [own.bundle(each)["status"] for each in dear] == ["queued"] * 3
    for each in (*dear, *first, cheap):
        own.client.delete(f"/bundles/{each}")
    assert own.ended(small)["status"] == "done"


def test_file_that_keeps_crashing_fails_after_three_tries(own):
    frozen(own)
    bundle_id = own.submit(SMALL).json()["id"]
    wait_for(lambda: own.bundle(bundle_id)["status"] == "running")

    def crash_until_failed():
        for process in job_processes(own):
            with suppress(psutil.Error):
                process.kill()
        return own.bundle(bundle_id)["error"]

    assert wait_for(crash_until_failed)["code"] == "worker_crashed"
    assert own.log.count(f"id={bundle_id} attempt=") == 2


def test_accepted_jobs_survive_kill_9_and_a_full_backlog_is_a_429(own):
    frozen(own)
    accepted = []
    while (answer := own.submit(SMALL)).status_code == 202:
        accepted.append(answer.json()["id"])
    assert (answer.status_code, answer.json()["code"], "retry-after" in answer.headers) == (429, "backlog_full", True)
    assert len(accepted) >= 5
    wait_for(lambda: own.bundle(accepted[0])["status"] == "running")
    own.kill()
    own.start()
    for bundle_id in accepted:
        result = own.ended(bundle_id)
        assert (result["ranges"], result["revision"]) == (own.split(SMALL).json()["ranges"], 1)
        assert archive_texts(own.client.get(result["archive_url"]).content) == page_texts(SMALL)


def test_shutdown_finishes_the_request_and_the_job_in_hand(own):
    frozen(own)
    job = own.submit(SMALL).json()["id"]
    wait_for(lambda: own.bundle(job)["status"] == "running")
    for child in (children := own.children()):
        child.suspend()
    with ThreadPoolExecutor(1) as clients:
        request = clients.submit(own.split, SMALL)
        wait_for(lambda: list(own.data_dir.glob("scratch/*/*/upload")))
        os.killpg(own.process.pid, signal.SIGTERM)
        for child in children:
            child.resume()
        assert request.result().json()["status"] == "done"
    assert own.process.wait() == 0
    assert f"id={job} status=done" in own.log
    assert not any(child.is_running() for child in children)
    assert not [path for path in (own.data_dir / "scratch").iterdir() if path.is_dir()]
