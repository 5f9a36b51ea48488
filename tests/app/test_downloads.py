import io
import os
import random
import zipfile

import psutil
import pytest
import sqlalchemy as sa

from app.api.downloads import attachment, download
from app.store import bundles, tables
from pdfio.preview import render_preview
from tests.support.small_bundles import invoices, page_texts, unzipped

PDF = invoices(2, 1)


@pytest.fixture(scope="module")
def result(server):
    return server.split(PDF, "März.pdf", method="page-number").json()


@pytest.mark.parametrize("path", ["archive", "documents/1"])
def test_download_takes_a_range(server, result, path):
    def get(asked=None, **headers):
        return server.client.get(f"/bundles/{result['id']}/{path}", headers=headers | {"Range": asked or ""})

    whole = get()
    content, size, tag = whole.content, len(whole.content), whole.headers["etag"]
    assert (whole.status_code, whole.headers["accept-ranges"]) == (200, "bytes")
    for asked, first, end in [
        ("0-9", 0, 10),
        ("100-", 100, size),
        ("-20", size - 20, size),
        (f"5-{size + 99}", 5, size),
        (f"-{size + 1}", 0, size),
    ]:
        piece = get(f"bytes={asked}", **{"If-Range": tag})
        assert (piece.status_code, piece.content) == (206, content[first:end])
        assert piece.headers["content-range"] == f"bytes {first}-{end - 1}/{size}"
    for asked in (f"bytes={size}-", "bytes=-0"):
        refusal = get(asked)
        assert (refusal.status_code, refusal.json()["code"]) == (416, "range_not_satisfiable")
        assert refusal.headers["content-range"] == f"bytes */{size}"
    for asked in ("bytes=9-5", "bytes=0-1,5-6", "pages=1-2", "bytes=x"):
        assert (get(asked).status_code, get(asked).content) == (200, content)


def test_download_resumed_after_a_correction_starts_again(server):
    result = server.split(PDF, method="page-number").json()
    tag = server.client.get(result["archive_url"]).headers["etag"]
    server.client.put(f"/bundles/{result['id']}/ranges", json={"ranges": [[0, 3]]}).raise_for_status()
    resumed = server.client.get(result["archive_url"], headers={"Range": "bytes=100-", "If-Range": tag})
    assert (resumed.status_code, unzipped(resumed.content)[0]["revision"]) == (200, 2)


@pytest.mark.anyio
async def test_long_download_comes_in_pieces_and_ends_where_its_part_does():
    content = random.Random(0).randbytes(9 << 20)
    response = await download(file := io.BytesIO(content), len(content) - 10, "application/pdf", "a.pdf", start=3)
    pieces = [piece async for piece in response.body_iterator]
    assert (len(pieces), b"".join(pieces) == content[3:-7], file.closed) == (3, True, True)


def test_part_is_named_for_old_and_new_clients(server, result):
    disposition = server.client.get(result["documents"][0]["url"]).headers["content-disposition"]
    assert disposition == "attachment; filename=\"Marz-001.pdf\"; filename*=utf-8''M%C3%A4rz-001.pdf"


@pytest.mark.parametrize(
    ("name", "plain"), [("a b.pdf", "a b.pdf"), ('a"\r\n\\%;.pdf', "a______.pdf"), ("請求／1.pdf", "___1.pdf")]
)
def test_plain_file_name_is_printable_ascii_and_stays_inside_its_quotes(name, plain):
    assert attachment(name).split("; filename*=")[0] == f'attachment; filename="{plain}"'


@pytest.mark.anyio
async def test_previews_share_one_open_file_which_a_deletion_closes(in_process):
    client, service = await in_process()
    result = (await client.post("/split", files={"file": PDF}, data={"method": "page-number"})).json()
    process, base = psutil.Process(await service.pipeline.pool.run(os.getpid)), f"/bundles/{result['id']}"
    source = service.settings.data_dir / "files" / bundles.source_of(result["id"])
    for page, turn in ((2, 0), (0, 90), (2, 0)):
        picture = await client.get(f"{base}/pages/{page}/preview", params={"width": 100, "turn": turn})
        assert picture.content == render_preview(source, page, 100, turn)
        assert [file.path for file in process.open_files()].count(str(source)) == 1
    held = process.num_fds()
    await client.delete(base)
    assert process.num_fds() == held - 1


@pytest.mark.anyio
async def test_part_and_preview_read_neither_the_result_nor_the_archive_s_directory(in_process, monkeypatch):
    client, _ = await in_process()
    result = (await client.post("/split", files={"file": PDF}, data={"method": "page-number"})).json()
    _, parts = unzipped((await client.get(result["archive_url"])).content)
    records, get = [], bundles.get
    monkeypatch.setattr(bundles, "get", lambda *arguments: records.append(get(*arguments)) or records[-1])
    monkeypatch.delattr(zipfile, "ZipFile")
    for document in result["documents"]:
        assert (await client.get(document["url"])).content == parts[document["filename"]]
    assert (await client.get(f"/bundles/{result['id']}/pages/2/preview")).status_code == 200
    assert [record.result_json for record in records] == [None] * 3


@pytest.mark.anyio
async def test_places_in_a_former_archive_are_not_used(in_process):
    client, service = await in_process()
    result = (await client.post("/split", files={"file": PDF}, data={"method": "page-number"})).json()
    former = await service.database.run(lambda link: link.scalar(sa.select(tables.bundles.c.part_places)))
    await client.put(f"/bundles/{result['id']}/ranges", json={"ranges": [[0, 1], [1, 3]]})
    await service.database.run(lambda link: link.execute(tables.bundles.update().values(part_places=former)))
    assert page_texts((await client.get(result["documents"][1]["url"])).content) == page_texts(PDF)[1:]
