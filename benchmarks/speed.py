"""Unbundle against its peers, side by side on the same cores and files, warm and with no result cache.

python -m benchmarks.speed [--suites FOLDER] [--device cuda] [--only text,latency,scans,long,decoder,cli]

FOLDER holds the labelled folders `mixed`, `same-issuer` and `scanned`. Without it, bundles are generated.
"""

import argparse
import io
import json
import multiprocessing
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
import timeit
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pikepdf
import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import peers
from decoder import Constraints, decode
from tests.support.servers import Server, command, environment
from training.data.sources import LabelledFile, labelled_folder
from training.generator import write_bundle

CORES = len(psutil.Process().cpu_affinity())
CLIENTS = 2 * CORES
ROUNDS = 3


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def table(title, *headings):
    print(f"\n{title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def pages_in(sources):
    return sum(source.ranges[-1][1] for source in sources)


def processes(count=CORES):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def through(pool, peer, sources):
    return list(pool.map(peer, [source.path for source in sources], [source.ranges for source in sources]))


def upload(server, source):
    response = server.split(source.path.read_bytes(), headers={"Accept": "application/zip"})
    response.raise_for_status()
    return json.loads(zipfile.ZipFile(io.BytesIO(response.content)).read("manifest.json"))["ranges"]


def upload_all(server, sources):
    with ThreadPoolExecutor(CLIENTS) as clients:
        return list(clients.map(partial(upload, server), sources))


def stage_seconds(server):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {s.labels["stage"]: s.value for s in samples if s.name == "unbundle_stage_seconds_sum"}


def cpu_seconds(server):
    parent = psutil.Process(server.process.pid)
    return sum(parent.cpu_times()[:2]), sum(sum(child.cpu_times()[:2]) for child in server.children())


class Benchmark:
    def __init__(self, scratch, suites, device):
        self.scratch, self.suites, self.device = scratch, suites, device
        self.reference = partial(peers.reference, device=device)

    def server(self, device=None):
        folder = tempfile.mkdtemp(dir=self.scratch)
        return Server(folder, workers=CORES, device=device or self.device, max_waiting=4 * CLIENTS)

    def sources(self, *names):
        if self.suites:
            return {name: labelled_folder(self.suites / name) for name in names}
        folder = self.scratch / "generated"
        if not folder.exists():
            folder.mkdir()
            with processes() as pool:
                list(pool.map(partial(write_bundle, folder, 9), range(60 * CORES)))
        return {"generated": labelled_folder(folder)}

    def compare(self, name, server, sources, others):
        """`others` gives each peer's work and its number of rounds. The median round counts."""
        pages, stages, cpu = pages_in(sources), stage_seconds(server), cpu_seconds(server)
        contenders = {"Unbundle": (partial(upload_all, server, sources), ROUNDS), **others}
        times = {peer: [] for peer in contenders}
        for number in range(ROUNDS):
            for peer, (work, rounds) in contenders.items():
                if number < rounds:
                    times[peer].append(seconds(work))
        rates = {peer: pages / statistics.median(taken) for peer, taken in times.items()}
        table(f"{name}: {len(sources)} bundles, {pages} pages, {CLIENTS} clients", "", "pages/s", "Unbundle's ratio")
        for peer, rate in rates.items():
            row(peer, rate, rates["Unbundle"] / rate)
        table(f"{name}: Unbundle by stage", "", "ms a page")
        for stage, total in stage_seconds(server).items():
            if spent := total - stages.get(stage, 0):
                row(f"{stage} (elapsed)", 1000 * spent / ROUNDS / pages)
        for part, before, after in zip(("HTTP process", "workers"), cpu, cpu_seconds(server), strict=True):
            row(f"{part} (CPU)", 1000 * (after - before) / ROUNDS / pages)

    def text(self):
        # On a GPU each process of the reference recipe holds its own context, so a few are enough to fill the card.
        with self.server() as server, processes() as pool, processes(min(CORES, 8)) as heavy:
            for name, everything in self.sources("mixed", "same-issuer").items():
                passed = through(pool, peers.unstaple, everything)
                sources = [source for source, works in zip(everything, passed, strict=True) if works]
                print(f"\n{name}: unstaple fails on {passed.count(False)} bundles, which everyone skips.")
                ranges = upload_all(server, sources)
                through(heavy, self.reference, sources[: 2 * CORES])
                others = {
                    "reference recipe": (partial(through, heavy, self.reference, sources), 1),
                    "unstaple": (partial(through, pool, peers.unstaple, sources), ROUNDS),
                    "floor": (partial(through, pool, peers.floor, sources), ROUNDS),
                }
                self.compare(name, server, sources, others)
                if self.device != "cpu":
                    with self.server("cpu") as on_cpu:
                        same = [a == b for a, b in zip(ranges, upload_all(on_cpu, sources), strict=True)]
                    print(f"\nThe same ranges as on the CPU: {sum(same)} of {len(same)} bundles.")

    def latency(self):
        every = [source for sources in self.sources("mixed", "same-issuer").values() for source in sources]
        sources = sorted(every, key=lambda source: abs(pages_in([source]) - 12))[:7]
        with self.server() as server, processes(1) as pool:
            reference = partial(self.reference, threads=CORES)
            work = {"Unbundle": partial(upload, server), "reference recipe": lambda s: through(pool, reference, [s])}
            taken = {
                peer: statistics.mean(
                    statistics.median(seconds(partial(run, s)) for _ in range(ROUNDS)) for s in sources
                )
                for peer, run in work.items()
            }
        table(f"One bundle of {pages_in(sources) / len(sources):.0f} pages, one client", "", "ms", "Unbundle's ratio")
        for peer, latency in taken.items():
            row(peer, 1000 * latency, latency / taken["Unbundle"])

    def scans(self):
        if not shutil.which("tesseract"):
            print("\nScans are skipped: `tesseract` is not installed.")
            return
        (sources,) = self.sources("scanned").values()
        if not self.suites:
            from training.data.scan_simulation import scan_pdf

            sources = [LabelledFile(self.scratch / s.path.name, "", s.ranges) for s in sources[: 6 * CORES]]
            for seed, source in enumerate(sources):
                scan_pdf(self.scratch / "generated" / source.path.name, source.path, seed)
        with self.server() as server, processes() as pool:
            upload_all(server, sources[:CLIENTS])
            through(pool, peers.floor, sources)
            self.compare(
                "scanned", server, sources, {"Tesseract": (partial(through, pool, peers.tesseract, sources), 1)}
            )

    def long(self):
        folder = self.scratch / "long"
        folder.mkdir()
        table("One long file of generated pages", "pages", "seconds", "ms a page", "peak MB, all processes (RSS)")
        with self.server() as server, pikepdf.new() as bundle:
            pieces = []
            for pages in (50, 500, 5000):
                while len(bundle.pages) < pages:
                    write_bundle(folder, 8, len(pieces))
                    pieces.append(pikepdf.open(max(folder.glob("8-*.pdf"))))
                    bundle.pages.extend(pieces[-1].pages[: pages - len(bundle.pages)])
                bundle.save(path := folder / "long.pdf")
                peak, done = [0], threading.Event()

                def watch(peak=peak, done=done):
                    every = [psutil.Process(server.process.pid), *server.children()]
                    while not done.wait(0.1):
                        peak[0] = max(peak[0], sum(p.memory_info().rss for p in every if p.is_running()))

                threading.Thread(target=watch).start()
                taken = seconds(partial(upload, server, LabelledFile(path, "")))
                done.set()
                row(pages, taken, 1000 * taken / pages, peak[0] >> 20)

    def decoder(self):
        table("Decoder", "pages", "maximum", "Unbundle, ms", "plain loop, ms", "ratio")
        rng = random.Random(0)
        for pages, maximum, calls in ((12, 5, 5000), (12, 12, 5000), (100_000, 200, 1)):
            logits, constraints = [rng.gauss(-2, 3) for _ in range(pages - 1)], Constraints(maximum)
            both = (lambda x=logits, c=constraints: decode(x, c).ranges, partial(peers.plain_decoder, logits, maximum))
            assert both[0]() == both[1]()
            ours, plain = (1000 * min(timeit.repeat(work, number=calls, repeat=5)) / calls for work in both)
            row(pages, maximum, ours, plain, plain / ours)

    def cli(self):
        sources = [source for sources in self.sources("mixed", "same-issuer").values() for source in sources]
        folder = self.scratch / "inbox"
        folder.mkdir()
        files = [shutil.copy(source.path, folder / f"{number}.pdf") for number, source in enumerate(sources)]
        run = partial(subprocess.run, env=environment(device=self.device), capture_output=True, check=True)
        with self.server() as server:
            upload_all(server, sources[:CLIENTS])
            service = seconds(partial(upload_all, server, sources))
        whole = seconds(partial(run, command("split", *files, "-o", self.scratch / "parts")))
        table("Command line, start-up included", "", "seconds", "share of the service's rate")
        row("--help", seconds(partial(run, command("--help"))), "")
        row("split, one file", seconds(partial(run, command("split", files[0], "-o", self.scratch / "one"))), "")
        row(f"split, {len(files)} files of {pages_in(sources)} pages", whole, service / whole)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--suites", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", default="text,latency,scans,long,decoder,cli")
    arguments = parser.parse_args()
    # Every contender gets one process a core, so none should start threads of its own on top.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), arguments.suites, arguments.device)
        for name in arguments.only.split(","):
            getattr(benchmark, name)()


if __name__ == "__main__":
    main()
