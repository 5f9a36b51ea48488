import asyncio
import os
import signal

import psutil
import pypdfium2 as pdfium
import pytest

from app.pipeline import pdf_steps
from app.pipeline.pickled import unpack
from app.pipeline.slices import read_in_slices
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from app.pipeline.workers.turns import Turns
from app.settings import Settings
from tests.support import faulty_steps
from tests.support.servers import wait_for
from tests.support.small_bundles import invoices

pytestmark = pytest.mark.anyio


async def test_slices_stay_short_when_a_bundle_turns_costly_and_a_small_one_passes():
    pool, sizes = PdfPool(Settings(workers=2), "test"), []

    def read(pages, on_pages=None):
        return read_in_slices(pool, faulty_steps.costly_from_page_twenty, None, pages, None, CpuBudget(), on_pages)

    try:
        large = asyncio.create_task(read(range(5000), sizes.append))
        while len(sizes) < 3:
            assert not (await asyncio.wait([large], timeout=0.05))[0]
        before = len(sizes)
        assert unpack(await read(range(3))) == [1, 2, 3]
        assert len(sizes) - before <= 2
        large.cancel()
        await asyncio.wait([large])
        assert sorted(sizes)[-2] <= 6 < max(sizes) <= 26
        assert unpack(await read(range(5, 30))) == list(range(6, 31))
    finally:
        await pool.close()


async def test_small_step_ends_the_slice_of_large_work_that_is_in_its_way(tmp_path):
    pool = PdfPool(Settings(workers=1), "test")
    try:
        large = asyncio.create_task(pool.run(faulty_steps.waits_to_be_hurried, tmp_path / "started", patience=600))
        await asyncio.to_thread(wait_for, (tmp_path / "started").exists)
        assert await asyncio.wait_for(pool.run(abs, -1), 20) == 1
        assert await large >= 1
    finally:
        await pool.close()


@pytest.mark.parametrize(("step", "long", "count"), [(signal.pause, True, 3), (faulty_steps.spin, False, 1)])
async def test_small_step_passes_those_that_are_long_or_prove_so(step, long, count):
    pool, before = PdfPool(Settings(workers=1), "test"), set(psutil.Process().children())
    endless = [asyncio.create_task(pool.run(step, long=long)) for _ in range(count)]
    try:
        await asyncio.sleep(0.1)
        assert await asyncio.wait_for(pool.run(abs, -1), 60) == 1
        assert not any(task.done() for task in endless)
        assert len(set(psutil.Process().children()) - before) == 2
    finally:
        for task in endless:
            task.cancel()
        await asyncio.wait(endless)
        await pool.close()


async def test_process_that_a_long_step_added_ends_when_it_is_not_needed():
    pool, before = PdfPool(Settings(workers=1), "test"), set(psutil.Process().children())
    try:
        assert len(set(await asyncio.gather(pool.run(os.getpid, long=True), pool.run(os.getpid)))) == 2
        assert len(set(psutil.Process().children()) - before) == 1
    finally:
        await pool.close()


async def test_small_bundle_is_split_while_a_long_one_is_exported(in_process, monkeypatch):
    client, service = await in_process()
    run, exporting = service.pipeline.pool.run, asyncio.Event()

    def first_export_never_ends(step, *arguments, **options):
        if step is pdf_steps.export and not exporting.is_set():
            exporting.set()
            return run(signal.pause, **options)
        return run(step, *arguments, **options)

    def split(pdf):
        return client.post("/split", files={"file": pdf}, data={"method": "page-number"})

    monkeypatch.setattr(service.pipeline.pool, "run", first_export_never_ends)
    large = asyncio.create_task(split(invoices(*[1] * 201)))
    try:
        await asyncio.wait_for(exporting.wait(), 120)
        assert (await asyncio.wait_for(split(invoices(2, 1)), 60)).json()["ranges"] == [[0, 2], [2, 3]]
    finally:
        large.cancel()
        await asyncio.wait([large])


@pytest.mark.parametrize("workers", [1, 2])
async def test_parts_are_written_while_fields_are_found_only_if_a_process_is_free(in_process, monkeypatch, workers):
    client, service = await in_process(workers=workers)
    await service.pipeline.pool.warm()
    run, events = service.pipeline.pool.run, []

    async def noting(step, *arguments, **options):
        events.append(f"start {step.__name__}")
        result = await run(step, *arguments, **options)
        events.append(f"end {step.__name__}")
        return result

    monkeypatch.setattr(service.pipeline.pool, "run", noting)
    form = {"method": "page-number", "name": "{kind}-{pages}"}
    result = (await client.post("/split", files={"file": invoices(2, 1)}, data=form)).json()
    assert ("start write_parts" in events[: events.index("end fields")]) == (workers == 2)
    assert [document["filename"].count("invoice") for document in result["documents"]] == [1, 1]
    parts = [(await client.get(document["url"])).content for document in result["documents"]]
    assert [len(pdfium.PdfDocument(part)) for part in parts] == [2, 1]


async def test_patient_waiter_lets_only_those_pass_that_come_in_time_and_a_cancelled_one_keeps_no_turn():
    turns, order, waiting = Turns(1), [], {}

    async def take(name, patience):
        async with turns.take(patience):
            order.append(name)

    async with turns.take(0):
        for name, patience in [("large", 60), ("overdue", 0.01), ("gone", 0), ("small", 0), ("gone late", -60)]:
            waiting[name] = asyncio.create_task(take(name, patience))
            await asyncio.sleep(0.02)
        waiting["gone"].cancel()
    waiting["gone late"].cancel()
    await asyncio.wait_for(asyncio.gather(*waiting.values(), return_exceptions=True), 60)
    assert order == ["overdue", "small", "large"]
