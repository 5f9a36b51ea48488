import json
import subprocess
import sys

import pytest
from typer.main import get_command

from app.api.uploads import SplitForm
from app.cli.doctor import diagnose
from app.cli.main import cli
from tests.support import servers
from tests.support.small_bundles import invoices, page_texts, ranges_of


def test_help_imports_nothing_heavy():
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "app", "--help"], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "onnxruntime", "fastapi", "dbos", "pikepdf"}
    assert "serve" in finished.stdout


@pytest.mark.parametrize("command", ["split", "watch"])
def test_every_form_field_is_an_option(command):
    options = {parameter.name for parameter in get_command(cli).commands[command].params}
    assert SplitForm.model_fields.keys() - options == {"file"}


def test_many_files_are_reported_in_order_and_a_bad_one_stops_no_other(tmp_path):
    contents = {"a/scan.pdf": invoices(2, 3), "notes.pdf": b"words", "b/scan.pdf": invoices(1, 2)}
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    files = [tmp_path / name for name in (*contents, "missing.pdf")]
    finished = servers.run("split", *files, "-o", tmp_path / "out", "--json", workers=1)

    assert finished.returncode == 1
    not_pdf, missing = finished.stderr.splitlines()
    assert "notes.pdf" in not_pdf
    assert "missing.pdf: No such file" in missing
    results = [json.loads(line) for line in finished.stdout.splitlines()]
    assert [result["ranges"] for result in results] == [ranges_of(2, 3), ranges_of(1, 2)]
    for result, name in zip(results, ("a/scan.pdf", "b/scan.pdf"), strict=True):
        parts = [tmp_path / "out" / entry["filename"] for entry in result["documents"]]
        assert [text for part in parts for text in page_texts(part)] == page_texts(contents[name])
        assert (tmp_path / name).read_bytes() == contents[name]
    assert len(list((tmp_path / "out").iterdir())) == 4


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "named"),
    [
        (["split", "a.pdf", "--method", "guess"], {}, 2, "--method"),
        (["split", "a.pdf", "--max-pages", "0"], {}, 1, "max_pages"),
        (["worker"], {"device": "cuda:99"}, 1, "cuda"),
    ],
)
def test_mistake_is_one_line_and_a_failing_status(tmp_path, arguments, settings, status, named):
    finished = servers.run(*arguments, data_dir=tmp_path, workers=1, **settings)
    assert (finished.returncode, finished.stderr.count("\n")) == (status, 1)
    assert named in finished.stderr.lower()


@pytest.mark.anyio
@pytest.mark.parametrize("healthy", [True, False])
async def test_doctor_says_what_to_fix_and_points_a_container_to_the_toolkit(tmp_path, monkeypatch, capsys, healthy):
    monkeypatch.setenv("UNBUNDLE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("UNBUNDLE_WORKERS", "1")
    if not healthy:
        monkeypatch.setenv("UNBUNDLE_ENCODER_DIR", str(tmp_path))
        (tmp_path / ".dockerenv").touch()
    assert await diagnose(root=tmp_path) == healthy
    printed = capsys.readouterr().out
    assert ("ok      split" in printed) == healthy
    assert ("FAILED  encoder" in printed) == ("NVIDIA Container Toolkit" in printed) == (not healthy)
