import asyncio
import errno
import json
import os
import signal
import subprocess

import pytest

from app.cli import batch
from app.cli.active_model import open_active_model
from app.errors import ServiceError
from app.pipeline.request import SplitRequest
from app.pipeline.run import Pipeline
from app.settings import Settings
from app.store.checkpoints import version_of
from model.values import Method, SplitOptions
from tests.app.test_model_versions import stored
from tests.support import servers
from tests.support.small_bundles import invoices

EVERY_PAGE = SplitRequest(SplitOptions(method=Method.EVERY, every=1))


@pytest.fixture
def files(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.pdf").write_bytes(invoices(1))
    return [tmp_path / f"{name}.pdf" for name in "abc"]


def test_stopped_command_leaves_nothing_hidden_and_clears_up_after_a_killed_one(tmp_path, files):
    output, seen = tmp_path / "out", set()
    command = servers.command("split", *files * 50, "-o", output, "--method=every", "--every=1", "--json")
    for number in (signal.SIGKILL, signal.SIGTERM):
        with subprocess.Popen(
            command, env=servers.environment(workers=1), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            first = process.stdout.readline()
            process.send_signal(number)
            printed, complaints = first + process.stdout.read(), process.stderr.read()
        written = {path.name for path in output.glob("*.pdf")} - seen
        seen |= written
    assert process.returncode == 143
    assert not list(output.glob(".*"))
    assert {json.loads(line)["documents"][0]["filename"] for line in printed.splitlines()} == written
    assert complaints.count("Not split") == 150 - len(written)


@pytest.mark.anyio
async def test_full_disk_fails_only_the_files_that_do_not_fit(tmp_path, files, monkeypatch, capsys):
    def place(parts, output, place=batch.place):
        if parts[0][0].startswith("a"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return place(parts, output)

    monkeypatch.setattr(batch, "place", place)
    assert await batch.split_files(Settings(workers=1), files, tmp_path / "out", EVERY_PAGE, False, False) == 1
    printed = capsys.readouterr()
    assert "a.pdf: The disk is full" in printed.err
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["b-001.pdf", "c-001.pdf"]
    assert "b-001.pdf" in printed.out and "c-001.pdf" in printed.out


@pytest.mark.anyio
async def test_parts_written_before_a_failure_that_stops_all_are_reported(tmp_path, files, monkeypatch, capsys):
    async def split_file(self, path, *more, split_file=Pipeline.split_file):
        while path.name == "a.pdf":
            if (tmp_path / "out/b-001.pdf").exists():
                raise ServiceError("ocr_unavailable", "No OCR.")
            await asyncio.sleep(0.01)
        return await split_file(self, path, *more)

    monkeypatch.setattr(Pipeline, "split_file", split_file)
    with pytest.raises(ServiceError, match="No OCR"):
        await batch.split_files(Settings(workers=1), files[:2], tmp_path / "out", EVERY_PAGE, False, False)
    printed = capsys.readouterr()
    assert ("a.pdf: Not split" in printed.err, "b-001.pdf" in printed.out) == (True, True)


def test_names_that_are_not_utf_8_are_split(tmp_path):
    (folder := tmp_path / os.fsdecode(b"B\xfcro")).mkdir()
    (file := folder / os.fsdecode(b"M\xe4rz.pdf")).write_bytes(invoices(1, 1))
    finished = servers.run("split", file, "-o", folder, "--ranges=[[0,1],[1,2]]", workers=1)
    assert finished.returncode == 0, finished.stderr
    assert sorted(path.name for path in folder.glob("*-*")) == ["März-001.pdf", "März-002.pdf"]


@pytest.mark.anyio
@pytest.mark.parametrize("url", [None, "sqlite:///{}/other.sqlite"])
async def test_looking_for_the_active_model_makes_no_database(tmp_path, url):
    settings = Settings(data_dir=tmp_path, database_url=url and url.format(tmp_path))
    with open_active_model(settings, tmp_path) as model:
        assert await model.checkpoint() == settings.checkpoint
    assert not list(tmp_path.iterdir())


@pytest.mark.anyio
async def test_split_uses_the_active_version_and_a_watcher_follows_a_rollback(in_process, tmp_path, files, capsys):
    _, service = await in_process()
    await service.checkpoints.activate(version := await stored(service, 1))
    assert await batch.split_files(service.settings, files[:1], tmp_path / "out", SplitRequest(), True, True) == 0
    assert json.loads(capsys.readouterr().out)["model"] == version
    with open_active_model(service.settings, tmp_path) as model:
        assert await version_of(await model.checkpoint()) == version
        await service.checkpoints.activate(await version_of(service.settings.checkpoint))
        assert await model.checkpoint() == service.settings.checkpoint
