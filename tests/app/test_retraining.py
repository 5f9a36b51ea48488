import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from model.head.checkpoint import SHIPPED, load_checkpoint, save_checkpoint
from tests.support.servers import ADMIN_KEY, PATIENCE, Server, wait_for
from tests.support.small_bundles import invoices, ranges_of
from training.fit.replay import load_replay, replay_path, save_replay

LENGTHS = [(2, 3, 1, 2), (1, 3, 3), (3, 1, 2, 1), (2, 2, 2, 1), (1, 1, 4, 2), (4, 2, 1)]
PDF = invoices(2, 1, 3)
HOOKS = {"webhook_hosts": "127.0.0.1", "webhook_secret": "whsec_" + "A" * 32}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """A service with examples, whose base model is so unsure that any retraining improves on it."""
    folder, shipped = tmp_path_factory.mktemp("office"), load_checkpoint()
    timid, path = replace(shipped, head=shipped.head.calibrated(0.7, 0)), folder / "timid.safetensors"
    save_checkpoint(timid, path)
    save_replay(replace(load_replay(replay_path(SHIPPED), shipped), model=timid.version), replay_path(path))
    with Server(folder, checkpoint=path, workers=1, **HOOKS) as server:
        server.base = timid.version
        for lengths in LENGTHS[1:]:
            fields = {"ranges": json.dumps(ranges_of(*lengths))}
            server.admin.post("/admin/examples", files={"file": invoices(*lengths)}, data=fields).raise_for_status()
        reviewed = server.split(invoices(*LENGTHS[0])).json()["id"]
        server.client.put(f"/bundles/{reviewed}/ranges", json={"ranges": ranges_of(*LENGTHS[0])}).raise_for_status()
        yield server


def start(server):
    accepted = server.admin.post("/admin/retrain")
    assert accepted.status_code == 202, accepted.text
    return accepted.headers["location"]


def ended(server, job):
    def result():
        # Polling faster would take the CPU from the trainer, which gives way to everything.
        time.sleep(0.3)
        return (found := server.admin.get(job).json())["status"] in ("done", "failed") and found

    return wait_for(result, 3 * PATIENCE)


def trainers(server):
    found = []
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.Error):
            found += [child] if "app.cli.low_priority" in child.cmdline() and child.nice() == 19 else []
    return found


def all_gone(processes):
    with suppress(psutil.NoSuchProcess):
        return all(not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in processes)
    return False


def activate(server, version):
    server.admin.post(f"/admin/models/{version}/activate").raise_for_status()


@pytest.fixture(scope="module")
def learned(office):
    """A job whose service was killed as it trained; and answers from while it ran again, and from just after."""
    job = start(office)
    [trainer] = wait_for(lambda: trainers(office))
    assert ADMIN_KEY not in trainer.environ().values()
    office.process.kill()
    wait_for(lambda: all_gone([trainer]))
    office.kill()
    office.start()
    wait_for(lambda: trainers(office))
    return office.split(PDF).json(), ended(office, job), office.split(PDF).json()


def test_job_outlives_a_crash_and_its_model_serves_once_it_is_done(office, learned):
    before, result, after = learned
    assert (result["status"], result["promoted"], result["progress"]) == ("done", True, 1), result
    assert (result["against"], result["example_count"]) == (office.base, len(LENGTHS))
    assert result["examples"]["before"]["boundaries"] == sum(sum(lengths) - 1 for lengths in LENGTHS)
    assert result["examples"]["after"]["log_loss"] < result["examples"]["before"]["log_loss"]
    general = result["general"]
    assert general["before"]["errors"] > 20, "the check must hold boundaries that a model can get wrong"
    assert general["after"]["f1"] > general["before"]["f1"] - 0.005
    assert (before["model"], after["model"]) == (office.base, result["version"])
    assert after["boundaries"] != before["boundaries"]
    assert office.admin.get("/admin/models").json()["items"][0]["retraining_id"] == result["id"]
    wait_for(lambda: not list(office.data_dir.glob("scratch/*/*/examples")))
    assert not (office.data_dir / "training").exists()


def test_correction_that_a_promoted_model_learned_from_outlives_its_bundle(office, learned):
    [example] = (each for each in office.admin.get("/admin/examples").json()["items"] if each["origin"] == "review")
    assert office.client.delete(f"/bundles/{example['id']}").status_code == 204
    assert office.admin.get(f"/admin/examples/{example['id']}").json()["kept"]
    assert invoices(*LENGTHS[0]) in office.admin.get("/admin/examples/archive").content


def test_each_answer_is_one_version_s_while_versions_are_switched(office, learned):
    expected = {answer["model"]: answer["boundaries"] for answer in (learned[0], learned[2])}
    with ThreadPoolExecutor(3) as clients:
        answers = []
        for version in [*expected] * 4:
            answers.append(clients.submit(office.split, PDF))
            activate(office, version)
            assert office.ended(office.submit(PDF).json()["id"])["model"] == version
    for answer in (future.result().json() for future in answers):
        assert answer["boundaries"] == expected[answer["model"]]


def test_same_examples_again_are_not_promoted(office, learned):
    version = learned[1]["version"]
    activate(office, version)
    result = ended(office, start(office))
    assert (result["status"], result["promoted"], result["against"]) == ("done", False, version)
    assert "no better" in result["reason"]
    assert office.admin.get("/admin/models").json()["active"] == version


def test_version_activated_during_a_job_is_not_overruled(office, learned):
    activate(office, office.base)
    job = start(office)
    wait_for(lambda: trainers(office))
    activate(office, learned[1]["version"])
    result = ended(office, job)
    assert (result["status"], result["promoted"]) == ("done", False)
    assert "another version was activated" in result["reason"]


def test_jobs_run_one_at_a_time_and_can_be_cancelled(office):
    first = start(office)
    [trainer] = wait_for(lambda: trainers(office))
    trainer.suspend()
    second = start(office)
    assert start(office) == second != first
    office.ended(office.submit(PDF).json()["id"])
    assert (office.admin.get(second).json()["status"], trainers(office)) == ("queued", [trainer])

    assert office.admin.post(f"{first}/cancel").json()["error"]["code"] == "cancelled"
    [successor] = wait_for(lambda: [process for process in trainers(office) if process != trainer])
    assert all_gone([trainer])
    office.admin.post(f"{second}/cancel")
    wait_for(lambda: all_gone([successor]))
    assert office.admin.get(second).json()["status"] == "failed"


def test_trainer_s_refusal_is_the_job_s_error(office):
    replay = replay_path(office.settings["checkpoint"])
    aside = replay.rename(replay.with_name("aside"))
    try:
        job = start(office)
        result = ended(office, job)
    finally:
        aside.rename(replay)
    assert (result["status"], result["promoted"], result["error"]["code"]) == ("failed", False, "training_refused")
    assert f"{replay.name} is missing" in result["error"]["detail"]


def test_job_that_outlasts_its_time_limit_fails_and_its_trainer_is_stopped(tmp_path):
    with Server(tmp_path, workers=1, max_retrain_seconds=1) as server:
        for lengths in LENGTHS:
            fields = {"ranges": json.dumps(ranges_of(*lengths))}
            server.admin.post("/admin/examples", files={"file": invoices(*lengths)}, data=fields).raise_for_status()
        result = ended(server, start(server))
        assert (result["status"], result["error"]["code"]) == ("failed", "time_limit")
        assert not trainers(server)
        assert len(server.admin.get("/admin/models").json()["items"]) == 1
