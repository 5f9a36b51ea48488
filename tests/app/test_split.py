import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import pikepdf
import pytest
from PIL import Image

from tests.support.print_runs import print_run
from tests.support.small_bundles import archive_texts, encrypted, invoices, mutated, page_texts, ranges_of, unzipped

BUNDLE = invoices(2, 1, 3)
ZIP = {"Accept": "application/zip"}
CASES = Path(__file__).parents[3] / "shared/cases/input"


def test_bundle_is_split_into_its_documents(server):
    result = server.split(BUNDLE).json()
    assert (result["status"], result["pages"], result["ranges"]) == ("done", 6, ranges_of(2, 1, 3))
    assert [(entry["first_page"], entry["last_page"], entry["filename"]) for entry in result["documents"]] == [
        (1, 2, "scan-001.pdf"),
        (3, 3, "scan-002.pdf"),
        (4, 6, "scan-003.pdf"),
    ]
    assert [entry["before"] for entry in result["boundaries"] if entry["cut"]] == [2, 3]
    assert result["model"]
    assert server.bundle(result["id"]) == result


def test_archive_and_documents_hold_every_page_in_order(server):
    result = server.split(BUNDLE).json()
    archive = server.client.get(result["archive_url"])
    assert archive.headers["content-type"] == "application/zip"
    assert archive_texts(archive.content) == page_texts(BUNDLE)
    manifest, parts = unzipped(archive.content)
    assert manifest == result
    assert [server.client.get(entry["url"]).content for entry in result["documents"]] == list(parts.values())


def test_one_document_comes_back_unchanged_in_a_zip(server):
    pdf = invoices(2)
    assert unzipped(server.split(pdf, headers=ZIP).content)[1] == {"scan-001.pdf": pdf}


def test_long_bundle_read_in_many_slices_keeps_its_order(server):
    pdf = invoices(*[3, 4] * 10)
    response = server.split(pdf, headers=ZIP, method="page-number")
    assert unzipped(response.content)[0]["ranges"] == ranges_of(*[3, 4] * 10)
    assert archive_texts(response.content) == page_texts(pdf)


@pytest.mark.parametrize(
    ("fields", "lengths"),
    [
        ({"method": "every", "every": 4}, (4, 2)),
        ({"method": "page-number"}, (2, 1, 3)),
        ({"ranges": "[[0,1],[1,6]]"}, (1, 5)),
        ({"max_pages": 1}, (1,) * 6),
        ({"document_count": 1}, (6,)),
        ({"cut_before": [1, 5], "join_before": [3]}, (1, 1, 3, 1)),
    ],
)
def test_options_reach_the_decoder(server, fields, lengths):
    assert server.split(BUNDLE, **fields).json()["ranges"] == ranges_of(*lengths)


def test_dropped_blank_page_is_listed_and_left_out(server):
    manifest, parts = unzipped(server.split(invoices(1, 0, 2), headers=ZIP, blank_pages="drop").content)
    assert [(entry["range"], entry["dropped_pages"]) for entry in manifest["documents"]] == [
        ([0, 2], [1]),
        ([2, 4], []),
    ]
    assert [len(page_texts(part)) for part in parts.values()] == [1, 2]


@pytest.mark.parametrize(
    ("fields", "code", "named"),
    [
        ({"max_pages": 0}, "invalid_option", "max_pages"),
        ({"maxpages": 3}, "invalid_option", "maxpages"),
        ({"method": "guess"}, "invalid_option", "method"),
        ({"method": "threshold", "threshold": "nan"}, "invalid_option", "threshold"),
        ({"name": "{owner}"}, "invalid_option", "name"),
        ({"ranges": "0-2"}, "invalid_ranges", "ranges"),
        ({"ranges": "[[0,true],[1,6]]"}, "invalid_ranges", "ranges"),
        ({"ranges": "[[0,2]]"}, "invalid_ranges", "6"),
        ({"cut_before": 2, "join_before": 2}, "contradictory_constraints", "2"),
    ],
)
def test_bad_option_is_a_problem_that_names_it(server, fields, code, named):
    response = server.split(BUNDLE, **fields)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["code"] == code
    assert named in response.json()["detail"]


