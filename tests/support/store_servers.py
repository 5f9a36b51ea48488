"""Postgres and an S3-compatible server, started on loopback in a temporary folder."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import s3fs

from tests.support.servers import wait_for


def program(name):
    """The path of a program. Without it the test skips, unless `.ci/services` has promised it."""
    debian = os.pathsep.join(map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
    path = shutil.which(name) or shutil.which(name, path=debian)
    if path is None:
        (pytest.fail if os.environ.get("UNBUNDLE_TESTS_NEED_PROGRAMS") else pytest.skip)(f"{name} is not installed")
    return path


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def postgres():
    """Gives the URL of an empty database."""
    initdb, server = program("initdb"), program("postgres")
    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    [port] = free_ports(1)
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        setup = [initdb, "--pgdata", folder, "--username=unbundle", "--auth=trust", "--no-sync", "--encoding=UTF8"]
        subprocess.run([*setup, "--locale=C"], user=user, cwd=folder, check=True, capture_output=True)
        url = f"postgresql://unbundle@127.0.0.1:{port}/postgres"
        with _running(
            [server, "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""], folder, user, stop=signal.SIGQUIT
        ):
            wait_for(lambda: _succeeds(lambda: psycopg.connect(url).close()))
            yield url


@contextmanager
def s3():
    """Gives the URL of an empty bucket, the environment variables that reach it, and a client for it."""
    weed = program("weed")
    key, secret = "test-key", "test-secret"
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        identity = {"name": "test", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "s3.config": "s3.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": f"{folder}/s3.sock",
            "filer.localSocket": f"{folder}/filer.sock",
        }
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        with _running([weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())], folder):
            wait_for(lambda: _succeeds(lambda: socket.create_connection(("127.0.0.1", ports["s3.port"])).close()))
            client = s3fs.S3FileSystem(key=key, secret=secret, endpoint_url=endpoint, use_listings_cache=False)
            wait_for(lambda: _succeeds(lambda: client.mkdir("unbundle")))
            wait_for(lambda: _succeeds(lambda: client.pipe("unbundle/ready", b"x" * 4096)))
            variables = {
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_ACCESS_KEY_ID": key,
                "AWS_SECRET_ACCESS_KEY": secret,
                "AWS_EC2_METADATA_DISABLED": "true",
            }
            yield "s3://unbundle/files", variables, client


@contextmanager
def _running(command, folder, user=None, stop=signal.SIGKILL):
    process = subprocess.Popen(command, cwd=folder, user=user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.send_signal(stop)
        process.wait()


def _succeeds(action):
    with suppress(OSError, psycopg.OperationalError):
        action()
        return True
    return False
