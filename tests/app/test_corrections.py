import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pikepdf
import pytest
from PIL import Image

from tests.support.small_bundles import encrypted, invoices, page_texts, ranges_of, unzipped

PDF = invoices(2, 1, 3)
TEXTS = page_texts(PDF)
RANGES = ranges_of(2, 1, 3)


def split(server, pdf=PDF, **fields):
    return server.split(pdf, **({"ranges": json.dumps(RANGES)} | fields)).json()


def put(server, bundle, headers=None, **correction):
    body = {"ranges": bundle["ranges"]} | correction
    return server.client.put(f"/bundles/{bundle['id']}/ranges", json=body, headers=headers)


def parts_of(server, bundle):
    return unzipped(server.client.get(bundle["archive_url"]).content)[1]


def pages_of(server, bundle, password=None):
    return [[TEXTS.index(text) for text in page_texts(part, password)] for part in parts_of(server, bundle).values()]


def taught(server, example_id):
    """The labels and the file that a retraining gets for an example."""
    with zipfile.ZipFile(io.BytesIO(server.admin.get("/admin/examples/archive").content)) as archive:
        return json.loads(archive.read(f"{example_id}.json")), archive.read(f"{example_id}.pdf")


@pytest.fixture(autouse=True)
def _leaving_nothing(server):
    before = {item["id"] for item in server.client.get("/bundles?limit=1000").json()["items"]}
    yield
    for item in server.client.get("/bundles?limit=1000").json()["items"]:
        if item["id"] not in before:
            server.client.delete(f"/bundles/{item['id']}")


def test_fields_and_names_are_corrected_kept_and_taught(server):
    bundle = split(server, name="{index} {reference}")
    first = {"kind": "Time Sheet", "issuer": " Müller\n& Co ", "date": "2026-02-27", "reference": "R/1", "title": None}
    result = put(server, bundle, documents=[first, {"filename": "..\\Mine.PDF"}, {}]).json()
    said = {"kind": "time_sheet", "issuer": "Müller & Co", "date": "2026-02-27", "reference": "R/1", "title": None}
    assert said.items() <= result["documents"][0].items()
    assert [entry["corrected"] for entry in result["documents"]] == [sorted(said), ["filename"], []]
    assert list(parts_of(server, result)) == ["001 R_1.pdf", "_Mine.pdf", bundle["documents"][2]["filename"]]
    labels, pdf = taught(server, bundle["id"])
    assert (labels["fields"], "kinds" in labels, pdf) == ([said, {}, {}], False, PDF)
    assert {"time_sheet", "payslip", "other"} <= set(server.client.get("/kinds").json()["items"])
    assert result["documents"][0]["field_confidence"] == dict.fromkeys(said.keys() - {"title"}, 1.0)

    joined = put(server, bundle, ranges=ranges_of(2, 4), documents=[{}, {"kind": "letter"}]).json()
    assert [entry["filename"] for entry in joined["documents"]] == ["001 R_1.pdf", "_Mine.pdf"]
    assert taught(server, bundle["id"])[0]["kinds"] == ["time_sheet", "letter"]
    reset = put(server, joined, documents=[{}, {"filename": None}]).json()
    assert reset["documents"][1]["filename"] == bundle["documents"][1]["filename"]


def test_swapped_pages_are_moved_and_teach_the_cuts_of_the_mended_bundle(server):
    with pikepdf.open(io.BytesIO(PDF)) as pdf, pikepdf.new() as swapped:
        swapped.pages.extend(pdf.pages[index] for index in (0, 4, 2, 3, 1, 5))
        swapped.save(file := io.BytesIO())
    bundle = split(server, file.getvalue())
    moves = [{"page": 4, "document": 0, "before": None}, {"page": 1, "document": 2, "before": 5}]
    result = put(server, bundle, moves=moves).json()
    assert (result["ranges"], result["moves"]) == (RANGES, moves)
    assert pages_of(server, result) == [[0, 1], [2], [3, 4, 5]]
    assert bundle["warnings"]
    assert result["warnings"] == []
    labels, example = taught(server, bundle["id"])
    assert (labels["ranges"], page_texts(example)) == (RANGES, TEXTS)
    assert pages_of(server, put(server, result, ranges=ranges_of(3, 3)).json()) == [[0, 1, 2], [3, 4, 5]]


