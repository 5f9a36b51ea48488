"""Do jobs survive kills, scale with workers, keep up with `POST /split`, and let small work pass large?

    python -m benchmarks.jobs [FOLDER] [--jobs 200] [--kills 10] [--only kills|scaling|overhead|small|long] [--embedded]

FOLDER holds the bundles; without one they are generated. Kills and scaling use Postgres and a shared folder, or
SQLite with --embedded. The others use the default embedded service. Scaling needs Linux's `taskset` and two cores.
Small makes its own scans, and takes under a minute. An unforeseen exception fails any part.
"""

import os
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import httpx
import typer

from benchmarks.sizes import fitting
from benchmarks.unforeseen import none_unforeseen
from tests.support.servers import Program, Server, Worker, wait_for
from tests.support.small_bundles import archive_texts, invoices, joined, page_texts, sample_bundles, scanned
from tests.support.store_servers import postgres

CLIENTS = 4
SMALL_SECONDS = 3


@contextmanager
def cluster(embedded: bool) -> Iterator[tuple[Server, Callable[..., Worker]]]:
    """An API that runs no jobs, and a way to make workers for it."""
    with tempfile.TemporaryDirectory() as work, ExitStack() as stack:
        database = stack.enter_context(nullcontext(f"sqlite:///{work}/shared.sqlite") if embedded else postgres())
        shared = {"database_url": database, "storage_url": f"{work}/files", "workers": 1, "takeover_seconds": 5}

        def worker(name: str, **options: Any) -> Worker:
            started = Worker(Path(work, name), **options, **shared).start(wait=False)
            stack.callback(started.kill)
            return started

        yield stack.enter_context(Server(Path(work, "api"), run_jobs=False, **shared)), worker


def send_all(send: Callable[[bytes], httpx.Response], bundles: list[bytes]) -> list[httpx.Response]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(lambda pdf: send(pdf).raise_for_status(), bundles))


def count(api: Server, status: str) -> int:
    return api.client.get("/bundles", params={"status": status, "limit": 1}).json()["total"]


def wait_until_done(api: Server, number: int) -> None:
    """Polls seldom, as the API shares its cores with what is being timed."""
    while count(api, "done") < number:
        time.sleep(0.2)
        assert not count(api, "failed"), "a job failed"


