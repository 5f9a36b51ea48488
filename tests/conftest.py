import pytest

from tests.support.servers import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running service with default settings, shared by every test that leaves it as it found it."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
