import json
import zipfile
from io import BytesIO

from tests.support.containers import mail, photo, portfolio, saying
from tests.support.servers import Watcher, run, wait_for

FILES = {"a.pdf": saying("The report begins", "and goes on"), "b.pdf": saying("and on")}
NO_CUTS = ("--method=every", "--every=9")
BY_RULE = {"method": "every", "every": 9}


def test_cut_between_files_survives_a_job_a_second_split_and_a_correction(server):
    client = server.client
    result = server.ended(server.submit(mail(FILES | {"c.docx": b"PK\x03\x04"}), **BY_RULE).json()["id"])
    address = f"/bundles/{result['id']}"

    assert result["ranges"] == [[0, 2], [2, 3]] and result["boundaries"][-1]["reasons"] == ["new_file"]
    assert [(file["name"], file["range"], file["error"] and file["error"]["code"]) for file in result["files"]] == [
        ("a.pdf", [0, 2], None),
        ("b.pdf", [2, 3], None),
        ("c.docx", None, "not_a_pdf"),
    ]
    assert result["needs_review"] and "'c.docx' was not split" in result["warnings"][0]

    again = client.post(f"{address}/split", json={"blank_pages": "drop"}).json()
    assert (again["ranges"], again["files"]) == (result["ranges"], result["files"])

    joined = client.put(f"{address}/ranges", json={"ranges": [[0, 3]]}).json()
    assert (joined["ranges"], joined["files"], joined["needs_review"]) == ([[0, 3]], result["files"], False)
    with zipfile.ZipFile(BytesIO(client.get(f"{address}/archive").content)) as archive:
        assert [archive.read(name) for name in joined["attachments"]] == [b"PK\x03\x04"]


def test_caller_may_overrule_the_cut_but_not_contradict_it(server):
    data = portfolio(FILES)

    assert server.split(data).json()["ranges"][-1] == [2, 3]
    assert server.split(data, join_before=2, **BY_RULE).json()["ranges"] == [[0, 3]]
    refused = server.submit(data, document_count=1)
    assert refused.status_code == 422 and "Each file inside" in refused.json()["detail"]


def test_photo_gives_one_part_named_after_it(server):
    result = server.split(photo(), "receipt.JPG", **BY_RULE).json()
    assert [document["filename"] for document in result["documents"]] == ["receipt-001.pdf"]


def test_split_and_watch_deliver_each_file_of_a_mail(tmp_path):
    (inbox := tmp_path / "in").mkdir()
    (inbox / "post.eml").write_bytes(mail(FILES))
    done = run("split", inbox / "post.eml", "-o", tmp_path / "split", "--json", *NO_CUTS)
    with Watcher(tmp_path, inbox, tmp_path / "watch", "--settle=0.2", *NO_CUTS, workers=1):
        wait_for((inbox / "done/post.eml").exists)

    assert json.loads(done.stdout)["ranges"] == [[0, 2], [2, 3]]
    for folder in ("split", "watch"):
        assert [(tmp_path / folder / f"post-00{number}.pdf").read_bytes() for number in (1, 2)] == list(FILES.values())
