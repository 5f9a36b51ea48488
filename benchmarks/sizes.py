"""Does one part or one preview cost the same in a long bundle as in a short one, and what memory does each take?

    python -m benchmarks.sizes [FOLDER] [--pages 500 --pages 5000]

The same PDFs of FOLDER are joined, over and over, to each length; without one they are generated. Costs are the
service's CPU time. Needs Linux, for the peaks of memory.
"""

import json
import random
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any

import httpx
import psutil
import pypdfium2 as pdfium
import typer

from benchmarks.unforeseen import none_unforeseen
from tests.support.servers import Server
from tests.support.small_bundles import encrypted, invoices, joined, sample_bundles

ROUNDS, REQUESTS = 10, 30
SAME = 1.5
PASSWORD = "secret"


def fitting(bundles: list[bytes], pages: int) -> list[bytes]:
    chosen = []
    for pdf in cycle(bundles):
        with pdfium.PdfDocument(pdf) as document:
            if len(document) > pages:
                break
            pages -= len(document)
        chosen.append(pdf)
    return chosen


def cpu_ms(server: Server, urls: list[str], between: str | None) -> float:
    """For each request, in all the service's processes. `between` is asked for after each, and counts with it."""
    processes = [psutil.Process(server.process.pid), *server.children()]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    for url in urls:
        for asked in filter(None, (url, between)):
            server.client.get(asked, headers={"Bundle-Password": PASSWORD}).raise_for_status()
    return (sum(sum(process.cpu_times()[:2]) for process in processes) - before) * 1000 / len(urls)


def peak_mb(process: psutil.Process) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) >> 10


def watch_peaks(server: Server, peaks: dict[str, int]) -> None:
    """A PDF process that has grown is replaced after its step, so the peaks are read as the work goes."""
    for process in (psutil.Process(server.process.pid), *server.children()):
        with suppress(psutil.Error, OSError, IndexError):
            threads = process.cmdline()[-2]
            role = "main" if process.pid == server.process.pid else "PDF" if threads == "1" else "model"
            peaks[role] = max(peaks.get(role, 0), peak_mb(process))


def previews(result: dict[str, Any]) -> list[str]:
    return [f"/bundles/{result['id']}/pages/{n}/preview?width=300" for n in range(result["pages"])]


def store(server: Server, pdf: bytes) -> dict[str, list[str]]:
    """Prints the peaks of memory, and gives the addresses to time."""
    peaks: dict[str, int] = {}
    with ThreadPoolExecutor(1) as client:
        answer = client.submit(server.split, pdf)
        while wait([answer], timeout=0.1).not_done:
            watch_peaks(server, peaks)
    watch_peaks(server, peaks)
    result = answer.result().raise_for_status().json()
    ranges = json.dumps(result["ranges"])
    protected = server.split(encrypted(pdf, PASSWORD), password=PASSWORD, ranges=ranges).raise_for_status().json()
    print(f"{result['pages']} pages, {len(pdf) >> 20} MB, {len(result['documents'])} documents; peak MB {peaks}")
    parts = [document["url"] for document in result["documents"]]
    return {"a part": parts, "a preview": previews(result), "a protected preview": previews(protected)}


def costs(server: Server, of_each: list[list[str]], between: str | None) -> list[float]:
    """The bundles take turns, so that other work on the machine weighs on all alike."""
    chance, means = random.Random(0), [0.0] * len(of_each)
    for _ in range(ROUNDS):
        own = cpu_ms(server, [between] * REQUESTS, None) if between else 0
        for index, urls in enumerate(of_each):
            means[index] += (cpu_ms(server, chance.choices(urls, k=REQUESTS), between) - own) / ROUNDS
    return means


def main(folder: Annotated[Path | None, typer.Argument()] = None, pages: list[int] | None = None) -> None:
    lengths = pages or (500, 5000)
    bundles = fitting(sample_bundles(folder), min(lengths))
    with tempfile.TemporaryDirectory() as work, Server(work) as server:
        server.client.timeout = httpx.Timeout(None)
        stored, ratios = [store(server, joined(fitting(bundles, length))) for length in lengths], []
        # A page of another bundle comes between the previews, so that none finds its file open.
        (other,) = previews(server.split(invoices(1)).json())
        for name in stored[0]:
            each = costs(server, [urls[name] for urls in stored], other if "preview" in name else None)
            ratios.append(each[-1] / each[0])
            print(f"{name}: {', '.join(f'{cost:.1f}' for cost in each)} ms, {ratios[-1]:.2f} times (target {SAME})")
        sound = none_unforeseen(server.log)
    raise typer.Exit(not (sound and max(ratios) <= SAME))


if __name__ == "__main__":
    typer.run(main)
