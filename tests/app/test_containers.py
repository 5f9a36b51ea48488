import builtins
import json
import os
import re
import subprocess
import sys
from pathlib import PurePosixPath

from app.settings import Settings
from tests.support.servers import ROOT
from tests.support.store_servers import program


def services(**variables):
    command = [program("docker-compose"), "--env-file=/dev/null", "--profile=*", "config", "--format=json"]
    finished = subprocess.run(
        [*command, "--no-env-resolution"], cwd=ROOT, env=variables, capture_output=True, check=True
    )
    return json.loads(finished.stdout)["services"]


def test_compose_file_names_real_settings_and_stages_and_no_default_secret():
    stages = re.findall(r"^FROM \S+ AS (\S+)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)
    for service in services().values():
        assert "build" not in service or service["build"]["target"] in stages
        for name, value in service.get("environment", {}).items():
            assert not name.startswith("UNBUNDLE_") or name.removeprefix("UNBUNDLE_").lower() in Settings.model_fields
            assert not (value and re.search("KEY|PASSWORD|SECRET", name))


def test_gpu_device_chooses_the_card():
    chosen = services(GPU_DEVICE="3")
    for name in ("api-gpu", "trainer-gpu"):
        assert chosen[name]["build"]["target"] == "gpu"
        assert chosen[name]["deploy"]["resources"]["reservations"]["devices"][0]["device_ids"] == ["3"]


def test_no_two_services_build_one_tag():
    tags = [service.get("image", name) for name, service in services().items() if "build" in service]
    assert len(set(tags)) == len(tags)


def test_trainer_keeps_its_cache_where_its_user_can_write():
    for name in ("trainer", "trainer-gpu"):
        trainer = services()[name]
        assert PurePosixPath(trainer["environment"]["UNBUNDLE_DATA_DIR"]).is_relative_to(
            trainer["volumes"][0]["target"]
        )


def test_port_setting_moves_the_published_port_and_not_the_container_s():
    for service in services(UNBUNDLE_PORT="9000").values():
        for port in service.get("ports", ()):
            assert (port["published"], port["target"], service["environment"]["UNBUNDLE_PORT"]) == (
                "9000",
                8000,
                "8000",
            )


def test_image_checks_its_health_on_the_port_that_is_set(server):
    check = json.loads(re.search(r'CMD (\["python".*)', (ROOT / "docker/Dockerfile").read_text())[1])
    subprocess.run([sys.executable, *check[1:]], env={"UNBUNDLE_PORT": server.url.rpartition(":")[2]}, check=True)


def test_number_of_processes_follows_a_cpu_quota(tmp_path, monkeypatch):
    (quota := tmp_path / "cpu.max").write_text("200000 100000\n")

    def in_container(function):
        return lambda path, *more, **named: function(
            quota if path == "/sys/fs/cgroup/cpu.max" else path, *more, **named
        )

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", in_container(os.path.exists))
    monkeypatch.setattr(builtins, "open", in_container(open))
    assert (Settings().workers, Settings().model_workers) == (2, 1)
