import asyncio
import json
import shlex
from contextlib import suppress
from pathlib import Path

import pytest

from app.cli.commands.watch import parse_watches
from app.errors import ServiceError
from app.service.watching import ServiceQueue
from app.store import deliveries
from app.watch.delivery import Folders
from app.watch.watcher import Watcher
from tests.support.servers import Server, wait_for
from tests.support.small_bundles import invoices, page_texts, ranges_of

# Its one document is over `--max-pages`, so it needs review. Its last page is blank.
DOUBTFUL = invoices(3, 0)
OPTIONS = "--max-pages 2 --blank-pages drop --name '{source}/post-{pages}' --metadata '{\"tray\": 2}'"


class KilledError(BaseException):
    pass


def delivered(outbox):
    return {str(path.relative_to(outbox)): len(page_texts(path)) for path in outbox.rglob("*.pdf")}


def test_confirmed_bundle_is_delivered_once_with_the_watcher_s_options_and_becomes_an_example(tmp_path):
    (inbox := tmp_path / "in; box").mkdir()
    outbox = tmp_path / "out"
    watch = f"{shlex.quote(str(inbox))} {outbox} --settle 0.1 {OPTIONS}"
    with Server(tmp_path, "--watch", watch, workers=1) as server:
        (inbox / "sure.pdf").write_bytes(invoices(1))
        (inbox / "doubtful.pdf").write_bytes(DOUBTFUL)
        wait_for(lambda: (inbox / "done/sure.pdf").exists() and (inbox / "review/doubtful.pdf").exists())
        assert delivered(outbox) == {"sure/post-001-001.pdf": 1}
        [waiting] = server.client.get("/bundles").json()["items"]
        result = server.bundle(waiting["id"])
        assert (result["filename"], result["needs_review"], result["metadata"]) == ("doubtful.pdf", True, {"tray": 2})
        assert waiting["metadata"] == {"tray": 2}
        assert "watched folder" in result["warnings"][0]
        assert waiting["id"] in (inbox / "review/doubtful.pdf.txt").read_text()

        server.client.put(f"/bundles/{waiting['id']}/ranges", json={"ranges": [[0, 4]]}).raise_for_status()
        wait_for((inbox / "done/doubtful.pdf").exists)
        assert [item["id"] for item in server.admin.get("/admin/examples").json()["items"]] == [waiting["id"]]
        assert server.stop() == 0
    assert delivered(outbox) == {"sure/post-001-001.pdf": 1, "doubtful/post-001-004.pdf": 3}
    assert (list((inbox / "review").iterdir()), list(outbox.glob(".*"))) == ([], [])


class Office:
    """A watcher that is polled by hand, and can be started anew as after a crash."""

    def __init__(self, client, service, folder):
        self.client, self.service, self.inbox, self.outbox = client, service, folder / "in", folder / "out"
        self.inbox.mkdir(parents=True)

    async def run(self, dead=lambda: False):
        [watch] = parse_watches([f"{self.inbox} {self.outbox} --settle 0 --method every --every 3 --max-pages 2"])
        queue = ServiceQueue(self.service)
        watcher = Watcher(watch, queue.propose, asyncio.Semaphore(), queue=queue)
        with watch.folders.claimed():
            for _ in range(4):
                if dead():
                    break
                await watcher.poll()
                await watcher.idle()

    async def queue(self):
        return [item["id"] for item in (await self.client.get("/bundles?needs_review=true")).json()["items"]]

    async def confirm(self, *lengths):
        [waiting] = await self.queue()
        (await self.client.put(f"/bundles/{waiting}/ranges", json={"ranges": ranges_of(*lengths)})).raise_for_status()
        return waiting

    async def receive(self):
        (self.inbox / "scan.pdf").write_bytes(invoices(3))
        await self.run()


@pytest.fixture
async def offices(in_process, tmp_path):
    client, service = await in_process()
    return (Office(client, service, tmp_path / str(number)) for number in range(100))


async def run_until_killed(office, steps, monkeypatch):
    """Let the watcher rename or remove `steps` files in its folders, and no more. True if it wanted more."""
    taken = []

    def mortal(step):
        def run(path, *more, **named):
            if path.is_relative_to(office.inbox.parent):
                taken.append(path)
                if len(taken) > steps:
                    raise KilledError
            return step(path, *more, **named)

        return run

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(Path, name, mortal(getattr(Path, name)))
        patch.setattr(Folders, "unstage", lambda *given, unstage=Folders.unstage: len(taken) > steps or unstage(*given))
        with suppress(KilledError):
            await office.run(dead=lambda: len(taken) > steps)
    return len(taken) > steps


