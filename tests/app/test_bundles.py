import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.support.small_bundles import archive_texts, invoices, page_texts, ranges_of, unzipped

BUNDLE = invoices(2, 1, 3)


def put_ranges(server, bundle_id, ranges, **headers):
    return server.client.put(f"/bundles/{bundle_id}/ranges", json={"ranges": ranges}, headers=headers)


def test_correction_exports_again_and_confirms(server):
    first = server.split(BUNDLE, max_pages=2, name="part {index}").json()
    assert first["needs_review"]
    result = put_ranges(server, first["id"], ranges_of(2, 4)).json()
    assert (result["confirmed"], result["needs_review"], result["revision"]) == (True, False, 2)
    assert [(entry["before"], entry["forced"]) for entry in result["boundaries"] if entry["cut"]] == [(2, False)]
    assert [entry["probability"] for entry in result["boundaries"]] == [b["probability"] for b in first["boundaries"]]
    assert [entry["reference"] for entry in result["documents"]] == ["INV-7100", "INV-7137"]

    archive = server.client.get(result["archive_url"]).content
    manifest, parts = unzipped(archive)
    assert manifest == result == server.bundle(first["id"])
    assert {name: len(page_texts(part)) for name, part in parts.items()} == {"part 001.pdf": 2, "part 002.pdf": 4}
    assert archive_texts(archive) == page_texts(BUNDLE)
    assert len(list(server.data_dir.glob(f"files/bundles/{first['id']}/*.zip"))) == 1


def test_correction_still_drops_the_blank_pages(server):
    first = server.split(invoices(1, 1, 0, 2, 0), blank_pages="drop").json()
    result = put_ranges(server, first["id"], [[0, 1], [1, 6]]).json()
    assert [entry["dropped_pages"] for entry in result["documents"]] == [[], [2, 5]]


def test_second_editor_is_told_and_overwrites_nothing(server):
    bundle_id = server.split(BUNDLE).json()["id"]
    tag = {"If-Match": server.client.get(f"/bundles/{bundle_id}").headers["etag"]}
    with ThreadPoolExecutor(2) as editors:
        answers = list(
            editors.map(lambda ranges: put_ranges(server, bundle_id, ranges, **tag), [[[0, 6]], ranges_of(1, 5)])
        )
    winner, loser = sorted(answers, key=lambda answer: answer.status_code)
    assert (winner.status_code, loser.status_code, loser.json()["code"]) == (200, 412, "stale_revision")
    assert put_ranges(server, bundle_id, [[0, 6]], **tag).status_code == 412
    assert unzipped(server.client.get(f"/bundles/{bundle_id}/archive").content)[0] == winner.json()
    assert put_ranges(server, bundle_id, [[0, 6]], **{"If-Match": winner.headers["etag"]}).status_code == 200


@pytest.mark.parametrize("ranges", [[], [[0, 3]], [[0, 4], [3, 6]], [[0, 0], [0, 6]], [[0, "6"]]])
def test_ranges_that_do_not_tile_are_refused(server, ranges):
    bundle_id = server.split(BUNDLE).json()["id"]
    assert put_ranges(server, bundle_id, ranges).status_code == 422
    assert server.bundle(bundle_id)["revision"] == 1


def test_review_queue_is_paged_with_the_least_sure_first(server):
    doubtful = {server.split(BUNDLE, max_pages=limit).json()["id"] for limit in (1, 2, 2)}
    sure = server.split(BUNDLE, ranges="[[0,6]]").json()["id"]
    listed, offset = [], 0
    while offset is not None:
        query = {"status": "done", "needs_review": True, "order": "least_sure", "limit": 2, "offset": offset}
        page = server.client.get("/bundles", params=query).json()
        listed, offset = listed + page["items"], page["next_offset"]
    ids = {item["id"] for item in listed}
    assert len(ids) == page["total"]
    assert doubtful <= ids
    assert sure not in ids
    assert [item["confidence"] for item in listed] == sorted(item["confidence"] for item in listed)
    assert server.client.get("/bundles").json()["items"][0]["id"] == sure


def test_preview_has_the_width_asked_for(server):
    base = f"/bundles/{server.split(BUNDLE).json()['id']}"
    picture = Image.open(io.BytesIO(server.client.get(f"{base}/pages/5/preview", params={"width": 200}).content))
    assert (picture.format, picture.width) == ("JPEG", 200)
    assert server.client.get(f"{base}/pages/6/preview").status_code == 404
    assert server.client.get(f"{base}/documents/3").status_code == 404


def test_delete_leaves_no_trace_on_the_disk(server):
    result = server.split(BUNDLE, filename="erase-me-5521.pdf").json()
    assert server.client.delete(f"/bundles/{result['id']}").status_code == 204
    for url in (f"/bundles/{result['id']}", result["archive_url"], result["documents"][0]["url"]):
        assert server.client.get(url).status_code == 404
    assert not list(server.data_dir.rglob(f"*{result['id']}*"))
    assert not [path for path in server.data_dir.rglob("*") if path.is_file() and b"erase-me-5521" in path.read_bytes()]
