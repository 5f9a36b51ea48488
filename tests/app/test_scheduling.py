import asyncio

import pytest

from app.pipeline.pickled import unpack
from app.pipeline.slices import read_in_slices
from app.pipeline.workers.pdf_pool import CpuBudget, PdfPool
from app.pipeline.workers.turns import Turns
from app.settings import Settings
from tests.support import faulty_steps
from tests.support.servers import wait_for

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
