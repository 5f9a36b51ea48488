import stat

import pytest

from tests.support import servers

pytestmark = pytest.mark.anyio

KEYS = {"api_key": "the-api-key", "admin_key": "the-admin-key"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "rebound.example:8000"}, "foreign_host"),
        ({"Host": "localhost.rebound.example"}, "foreign_host"),
        ({"Origin": "https://other.example"}, "foreign_origin"),
        ({"Origin": "http://localhost:3000"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}, None),
        ({"Host": "127.0.0.1:8000"}, None),
    ],
)
async def test_without_a_key_only_the_service_s_own_pages_get_in(in_process, headers, code):
    client, _ = await in_process()
    assert (await client.get("/bundles", headers=headers)).json().get("code") == code


async def test_with_a_key_every_route_but_the_public_ones_needs_it(in_process):
    client, _ = await in_process(**KEYS)
    paths = (await client.get("/openapi.json")).json()["paths"]
    guarded = [(method, path) for path in paths for method in paths[path] if path not in ("/health", "/ready")]
    assert ("get", "/metrics") in guarded
    for method, path in guarded:
        if not path.startswith("/review"):
            for headers in ({}, bearer("guess"), {"Authorization": "Bearer é".encode("latin-1")}):
                response = await client.request(method, path, headers=headers)
                assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path
    assert [(await client.get(path)).status_code for path in ("/health", "/docs")] == [200, 200]
    for key in KEYS.values():
        assert (await client.get("/bundles", headers={**bearer(key), "Host": "post.example"})).status_code == 200


async def test_key_is_checked_before_the_body_is_read(in_process):
    client, _ = await in_process(**KEYS)
    read = []

    async def body():
        read.append(True)
        yield b"%PDF"

    response = await client.post("/split", content=body(), headers={"content-type": "multipart/form-data; boundary=b"})
    assert (response.status_code, read) == (401, [])


async def test_api_key_does_not_open_admin_routes(in_process):
    client, _ = await in_process(**KEYS)
    statuses = [(await client.get("/admin/nothing", headers=bearer(key))).status_code for key in KEYS.values()]
    assert statuses == [403, 404]


async def test_admin_key_is_made_once_kept_private_and_always_needed(in_process, caplog):
    caplog.set_level("INFO", "unbundle")
    client, service = await in_process()
    path = service.settings.data_dir / "admin.key"
    key = path.read_text().strip()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (await client.get("/admin/nothing")).status_code == 401
    restarted, _ = await in_process()
    assert (await restarted.get("/admin/nothing", headers=bearer(key))).status_code == 404
    assert str(path) in caplog.text
    assert key not in caplog.text


def test_listening_beyond_loopback_without_a_key_is_refused(tmp_path):
    finished = servers.run("serve", "--host", "0.0.0.0", "--port", "0", data_dir=tmp_path, api_key="")
    assert finished.returncode == 1
    assert "UNBUNDLE_API_KEY" in finished.stderr
    assert finished.stderr.count("\n") == 1
