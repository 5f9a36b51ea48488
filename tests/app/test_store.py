import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.errors import ServiceError
from app.pipeline.request import SplitRequest
from app.settings import Settings, load_settings
from app.store.scratch import open_scratch
from app.store.tables import metadata
from model.values import Method, SplitOptions
from tests.support.servers import ROOT


@pytest.mark.anyio
async def test_migrations_build_the_tables_that_the_code_uses(in_process):
    _, service = await in_process()
    assert await service.database.run(lambda link: compare_metadata(MigrationContext.configure(link), metadata)) == []


@pytest.mark.anyio
async def test_database_of_a_newer_release_is_refused(in_process):
    _, service = await in_process()
    await service.database.run(lambda link: link.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ServiceError, match="newer"):
        await in_process()


def test_stored_order_keeps_everything_but_the_password():
    options = SplitOptions(Method.EVERY, every=2, cut_before=(1,), ranges=((0, 2),), drop_separators=True)
    assert SplitRequest.from_json(SplitRequest(options, "{index}", "secret").to_json()) == SplitRequest(
        options, "{index}"
    )


def test_start_clears_the_work_of_dead_processes_only(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with open_scratch(settings) as living:
        (tmp_path / "scratch/dead/work").mkdir(parents=True)
        with open_scratch(settings) as started:
            assert started.abandoned == ("dead",)
            assert {path for path in (tmp_path / "scratch").iterdir() if path.is_dir()} == {living.path, started.path}


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("WORKERS", "0", "WORKERS"),
        ("WEBHOOK_HOSTS", "a.example", "WEBHOOK_SECRET"),
        ("WEBHOOK_SECRET", "hunter2", "base64"),
    ],
)
def test_bad_setting_is_named_and_not_quoted(monkeypatch, name, value, named):
    monkeypatch.setenv(f"UNBUNDLE_{name}", value)
    with pytest.raises(ServiceError, match=named) as raised:
        load_settings()
    assert "hunter2" not in raised.value.detail


def test_every_setting_is_documented():
    page = (ROOT / "docs/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`UNBUNDLE_{name.upper()}`" not in page] == []
