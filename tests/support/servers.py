"""Real `unbundle` processes for tests and benchmarks."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).parents[2]
ADMIN_KEY = "admin-key-for-tests"
# Generous, because a test that waits must not fail on a busy machine.
PATIENCE = 180


def environment(**settings):
    """This process's environment with no `UNBUNDLE_*` variable but `settings`, given as `data_dir=...`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("UNBUNDLE_")}
    given = {f"UNBUNDLE_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return {**inherited, **given, "PYTHONPATH": path}


def command(*arguments):
    return [sys.executable, "-m", "app", *map(str, arguments)]


def run(*arguments, **settings):
    """Run a command to its end."""
    return subprocess.run(
        command(*arguments), env=environment(**settings), capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def wait_for(condition, patience=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


class Program:
    """A command that runs until stopped, with its data and log under `folder`. `with` starts and kills it."""

    arguments = ()
    ready = ""

    def __init__(self, folder, *arguments, prefix=(), variables=None, **settings):
        self.folder = Path(folder)
        self.settings = {"data_dir": self.folder / "data", "admin_key": ADMIN_KEY, "workers": 2, **settings}
        self.data_dir = Path(self.settings["data_dir"])
        self._command = [*prefix, *command(*self.arguments, *arguments)]
        self._variables = variables or {}
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def start(self, wait=True):
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self._command,
                env=environment(**self.settings) | self._variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        try:
            wait_for(lambda: self.ready in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.kill()
            raise
        return self

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        """Ask it to stop, as systemd does, and give its exit status."""
        os.killpg(self.process.pid, signal.SIGTERM)
        return self.process.wait(PATIENCE)

    def kill(self):
        """`kill -9` of it and its children."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Server(Program):
    """`unbundle serve` on a free port. `client` sends the API key, if one is set, and `admin` the admin key."""

    arguments = ("serve", "--port", "0")
    ready = "Listening on"

    def wait_until_ready(self):
        super().wait_until_ready()
        self.url = re.search(r"Listening on (\S+)", self.log)[1]
        self.client = self.connect(self.settings.get("api_key"))
        self.admin = self.connect(self.settings.get("admin_key"))
        return self

    def connect(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE, trust_env=False)

    def split(self, pdf, filename="scan.pdf", headers=None, **fields):
        return self.client.post("/split", files={"file": (filename, pdf)}, data=fields, headers=headers)

    def submit(self, pdf, filename="scan.pdf", headers=None, **fields):
        return self.client.post("/bundles", files={"file": (filename, pdf)}, data=fields, headers=headers)

    def bundle(self, bundle_id):
        return self.client.get(f"/bundles/{bundle_id}").json()

    def ended(self, bundle_id):
        """Wait until a job is done or has failed, and give its JSON."""
        return wait_for(lambda: (found := self.bundle(bundle_id))["status"] in ("done", "failed") and found)


class Worker(Program):
    arguments = ("worker",)
    ready = "Waiting for jobs"


class Watcher(Program):
    arguments = ("watch",)
    ready = "Watching"