def with_kills(bundles: list[bytes], kills: int, embedded: bool) -> bool:
    chance = random.Random(0)
    with cluster(embedded) as (api, worker):
        programs: list[Program] = [api, worker("a").wait_until_ready(), worker("b").wait_until_ready()]
        ids, logs, mid_job = [], [], 0
        # In waves, or the queue would run dry while the first victims restart.
        for wave in range(1, kills + 1):
            ids += [job.json()["id"] for job in send_all(api.submit, bundles[len(ids) : len(bundles) * wave // kills])]
            wait_for(lambda: count(api, "running") or not count(api, "queued"))
            time.sleep(chance.random() / 2)
            mid_job += count(api, "running") > 0
            # One kill in four takes everything at once.
            victims = programs if chance.random() < 0.25 else [chance.choice(programs[1:])]
            for victim in victims:
                victim.kill()
            logs += [victim.log for victim in victims]
            for victim in [victim.start(wait=False) for victim in victims]:
                victim.wait_until_ready()
        results = [api.ended(bundle_id) for bundle_id in ids]
        whole = sum(
            result["status"] == "done"
            and archive_texts(api.client.get(result["archive_url"]).content) == page_texts(pdf)
            for result, pdf in zip(results, bundles, strict=True)
        )
        logs += [program.log for program in programs]
        lines = "".join(logs).splitlines()
        endings = Counter(line.partition("job=split ")[2] for line in lines if "status=done" in line)
        doubled = sum(times > 1 for times in endings.values()) + sum(result["revision"] > 1 for result in results)
        stored = api.client.get("/bundles").json()["total"]
    print(f"{len(ids)} jobs, {kills} kills ({mid_job} with jobs running): {whole} whole archives, {doubled} doubled")
    return none_unforeseen(*logs) and whole == stored == len(ids) and not doubled


def drain_rate(bundles: list[bytes], cores: list[int], embedded: bool) -> float:
    """Pages a second through a queue that was filled first, from when the workers are up."""
    with cluster(embedded) as (api, worker):
        pages = sum(answer.json()["pages"] for answer in send_all(api.submit, bundles))
        workers = [worker(f"core{core}", prefix=("taskset", "-c", str(core))) for core in cores]
        for each in workers:
            each.wait_until_ready()
        wait_until_done(api, len(bundles) // 10)
        started = time.monotonic()
        early = api.client.get("/bundles", params={"status": "done", "limit": 1000}).json()["items"]
        wait_until_done(api, len(bundles))
        rate = (pages - sum(item["pages"] for item in early)) / (time.monotonic() - started)
        assert none_unforeseen(*(program.log for program in (api, *workers)))
        return rate


def scaling(bundles: list[bytes], embedded: bool) -> bool:
    cores = sorted(os.sched_getaffinity(0))
    one, two = (drain_rate(bundles, cores[:number], embedded) for number in (1, 2))
    print(f"one one-core worker {one:.0f} pages/s, two {two:.0f}: {two / one:.2f} times (target 1.7)")
    return two / one >= 1.7


def overhead(bundles: list[bytes]) -> bool:
    """Both ways are timed from the first upload to the last archive downloaded."""
    with tempfile.TemporaryDirectory() as work, Server(work, workers=None) as server:
        warm = send_all(server.submit, bundles[:8]) + send_all(server.split, bundles[:8])
        wait_until_done(server, len(warm))
        started = time.monotonic()
        send_all(lambda pdf: server.split(pdf, headers={"Accept": "application/zip"}), bundles)
        direct, started = time.monotonic() - started, time.monotonic()
        jobs = [answer.json() for answer in send_all(server.submit, bundles)]
        wait_until_done(server, len(warm) + 2 * len(bundles))
        for job in jobs:
            server.client.get(f"/bundles/{job['id']}/archive").raise_for_status()
        queued = time.monotonic() - started
        sound = none_unforeseen(server.log)
    pages = sum(job["pages"] for job in jobs)
    print(f"POST /split {pages / direct:.0f} pages/s, jobs {pages / queued:.0f}: {direct / queued:.0%} (target 80%)")
    return sound and direct / queued >= 0.8


def slowest(send: Callable[[bytes], str], bundles: list[bytes]) -> float:
    """The longest that one of these took, with pauses that keep them out of step with the large work's slices."""
    chance, times = random.Random(0), []
    for pdf in bundles:
        time.sleep(chance.random() / 2)
        started = time.monotonic()
        assert send(pdf) == "done"
        times.append(time.monotonic() - started)
    return max(times)


def small_work() -> bool:
    """Three pages, of text and as a scan, from the upload to the result. The large work is cancelled afterwards."""
    text = invoices(2, 1)
    small, ten = [text, scanned(text)] * 3, scanned(invoices(3, 3, 4))
    hundred, thousand = joined([ten] * 10), joined([ten] * 100)
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(1) as pool, Server(work, workers=None) as server:

        def as_job(pdf: bytes) -> str:
            return server.ended(server.submit(pdf).json()["id"])["status"]

        def as_request(pdf: bytes) -> str:
            return server.split(pdf).json()["status"]

        def slices_read() -> float:
            return float(re.findall(r'_count\{stage="read"\} (\S+)', server.client.get("/metrics").text)[0])

        assert as_job(ten) == as_request(ten) == "done"
        times = {"a /split, idle": slowest(as_request, small[:2])}
        large = [server.submit(hundred).json()["id"] for _ in range(10)]
        times["a job behind ten 100-page scan jobs"] = slowest(as_job, small)
        assert count(server, "queued"), "the large jobs ended too soon to be in the way"
        for bundle_id in large:
            server.client.delete(f"/bundles/{bundle_id}").raise_for_status()
        time.sleep(1.5)
        before, long_request = slices_read(), pool.submit(server.split, thousand)
        wait_for(lambda: slices_read() > before + 4)
        times["a /split behind a 1,000-page scan in /split"] = slowest(as_request, small)
        assert not long_request.done(), "the large request ended too soon to be in the way"
        return none_unforeseen(server.log) & in_time(times)


def whole_bundle_steps(bundles: list[bytes]) -> bool:
    """Three pages again and again, while two long bundles go through every step from upload to archive."""
    text, long = invoices(2, 1), joined(fitting(bundles, 5000))
    small, times = cycle([text, scanned(text)]), []
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(2) as pool, Server(work, workers=None) as server:

        def as_request(pdf: bytes) -> str:
            return server.client.post("/split", files={"file": pdf}, timeout=None).json()["status"]

        slowest(as_request, list(islice(small, 2)))
        large = [pool.submit(as_request, long) for _ in range(2)]
        while not all(request.done() for request in large):
            times.append(slowest(as_request, [next(small)]))
        assert [request.result() for request in large] == ["done", "done"]
        case = f"{len(times)} times /split beside two of 5,000 pages (median {statistics.median(times):.2f} s)"
        return none_unforeseen(server.log) & in_time({case: max(times)})


def in_time(times: dict[str, float]) -> bool:
    for case, seconds in times.items():
        print(f"3 pages as {case}: at most {seconds:.2f} s (target {SMALL_SECONDS})")
    return max(times.values()) <= SMALL_SECONDS


def main(
    folder: Annotated[Path | None, typer.Argument()] = None,
    jobs: Annotated[int, typer.Option(min=4, max=5000)] = 200,
    kills: Annotated[int, typer.Option(min=1)] = 10,
    only: str | None = None,
    embedded: bool = False,
) -> None:
    bundles = list(islice(cycle(sample_bundles(folder)), jobs))
    parts = {
        "kills": lambda: with_kills(bundles, kills, embedded),
        "scaling": lambda: scaling(bundles, embedded),
        "overhead": lambda: overhead(bundles),
        "small": small_work,
        "long": lambda: whole_bundle_steps(bundles),
    }
    passed = [parts[name]() for name in ([only] if only else parts)]
    raise typer.Exit(not all(passed))


if __name__ == "__main__":
    typer.run(main)
