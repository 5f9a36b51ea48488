import importlib
import io
import json
import subprocess
import sys
from pathlib import Path

from app.api.application import describe_app
from tests.support.servers import ADMIN_KEY, ROOT
from tests.support.small_bundles import archive_texts, invoices, page_texts, ranges_of

SPECIFICATION = ROOT / "openapi/openapi.json"


def test_committed_specification_is_the_code_s():
    remedy = "run: python -m app.api.export_specification > openapi/openapi.json"
    assert json.loads(SPECIFICATION.read_text()) == describe_app().openapi(), remedy


def test_generated_client_uploads_reads_ranges_and_downloads(server, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    generate = [sys.executable, "-m", "openapi_python_client", "generate", "--meta=none", "--fail-on-warning"]
    places = ["--path", SPECIFICATION, "--output-path", tmp_path / "generated", "--config", tmp_path / "config.json"]
    subprocess.run([*generate, *places], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, types, split, download = (
        importlib.import_module(f"generated{name}")
        for name in ("", ".models", ".types", ".api.bundles.split_bundle", ".api.bundles.download_archive")
    )
    client, pdf = package.Client(server.url, httpx_args={"trust_env": False}), invoices(2, 3)

    def form(content):
        return models.SplitForm(file=types.File(io.BytesIO(content), "post.pdf"), max_pages=9, cut_before=[1])

    result = split.sync(client=client, body=form(pdf))
    assert result.ranges == ranges_of(1, 1, 3)
    assert archive_texts(download.sync(result.id, client=client).payload.read()) == page_texts(pdf)
    assert split.sync(client=client, body=form(b"words")).code == "not_a_pdf"
    bare = models.SplitForm(file=types.File(io.BytesIO(pdf)), max_pages=None, threshold=None, ranges=None, name=None)
    assert split.sync(client=client, body=bare).documents[0].filename == "bundle-001.pdf"


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_specification(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", SPECIFICATION, "--url", server.url]
    options = ["--checks", checks, "--max-examples=8", "--seed=1", "--phases=examples,coverage,fuzzing"]
    # Admin routes are left out: they would change the model under the tests that share this server.
    scope = ["--exclude-path-regex=^/admin", "--suppress-health-check=all", "-H", f"Authorization: Bearer {ADMIN_KEY}"]
    finished = subprocess.run([*command, *options, *scope], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stdout