def test_pages_are_left_out_put_back_and_turned(server):
    bundle = server.split(invoices(1, 0, 2, 1), blank_pages="drop", ranges="[[0,2],[2,4],[4,5]]").json()
    assert (bundle["empty_pages"], bundle["documents"][0]["dropped_pages"]) == ([1], [1])
    result = put(server, bundle, dropped_pages=[4], turns=[{"page": 3, "degrees": 90}]).json()
    assert [(entry["range"], entry["dropped_pages"]) for entry in result["documents"]] == [([0, 2], []), ([2, 5], [4])]
    for answer in (result, put(server, result).json()):
        parts = [pikepdf.open(io.BytesIO(part)) for part in parts_of(server, answer).values()]
        assert [[int(page.get("/Rotate", 0)) for page in part.pages] for part in parts] == [[0, 0], [0, 90]]
    labels, example = taught(server, bundle["id"])
    assert (labels["ranges"], len(page_texts(example))) == (ranges_of(2, 2), 4)
    turned = server.client.get(f"/bundles/{bundle['id']}/pages/3/preview?width=200&turn=90")
    width, height = Image.open(io.BytesIO(turned.content)).size
    assert (width, height < width, turned.headers["cache-control"]) == (200, True, "no-store")


def test_leaving_pages_out_keeps_the_bundles_own_title_from_the_part_that_remains(server):
    with pikepdf.open(io.BytesIO(PDF)) as pdf:
        pdf.docinfo["/Title"] = "Salary of J. Doe"
        pdf.save(file := io.BytesIO())
    bundle = split(server, file.getvalue(), ranges="[[0,6]]")
    for correction in ({"dropped_pages": [0, 1]}, {"ranges": ranges_of(2, 4), "dropped_pages": []}):
        for part in parts_of(server, put(server, bundle, **correction).json()).values():
            assert "/Title" not in pikepdf.open(io.BytesIO(part)).docinfo


def test_only_the_parts_that_changed_are_written_again(server):
    # Each encryption has a salt of its own, so a part that was written again differs.
    bundle = split(server, encrypted(PDF, "secret"), password="secret")
    before = list(parts_of(server, bundle).values())
    result = put(server, bundle, {"Bundle-Password": "secret"}, ranges=ranges_of(2, 1, 1, 2)).json()
    assert list(parts_of(server, result).values())[:2] == before[:2]
    assert pages_of(server, result, "secret") == [[0, 1], [2], [3], [4, 5]]


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ({"documents": [{}]}, "one object for each"),
        ({"documents": [{"date": "27.02.2026"}, {}, {}]}, "date"),
        ({"documents": [{"filename": "SCAN-002"}, {}, {}]}, "Documents 1 and 2"),
        ({"dropped_pages": [6]}, "numbered 0 to 5"),
        ({"dropped_pages": list(range(6))}, "Every page is left out"),
        ({"turns": [{"page": 0, "degrees": 45}]}, "degrees"),
        ({"moves": [{"page": 0, "document": 3}]}, "document 3"),
        ({"moves": [{"page": 0, "document": 1, "before": 3}]}, "not in range 1"),
        ({"moves": [{"page": 0, "document": 1}, {"page": 0, "document": 2}]}, "twice"),
    ],
)
def test_faulty_corrections_are_refused_with_the_cause_and_change_nothing(server, correction, cause):
    bundle = split(server)
    answer = put(server, bundle, **correction)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True), answer.text
    assert server.bundle(bundle["id"]) == bundle


