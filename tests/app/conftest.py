import os
from contextlib import AsyncExitStack, nullcontext

import httpx
import pytest

from app.api.application import create_app
from app.service.context import open_service
from app.settings import Settings
from tests.support.store_servers import postgres


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _no_settings_from_the_shell(monkeypatch):
    for name in list(os.environ):
        if name.startswith("UNBUNDLE_") and not name.startswith("UNBUNDLE_TESTS_"):
            monkeypatch.delenv(name)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """The setting for each kind of database in turn."""
    with postgres() if request.param == "postgres" else nullcontext() as url:
        yield url


@pytest.fixture
async def in_process(tmp_path):
    """`await in_process(**settings)` gives a client and its service. Worker processes start only if needed."""
    async with AsyncExitStack() as stack:

        async def start(**settings):
            settings = Settings(**{"data_dir": tmp_path / "data", "workers": 1, **settings})
            service = await stack.enter_async_context(open_service(settings))
            transport = httpx.ASGITransport(create_app(service))
            return await stack.enter_async_context(
                httpx.AsyncClient(transport=transport, base_url="http://localhost")
            ), service

        yield start