@pytest.mark.anyio
async def test_bundle_is_queued_once_and_delivered_once_wherever_the_service_is_killed(offices, monkeypatch):
    for steps, office in enumerate(offices):
        (office.inbox / "scan.pdf").write_bytes(invoices(3))
        killed = await run_until_killed(office, steps, monkeypatch)
        await office.run()
        await office.confirm(1, 2)
        killed |= await run_until_killed(office, steps, monkeypatch)
        consumed = list(delivered(office.outbox).items())
        for path in office.outbox.glob("*.pdf"):
            path.unlink()
        await office.run()
        assert sorted([*consumed, *delivered(office.outbox).items()]) == [("scan-001.pdf", 1), ("scan-002.pdf", 2)]
        assert [str(path.relative_to(office.inbox)) for path in office.inbox.rglob("scan*")] == ["done/scan.pdf"]
        assert await office.queue() == []
        if not killed:
            break
    assert steps > 8


@pytest.mark.anyio
async def test_what_becomes_of_a_waiting_bundle_and_its_original(offices):
    office = next(offices)
    await office.receive()
    bundle_id = await office.confirm(3)
    (office.inbox / "review/scan.pdf").unlink()
    await office.run()
    await office.client.put(f"/bundles/{bundle_id}/ranges", json={"ranges": ranges_of(1, 2)})
    await office.run()
    assert delivered(office.outbox) == {"scan-001.pdf": 3}, "removed original, and a second correction"

    office = next(offices)
    await office.receive()
    await office.confirm(3)
    (office.inbox / "review/scan.pdf").write_bytes(invoices(3, 1))
    await office.run()
    assert delivered(office.outbox) == {}, "the original grew after the clerk saw it"
    await office.confirm(3, 1)
    await office.run()
    assert delivered(office.outbox) == {"scan-001.pdf": 3, "scan-002.pdf": 1}

    office = next(offices)
    await office.receive()
    await office.client.delete(f"/bundles/{(await office.queue())[0]}")
    await office.run()
    assert (await office.queue(), delivered(office.outbox)) == ([], {}), "deleted from the queue"
    assert "unbundle split" in (office.inbox / "review/scan.pdf.txt").read_text()


@pytest.mark.anyio
async def test_confirmation_is_carried_out_though_its_bundle_is_erased_first(offices):
    office = next(offices)
    await office.receive()
    [waiting] = await office.queue()
    address, typed = f"/bundles/{waiting}", [{"title": "Secret title"}, {}]
    correction = {"ranges": ranges_of(1, 2), "moves": [{"page": 2, "document": 0}], "documents": typed}
    (await office.client.put(f"{address}/ranges", json=correction)).raise_for_status()
    (await office.client.delete(address)).raise_for_status()
    assert not [path for path in office.service.settings.data_dir.glob("*.sqlite*") if b"Secret" in path.read_bytes()]
    await office.run()
    await office.run()
    assert delivered(office.outbox) == {"scan-001.pdf": 2, "scan-002.pdf": 1}
    assert "erased before it was delivered" in (office.inbox / "done/scan.pdf.txt").read_text()
    assert not await office.service.database.run(deliveries.is_owed, waiting)


@pytest.mark.anyio
async def test_bundle_waits_in_the_queue_until_it_is_delivered(offices):
    office = next(offices)
    await office.receive()
    address = f"/bundles/{(await office.queue())[0]}"
    before = (await office.client.get(address)).json()
    await office.client.get(before["archive_url"])
    assert (await office.client.get(address)).json() == before, "a download is no delivery"

    waiting = await office.confirm(3)
    await office.client.post(f"{address}/split", json={"every": 1})
    await office.run()
    assert (await office.queue(), delivered(office.outbox)) == ([waiting], {}), "split again before its delivery"

    (office.inbox / "review/scan.pdf").rename(office.inbox / "scan.pdf")
    await office.run()
    assert await office.confirm(3) != waiting, "moved back, to be tried again"
    await office.run()
    assert delivered(office.outbox) == {"scan-001.pdf": 3}


def test_setting_names_several_folders_each_with_its_options(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    first, second = parse_watches([f"{tmp_path}/a {tmp_path}/out {OPTIONS}; {tmp_path}/b {tmp_path}/out --settle 2"])
    assert (first.order.options.max_pages, second.order.options.max_pages, second.settle) == (2, None, 2)
    assert json.loads(first.arguments[first.arguments.index("--metadata") + 1]) == first.order.metadata
    assert parse_watches([""]) == []


@pytest.mark.parametrize("text", ["{0}", "{0}/none out", "{0} out --colour", "{0} out --every 2", "'", "{0} a; {0} b"])
def test_watch_that_cannot_work_stops_the_start(tmp_path, text):
    with pytest.raises(ServiceError, match="UNBUNDLE_WATCH"):
        parse_watches([text.format(tmp_path)])