def test_corrections_that_name_no_revision_both_succeed_and_one_racing_a_deletion_finds_nothing(server):
    bundle = split(server)
    with ThreadPoolExecutor(2) as people:
        answers = people.map(lambda first: put(server, bundle, ranges=ranges_of(first, 6 - first)), (1, 5))
        assert sorted(answer.json()["revision"] for answer in answers) == [2, 3]
        racing = people.submit(put, server, bundle, ranges=ranges_of(3, 3))
        server.client.delete(f"/bundles/{bundle['id']}")
        assert racing.result().status_code in (200, 404)


@pytest.mark.parametrize("named", [{"key": "Date"}, {"key_pattern": r"Date: (\S+)"}])
def test_document_that_changes_gets_its_key_by_the_label_that_the_bundle_was_split_by(server, named):
    bundle = split(server, **named)
    result = put(server, bundle, ranges=ranges_of(2, 4)).json()
    assert [entry["key"] for entry in result["documents"]] == ["2026-03-14"] * 2


def test_bundle_that_has_lost_its_archive_gets_it_back_by_a_confirmation(server):
    bundle = split(server)
    [archive] = server.data_dir.glob(f"files/bundles/{bundle['id']}/*.zip")
    archive.unlink()
    assert pages_of(server, put(server, bundle).json()) == [[0, 1], [2], [3, 4, 5]]


def test_attachment_without_an_owner_stays_beside_the_parts_through_corrections(server):
    with pikepdf.open(io.BytesIO(PDF)) as pdf:
        pdf.attachments["pay-list.csv"] = pikepdf.AttachedFileSpec(pdf, b"1,2", filename="pay-list.csv")
        pdf.save(file := io.BytesIO())
    bundle = split(server, file.getvalue())
    for correction in ({}, {"ranges": ranges_of(2, 4)}):
        result = put(server, bundle, **correction).json()
        assert (result["attachments"], result["warnings"]) == (["attachments/1-pay-list.csv"], bundle["warnings"])
        assert parts_of(server, result)["attachments/1-pay-list.csv"] == b"1,2"


@pytest.mark.anyio
async def test_search_counts_and_kinds_work_on_each_database(database_url, in_process):
    client, _ = await in_process(database_url=database_url)
    bundle = (await client.post("/split", files={"file": ("a_1%.pdf", invoices(1))}, data={"ranges": "[[0,1]]"})).json()
    for documents in ([{}], [{"kind": "Rota", "issuer": "Søren Müller"}]):
        await client.put(f"/bundles/{bundle['id']}/ranges", json={"ranges": [[0, 1]], "documents": documents})
        assert ("rota" in (await client.get("/kinds")).json()["items"]) == bool(documents[0])
    counts = [(await client.get("/counts", params={"q": words})).json() for words in ("SØREN muller 1%", "%a")]
    assert [(count["all"], count["confirmed"]) for count in counts] == [(1, 1), (0, 0)]


def test_downloads_of_an_earlier_revision_are_refused(server):
    bundle = split(server)
    put(server, bundle, ranges=[[0, 6]])
    for url in (bundle["archive_url"], bundle["documents"][0]["url"]):
        assert [server.client.get(url, params={"revision": n}).status_code for n in (1, 2)] == [412, 200]


def test_bundle_is_split_again_with_some_other_options_and_stays_in_the_queue(server):
    bundle = server.split(invoices(2, 0, 2), max_pages=1, name="part {index}").json()
    url = f"/bundles/{bundle['id']}"
    refused = server.client.post(f"{url}/split", json={"document_count": 2})
    assert (refused.json()["code"], server.bundle(bundle["id"])) == ("contradictory_constraints", bundle)

    for faulty in ({"cut_before": 1}, {"join_before": None}, {"name": "\ud800"}, {"key": "a\ud800"}, {"file": "x"}):
        headers = {"Content-Type": "application/json"}
        assert server.client.post(f"{url}/split", content=json.dumps(faulty), headers=headers).status_code == 422

    changed = {"max_pages": None, "method": "page-number", "blank_pages": "drop"}
    result = server.client.post(f"{url}/split", json=changed, headers={"If-Match": '"1"'}).json()
    assert (result["ranges"], result["revision"], result["needs_review"]) == (ranges_of(3, 2), 2, True)
    assert {name: len(page_texts(part)) for name, part in parts_of(server, result).items()} == {
        "part 001.pdf": 2,
        "part 002.pdf": 2,
    }
    assert (changed | {"name": "part {index}"}).items() <= server.client.get(f"{url}/options").json().items()
    assert server.client.post(f"{url}/split", json={}, headers={"If-Match": '"1"'}).status_code == 412


