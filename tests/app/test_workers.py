import asyncio
import operator
import os
import resource
import signal
from contextlib import aclosing
from pathlib import Path

import psutil
import pytest

from app.errors import ServiceError, explain, worth_retrying
from app.pipeline import pdf_steps
from app.pipeline.workers.launcher import MODEL_WORKER, PDF_PROCESS, Launcher
from app.pipeline.workers.model_pool import ModelWorkers
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from app.settings import Settings
from pdfio.limits import Limits
from pdfio.options import ReadOptions
from tests.support import faulty_steps
from tests.support.servers import wait_for
from tests.support.small_bundles import invoices


@pytest.fixture
async def pool_with():
    pools = []

    def make(**settings):
        pools.append(PdfPool(Settings(**{"workers": 1, **settings}), "test"))
        return pools[-1]

    yield make
    for pool in pools:
        await pool.close()


@pytest.mark.anyio
async def test_crash_fails_its_own_step_and_the_next_ones_finish(pool_with):
    pool = pool_with()
    crashed, *others = await asyncio.gather(
        pool.run(signal.raise_signal, signal.SIGKILL),
        *(pool.run(operator.neg, number) for number in (1, 2)),
        return_exceptions=True,
    )
    assert (crashed.code, others) == ("worker_crashed", [-1, -2])


@pytest.mark.anyio
@pytest.mark.parametrize("hang", [faulty_steps.spin, signal.pause])
async def test_hang_is_stopped_and_its_process_killed(pool_with, hang):
    pool = pool_with(max_step_seconds=1)
    process = await pool.run(os.getpid)
    with pytest.raises(ServiceError, match="MAX_STEP_SECONDS"):
        await pool.run(hang)
    assert not psutil.pid_exists(process)


@pytest.mark.anyio
async def test_limits_on_a_bundle_s_time_and_memory(pool_with):
    pool = pool_with(max_bundle_seconds=600, max_memory_mb=500)
    with pytest.raises(ServiceError, match="MAX_BUNDLE_SECONDS"):
        await pool.run(faulty_steps.spin, budget=CpuBudget(599.9))
    with pytest.raises(ServiceError) as raised:
        await pool.run(operator.truediv, "text from a page", 0)
    assert "text from a page" not in raised.value.detail + raised.value.remote_trace
    with pytest.raises(ServiceError, match="MAX_MEMORY_MB"):
        await pool.run(faulty_steps.swell, 600)


@pytest.mark.anyio
async def test_pdf_process_gets_no_variable_that_is_not_listed(pool_with, monkeypatch):
    for name in ("POSTGRES_PASSWORD", "HF_TOKEN", "FSSPEC_S3_SECRET", "HTTPS_PROXY", "ANY_OTHER", "TZ"):
        monkeypatch.setenv(name, "marked")
    variables = await pool_with().run(faulty_steps.variables)
    assert [name for name, value in variables.items() if value == "marked"] == ["TZ"]


@pytest.mark.anyio
async def test_pdf_process_leaves_no_core_dump(pool_with):
    assert await pool_with().run(resource.getrlimit, resource.RLIMIT_CORE) == (0, 0)


@pytest.mark.anyio
async def test_bug_is_not_blamed_on_the_file_and_is_logged_with_its_place(in_process, caplog):
    client, service = await in_process()
    await service.pipeline.pool.run(faulty_steps.break_the_reader)
    answer = await client.post("/split", files={"file": invoices(2)})
    assert (answer.status_code, answer.json()["code"]) == (500, "internal_error")
    assert "AttributeError" in caplog.text
    assert "faulty_steps.py" in caplog.text


@pytest.mark.skipif(not Path("/proc/self/mem").exists(), reason="needs a file whose reads fail")
def test_failing_disk_is_not_blamed_on_the_file_and_is_tried_again(tmp_path):
    unreadable = Path("/proc/self/mem")
    for step, arguments in [
        (pdf_steps.admit, (tmp_path, None, Limits())),
        (pdf_steps.read, (0, 1, ReadOptions())),
        (pdf_steps.preview, (0, 100)),
    ]:
        with pytest.raises(OSError) as raised:
            step(unreadable, *arguments)
        assert (explain(raised.value).code, worth_retrying(explain(raised.value), 9)) == ("io_error", True)


def test_service_carries_on_after_every_worker_is_killed(server):
    before = server.split(invoices(2, 1)).json()["boundaries"]
    for child in (children := server.children()):
        child.kill()
    wait_for(lambda: not any(child.is_running() for child in children))
    assert server.split(invoices(2, 1)).json()["boundaries"] == before
    assert server.client.get("/ready").json()["status"] == "ready"


@pytest.mark.anyio
async def test_several_model_workers_share_one_device():
    workers = ModelWorkers(Settings(device="cpu", model_workers=2))
    try:
        assert await workers.start() == ["cpu"]
        assert len(set(await asyncio.gather(*(workers.call(os.getpid) for _ in range(4))))) == 2
    finally:
        await workers.close()


@pytest.mark.anyio
async def test_process_started_early_does_the_work_and_one_that_is_not_needed_stops():
    before = set(psutil.Process().children())
    async with aclosing(Launcher()) as launcher:
        await launcher.start_early(PDF_PROCESS)
        await launcher.start_early(MODEL_WORKER)
        early = set(psutil.Process().children()) - before
        pool = PdfPool(Settings(workers=1), "test", launcher)
        assert psutil.Process(await pool.run(os.getpid)) in early
        await pool.close()
    assert [process.is_running() for process in early] == [False, False]


@pytest.mark.parametrize(
    ("code", "tries"), [("damaged_file", 1), ("time_limit", 1), ("worker_crashed", 3), ("internal_error", 3)]
)
def test_a_file_s_own_fault_is_not_retried_and_a_crash_only_twice(code, tries):
    assert next(n for n in range(1, 9) if not worth_retrying(ServiceError(code, ""), n)) == tries
    assert worth_retrying(ServiceError("store_unavailable", ""), 9)
