"""A page of a long bundle is drawn from its part, so that it costs the same at any length."""

import pytest

from app.store.bundles import source_of
from pdfio.preview import render_preview
from tests.support.small_bundles import encrypted, invoices

pytestmark = pytest.mark.anyio

# Page 3 is blank, and pages 7 to 107 are one long document.
LONG = invoices(3, 0, 2, 1, 101)


class Stored:
    def __init__(self, client, service, result):
        self.client, self.base = client, f"/bundles/{result['id']}"
        self.source = service.settings.data_dir / "files" / source_of(result["id"])
        self.result = result

    async def preview(self, page, turn=0, password=""):
        asked = {"params": {"width": 200, "turn": turn}, "headers": {"Bundle-Password": password}}
        return await self.client.get(f"{self.base}/pages/{page}/preview", **asked)

    async def shows(self, page, turn=0, password=""):
        return (await self.preview(page, turn, password)).content == render_preview(LONG, page, 200, turn)


@pytest.fixture
def store(in_process):
    async def split(pdf, database_url=None, **fields):
        client, service = await in_process(database_url=database_url)
        fields |= {"ranges": "[[0,4],[4,6],[6,7],[7,108]]", "blank_pages": "drop"}
        answer = await client.post("/split", files={"file": pdf}, data=fields)
        return Stored(client, service, answer.raise_for_status().json())

    return split


async def test_preview_needs_only_the_page_s_part_however_the_pages_are_moved_and_turned(store, database_url):
    bundle = await store(LONG, database_url)
    correction = {
        "ranges": bundle.result["ranges"],
        "moves": [{"page": 1, "document": 1, "before": 5}],
        "turns": [{"page": 4, "degrees": 90}],
    }
    (await bundle.client.put(f"{bundle.base}/ranges", json=correction)).raise_for_status()
    bundle.source.unlink()
    for page in (0, 1, 2, 4, 5, 6):
        assert [await bundle.shows(page, turn) for turn in (0, 90)] == [True, True], page


async def test_bundle_s_own_file_shows_a_dropped_page_one_of_a_long_part_and_all_when_the_archive_is_lost(store):
    bundle = await store(LONG)
    assert bundle.result["documents"][0]["dropped_pages"] == [3]
    assert [await bundle.shows(page) for page in (3, 7, 107)] == [True] * 3
    next(bundle.source.parent.glob("*.zip")).unlink()
    assert await bundle.shows(0)


async def test_protected_part_is_shown_with_either_password_and_with_no_other(store):
    bundle = await store(encrypted(LONG, "secret"), password="secret")
    for password, code in (("", "password_protected"), ("guess", "wrong_password")):
        assert (await bundle.preview(5, password=password)).json()["code"] == code
    assert await bundle.shows(5, password="secret-owner")
    bundle.source.unlink()
    assert await bundle.shows(5, password="secret")
