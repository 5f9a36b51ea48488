import io
import zipfile
from functools import cache

import pikepdf
import pytest
from PIL import Image

from tests.support.printed_pages import noisy, picture, printed, scanned
from tests.support.small_bundles import encrypted, invoices, page_texts

pytestmark = pytest.mark.anyio
NAMES = ("Vogel", "Lenz", "Marsh")
READY = {"rotate": "upright", "text_layer": "add", "ranges": "[[0,1],[1,3]]"}


@cache
def stack():
    """Three scanned notes, of which the second was fed upside down."""
    with pikepdf.new() as pdf:
        for number, name in enumerate(NAMES):
            line = f"Dear Ms {name}, your parcel left our warehouse on Monday"
            image = noisy(picture(printed(lambda canvas, line=line: canvas.drawString(70, 700, line))))
            image = image.transpose(Image.Transpose.ROTATE_180) if number == 1 else image
            pdf.pages.extend(pikepdf.open(io.BytesIO(scanned(image))).pages)
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


async def split(client, pdf, **fields):
    response = await client.post("/split", files={"file": ("scan.pdf", pdf)}, data=fields)
    assert response.status_code == 200, response.text
    return response.json()


async def parts(client, result, password=None):
    """For each part, whom its pages' text names and how they are turned."""
    found = []
    for document in result["documents"]:
        content = (await client.get(document["url"])).content
        with pikepdf.open(io.BytesIO(content), password=password or "") as pdf:
            turns = [page.obj.get("/Rotate", 0) for page in pdf.pages]
        names = [[name for name in NAMES if name in text] for text in page_texts(content, password)]
        found.append([(*named, turn) for named, turn in zip(names, turns, strict=True)])
    return found


async def test_turns_and_added_text_survive_every_correction(in_process):
    client, _ = await in_process()
    anna, bodo, cleo = (NAMES[0], 0), (NAMES[1], 180), (NAMES[2], 0)
    result = await split(client, stack(), **READY)
    assert (result["turns"], result["text_added"]) == ([{"page": 1, "degrees": 180}], [0, 1, 2])
    assert await parts(client, result) == [[anna], [bodo, cleo]]
    for correction, expected in (
        ({"ranges": [[0, 1], [1, 3]]}, [[anna], [bodo, cleo]]),
        ({"ranges": [[0, 3]]}, [[anna, bodo, cleo]]),
        ({"ranges": [[0, 2], [2, 3]], "dropped_pages": [1]}, [[anna], [cleo]]),
        ({"ranges": [[0, 2], [2, 3]], "dropped_pages": []}, [[anna, bodo], [cleo]]),
        ({"ranges": [[0, 2], [2, 3]], "turns": []}, [[anna, (NAMES[1], 0)], [cleo]]),
    ):
        result = (await client.put(f"/bundles/{result['id']}/ranges", json=correction)).json()
        assert await parts(client, result) == expected
        assert len(result["text_added"]) == sum(map(len, expected))

    plain = await split(client, stack(), ranges=READY["ranges"])
    assert (plain["turns"], plain["text_added"]) == ([], [])
    assert await parts(client, plain) == [[(0,)], [(0,), (0,)]]

    protected = await split(client, encrypted(stack(), "secret"), password="secret", **READY)
    assert await parts(client, protected, "secret") == [[anna], [bodo, cleo]]


def with_bookmarks(pdf, **pages):
    with pikepdf.open(io.BytesIO(pdf)) as document:
        with document.open_outline() as outline:
            outline.root.extend(pikepdf.OutlineItem(f"{title}.pdf", page) for title, page in pages.items())
        document.save(saved := io.BytesIO())
    return saved.getvalue()


async def test_folders_and_bookmarks_name_the_archives_members_before_and_after_a_correction(in_process):
    client, _ = await in_process()
    pdf = with_bookmarks(invoices(2, 1), Lease=0, Offer=2)
    result = await split(client, pdf, method="bookmarks", name="{source}/{bookmark}", name_index="omit")
    assert [document["bookmark"] for document in result["documents"]] == ["Lease.pdf", "Offer.pdf"]
    result = (await client.put(f"/bundles/{result['id']}/ranges", json={"ranges": [[0, 1], [1, 2], [2, 3]]})).json()
    archive = zipfile.ZipFile(io.BytesIO((await client.get(result["archive_url"])).content))
    assert archive.namelist() == ["scan/Lease.pdf", "scan/Lease (2).pdf", "scan/Offer.pdf", "manifest.json"]

    bare = await client.post("/split", files={"file": ("scan.pdf", invoices(2, 1))}, data={"method": "bookmarks"})
    assert (bare.status_code, bare.json()["code"]) == (422, "no_bookmarks")

    fields = {"ranges": "[[0,2],[2,3]]", "password": "secret"}
    protected = await split(client, encrypted(pdf, "secret"), **fields)
    assert "Lease" not in (await client.get(f"/bundles/{protected['id']}")).text
    files = {"file": ("scan.pdf", encrypted(pdf, "secret"))}
    assert (await client.post("/split", files=files, data=fields | {"name": "{bookmark}"})).status_code == 422