@pytest.mark.parametrize(
    ("content", "code"),
    [(b"", "empty_file"), (b"<html>502</html>", "not_a_pdf"), (BUNDLE[: len(BUNDLE) // 2], "incomplete_file")],
    ids=["empty", "html", "cut-off"],
)
def test_bad_file_is_a_problem_that_names_the_cause(server, content, code):
    response = server.split(content)
    assert (response.status_code, response.json()["code"]) == (422, code)


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("POST", "/split", {}, 422),
        ("POST", "/split", {"content": b"x", "headers": {"content-type": "multipart/form-data"}}, 400),
        ("GET", "/split", {}, 405),
        ("GET", "/nowhere", {}, 404),
        ("GET", "/bundles/%00", {}, 404),
    ],
)
def test_errors_of_the_framework_are_problems_too(server, method, path, options, status):
    response = server.client.request(method, path, **options)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")


def test_upload_name_reaches_headers_and_archive_as_plain_text(server):
    response = server.split(BUNDLE, filename="..\\..\\März: 請求?.pdf", headers=ZIP)
    disposition = unquote(response.headers["content-disposition"])
    assert disposition == "attachment; filename=\"Marz_ __.zip\"; filename*=utf-8''März_ 請求.zip"
    assert next(iter(unzipped(response.content)[1])) == "März_ 請求-001.pdf"


def test_tiff_is_split_and_previewed(server):
    tiff, page = io.BytesIO(), Image.new("1", (400, 560), 1)
    page.save(tiff, "TIFF", save_all=True, append_images=[page], dpi=(50, 50))
    result = server.split(tiff.getvalue(), filename="fax.tif", ranges="[[0,1],[1,2]]").json()
    assert [entry["filename"] for entry in result["documents"]] == ["fax-001.pdf", "fax-002.pdf"]
    assert server.client.get(f"/bundles/{result['id']}/pages/1/preview").status_code == 200


def test_protected_file_gives_protected_parts_and_leaves_no_secret(server):
    password, pdf = "open-sesame-41", invoices(*[1] * 44, 2)
    locked, last_reference = encrypted(pdf, password), "INV-8728"
    assert server.split(locked).json()["code"] == "password_required"
    assert server.split(locked, password="guess").json()["code"] == "wrong_password"
    result = server.split(locked, password=password).json()
    assert result["documents"][-1]["reference"] == last_reference

    archive = server.client.get(result["archive_url"]).content
    assert archive_texts(archive, password) == page_texts(pdf)
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(unzipped(archive)[1]["scan-001.pdf"]))
    stored = b"".join(path.read_bytes() for path in server.folder.rglob("*") if path.is_file())
    assert password.encode() not in stored
    assert last_reference.encode() not in stored


@pytest.mark.parametrize(("password", "name"), [(None, "1-salaries.csv"), ("secret", "1-attachment.pdf")])
def test_attachment_with_no_owner_goes_beside_the_parts_and_is_named_only_if_not_encrypted(server, password, name):
    upload = io.BytesIO()
    with pikepdf.open(io.BytesIO(BUNDLE)) as pdf:
        pdf.attachments["../salaries.csv"] = pikepdf.AttachedFileSpec(pdf, b"1,2", filename="../salaries.csv")
        pdf.save(upload, encryption=password and pikepdf.Encryption(user=password, owner=password))
    archive = server.split(upload.getvalue(), headers=ZIP, password=password or "").content
    manifest, files = unzipped(archive)
    assert manifest["attachments"] == list(files)[3:] == [f"attachments/{name}"]
    assert any("attachment" in warning for warning in manifest["warnings"])
    assert (b"salaries" in archive) == (password is None)