def test_bundles_are_found_and_counted_by_name_and_field(server):
    def found(words):
        return [item["id"] for item in server.client.get("/bundles", params={"q": words}).json()["items"]]

    one, other = split(server, filename="Zürich 100%.pdf"), split(server, filename="Zurich 1000.pdf")
    put(server, other, documents=[{}, {"issuer": "Großhändler Ærø", "kind": "credit_note"}, {}])
    assert found("ZURICH") == found("zürich inv-7137") == [other["id"], one["id"]]
    assert found("zurich 100%") == [one["id"]]
    assert found("grosshandler credit note") == [other["id"]]
    assert found("zurich nothing\0") == []
    counts = server.client.get("/counts", params={"q": "zurich"}).json()
    assert counts == {"all": 2, "needs_review": 0, "confirmed": 1, "unfinished": 0, "failed": 0}
    assert server.client.get("/bundles", params={"id": [one["id"], "gone"]}).json()["total"] == 1


def test_protected_bundle_is_shown_and_corrected_with_its_password_and_nothing_decrypted_is_stored(server):
    password = "sésame 4417%"
    bundle = server.split(encrypted(invoices(3, 1, 1, 1, 2), password), password=password, max_pages=1).json()
    url, right = f"/bundles/{bundle['id']}", {"Bundle-Password": quote(password)}
    for headers, code in (({}, "password_protected"), ({"Bundle-Password": "guess"}, "wrong_password")):
        assert server.client.get(f"{url}/pages/0/preview", headers=headers).json()["code"] == code
        assert put(server, bundle, headers, ranges=[[0, 8]]).json()["code"] == code
    assert server.client.get(f"{url}/pages/0/preview", headers=right).status_code == 200
    assert put(server, bundle, right, ranges=[[0, 8]], documents=[{"issuer": "Acme"}]).status_code == 409

    assert put(server, bundle).json()["needs_review"] is False
    assert server.client.post(f"{url}/split", json={"max_pages": 2}, headers=right).status_code == 200
    result = put(server, bundle, right, ranges=ranges_of(6, 2)).json()
    assert [len(page_texts(part, password)) for part in parts_of(server, result).values()] == [6, 2]
    assert "INV-" not in json.dumps(server.bundle(bundle["id"]))
    assert server.client.get("/bundles", params={"q": "inv-", "id": bundle["id"]}).json()["total"] == 0
    assert server.admin.get(f"/admin/examples/{bundle['id']}").status_code == 404
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(source := server.data_dir / f"files/bundles/{bundle['id']}/source.pdf")
    assert not [path for path in server.data_dir.rglob("*") if path.is_file() and b"4417%" in path.read_bytes()]

    source.unlink()
    assert server.client.get(f"{url}/pages/0/preview", headers=right).json()["code"] == "source_not_kept"
    assert put(server, result).status_code == 200


def test_uploaded_example_takes_fields_and_kinds(server):
    def add(**labels):
        data = {name: json.dumps(value) for name, value in ({"ranges": RANGES} | labels).items()}
        return server.admin.post("/admin/examples", files={"file": ("a.pdf", PDF)}, data=data)

    assert add(kinds=["invoice"]).status_code == add(fields=[{"amount": "1"}, {}, {}]).status_code == 422
    example = add(kinds=["invoice", "Cover Sheet", "order"], fields=[{"date": None}, {}, {}]).json()
    labels = taught(server, example["id"])[0]
    server.admin.delete(f"/admin/examples/{example['id']}")
    assert labels["kinds"] == ["invoice", "cover_sheet", "order"]
    assert labels["fields"][0] == {"kind": "invoice", "date": None}
