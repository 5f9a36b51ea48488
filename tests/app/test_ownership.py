import json
import os
import re
import shutil

import pytest

from app.errors import ServiceError
from app.service.retention import erase_orphans
from app.store.ownership import MARKER
from tests.support.small_bundles import invoices

pytestmark = pytest.mark.anyio

ADMIN = {"Authorization": "Bearer admin-key"}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def start(in_process, tmp_path, store):
    """A service on the store, with the embedded database in the folder `name`."""
    return lambda name, **more: in_process(
        **{"data_dir": tmp_path / name, "storage_url": str(store), "admin_key": "admin-key", **more}
    )


@pytest.fixture
async def example(start, store):
    """The file of an old, kept example of the database `ours`."""
    client, _ = await start("ours")
    await client.post("/admin/examples", files={"file": invoices(1)}, data={"ranges": "[[0,1]]"}, headers=ADMIN)
    [path] = store.rglob("*.pdf")
    os.utime(path, (0, 0))
    return path


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "released"])
async def test_another_database_is_refused_and_erases_no_example_even_when_forced(start, store, example, marked):
    if not marked:
        (store / MARKER).unlink()
    with pytest.raises(ServiceError, match="UNBUNDLE_DATABASE_URL") as refusal:
        await start("other")
    assert refusal.value.code == "store_mismatch"
    _, ours = await start("ours")
    await erase_orphans(ours)

    with pytest.raises(ServiceError, match="belongs to another database"):
        await start("other", adopt_store="true")
    await start("other", adopt_store=re.search(r"UNBUNDLE_ADOPT_STORE=(\w+)", refusal.value.detail)[1])
    _, other = await start("other")
    await erase_orphans(other)
    assert json.loads((store / MARKER).read_text())["left_alone"] == [example.parent.name]
    assert example.exists()
    with pytest.raises(ServiceError, match="belongs to another database"):
        await erase_orphans(ours)


async def test_database_is_refused_with_a_store_that_lacks_its_files_and_follows_one_that_moved(
    start, store, example, tmp_path
):
    moved = tmp_path / "moved"
    with pytest.raises(ServiceError, match="none of this database's files"):
        await start("ours", storage_url=str(moved))
    shutil.copytree(store / "examples", moved / "examples")
    client, _ = await start("ours", storage_url=str(moved))
    assert example.read_bytes() in (await client.get("/admin/examples/archive", headers=ADMIN)).content