def test_protected_file_is_refused_wherever_it_would_be_stored_or_opened_again(server):
    locked = encrypted(BUNDLE, "secret")
    base = f"/bundles/{server.split(locked, password='secret').json()['id']}"
    refusals = [
        server.submit(locked, password="secret"),
        server.submit(locked),
        server.client.get(f"{base}/pages/0/preview"),
        server.client.put(f"{base}/ranges", json={"ranges": [[0, 6]]}),
    ]
    assert {(response.status_code, response.json()["code"]) for response in refusals} == {(409, "password_protected")}
    assert server.split(locked, password="secret", name="{title}").json()["code"] == "invalid_option"


def test_mutated_files_are_split_or_refused_and_leave_nothing_behind(server):
    with ThreadPoolExecutor(2) as clients:
        statuses = set(clients.map(lambda seed: server.split(mutated(BUNDLE, seed)).status_code, range(40)))
    assert 200 in statuses
    assert statuses <= {200, 413, 422}
    assert not list(server.data_dir.glob("scratch/*/*/upload"))


def test_log_has_the_request_id_and_nothing_from_the_request(server):
    request_id = server.split(BUNDLE, filename="salary-of-x.pdf").headers["x-request-id"]
    server.client.get("/health")
    assert f"request={request_id} POST /split 200" in server.log
    assert "salary" not in server.log
    assert "Harbour" not in server.log


def test_metrics_count_pages_stages_queues_batches_and_reviews(server):
    def pages():
        return float(server.client.get("/metrics").text.split("\nunbundle_pages_total ")[1].split()[0])

    before = pages()
    server.split(BUNDLE)
    assert pages() >= before + 6
    text = server.client.get("/metrics").text
    for series in ('stage="read"', 'stage="split"', 'queue="jobs"', "batch_size_count", "bundles_total{needs_review="):
        assert series in text


def test_printed_separator_sheet_cuts(server):
    merged, printed = io.BytesIO(), server.client.get("/separator-sheet").content
    with pikepdf.open(io.BytesIO(invoices(2))) as pdf, pikepdf.open(io.BytesIO(printed)) as sheet:
        pdf.pages.insert(1, sheet.pages[0])
        pdf.save(merged)
    assert server.split(merged.getvalue()).json()["ranges"] == [[0, 1], [1, 3]]


@pytest.mark.skipif(not CASES.is_dir(), reason="the shared cases are absent")
def test_shared_input_cases(server):
    refused = {
        "empty": "empty_file",
        "html-error-page": "not_a_pdf",
        "no-pages": "no_pages",
        "cut-off-upload": "incomplete_file",
        "user-password": "password_required",
    }
    for path in CASES.glob("*.pdf"):
        result = server.split(path.read_bytes()).json()
        if path.stem in refused:
            assert result["code"] == refused[path.stem]
        else:
            assert result["pages"] == 3
            assert path.stem == "poster-sized-page" or result["ranges"] == [[0, 2], [2, 3]], path.stem


def test_key_cuts_names_and_survives_a_correction(server):
    run = print_run(2, count=3, longer=1, backs=False)
    result = server.split(run.pdf, key=run.label, review_below=0).json()
    keys = [run.owners[start] for start, _ in run.ranges]
    assert [tuple(pages) for pages in result["ranges"]] == run.ranges
    assert [(entry["key"], entry["needs_review"]) for entry in result["documents"]] == [(key, False) for key in keys]

    ranges = [[0, 1], [1, run.ranges[0][1]], *run.ranges[1:]]
    corrected = server.client.put(f"/bundles/{result['id']}/ranges", json={"ranges": ranges}).json()
    assert [entry["key"] for entry in corrected["documents"]] == [keys[0], *keys]

    refused = server.split(run.pdf, key="Shoe size")
    assert (refused.status_code, refused.json()["code"]) == (422, "key_not_found")
    assert result["keys"][0] in refused.json()["detail"]
