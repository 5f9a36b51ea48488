import json
import re
import subprocess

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
