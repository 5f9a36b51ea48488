import json
from dataclasses import replace

import pytest
import safetensors
import safetensors.numpy

from app.store import models
from model.head.checkpoint import SHIPPED, load_checkpoint, save_checkpoint

pytestmark = pytest.mark.anyio

ADMIN = {"Authorization": "Bearer admin-key"}
BASE = load_checkpoint()


async def stored(service, offset, features=None, **metrics):
    """Record a variant of the shipped model as a retraining would, without activating it."""
    checkpoint, path = (
        replace(BASE, head=BASE.head.calibrated(1, offset), metrics=metrics),
        service.scratch.path / "candidate",
    )
    save_checkpoint(checkpoint, path)
    if features:
        with safetensors.safe_open(path, "numpy") as file:
            record = json.loads(file.metadata()["unbundle"]) | {"features": features}
        safetensors.numpy.save_file(checkpoint.arrays, path, {"unbundle": json.dumps(record)})
    await service.files.move_in({models.file_of(checkpoint.version): path})
    await service.database.run(models.add, checkpoint.version, "job")
    return checkpoint.version


async def states(client):
    listing = (await client.get("/admin/models", headers=ADMIN)).json()
    return listing["active"], [(item["version"], item["active"], item["usable"]) for item in listing["items"]]


async def activate(client, version):
    return await client.post(f"/admin/models/{version}/activate", headers=ADMIN)


async def test_activation_reaches_other_processes_at_once_and_can_be_rolled_back(database_url, in_process):
    settings = {"admin_key": "admin-key", "database_url": database_url}
    (client, service), (other_client, other) = [await in_process(**settings) for _ in range(2)]
    assert await states(client) == (BASE.version, [(BASE.version, True, True)])
    old, new = await stored(service, 1), await stored(service, 2)
    for version in (new, old, BASE.version):
        assert (await activate(client, version)).json() == {"active": version}
        assert load_checkpoint(await other.checkpoint()).version == version
        assert await states(other_client) == (version, [(v, v == version, True) for v in (new, old, BASE.version)])
        download = await client.get(f"/admin/models/{version}/checkpoint", headers=ADMIN)
        assert download.content == (await other.checkpoint()).read_bytes()
    assert (await activate(client, "0123456789ab")).status_code == 404

    promotions = [(old, new), (old, None), (new, None), (new, old)]
    assert [await service.database.run(models.succeed, *pair) for pair in promotions] == [False, True, False, True]
    restarted, _ = await in_process(**settings)
    assert (await states(restarted))[0] == new


async def test_after_a_change_of_features_the_base_serves_and_the_old_version_cannot_be_activated(in_process):
    client, service = await in_process(admin_key="admin-key")
    outdated = await stored(service, 1, features=["an_earlier_cue"])
    await service.database.run(models.activate, outdated)
    assert await service.checkpoint() == SHIPPED
    assert await states(client) == (BASE.version, [(outdated, False, False), (BASE.version, True, True)])
    refusal = await activate(client, outdated)
    assert (refusal.status_code, refusal.json()["code"]) == (409, "model_outdated")


async def test_rollback_works_when_the_active_version_s_file_is_lost(in_process):
    client, service = await in_process(admin_key="admin-key")
    await service.database.run(models.activate, await stored(service, 1))
    await service.files.remove("models")
    assert (await activate(client, BASE.version)).status_code == 200
    assert await service.checkpoint() == SHIPPED


async def test_active_version_is_outdated_only_until_one_is_trained_on_the_new_base(in_process):
    _, service = await in_process()
    older = await stored(service, 1, base="0123456789ab")
    assert await service.checkpoints.outdated_by() is None
    await service.database.run(models.activate, older)
    assert await service.checkpoints.outdated_by() == BASE.version
    await stored(service, 2, base=BASE.version)
    assert await service.checkpoints.outdated_by() is None
