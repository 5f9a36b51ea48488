"""Unbundle against its peers, side by side on the same cores and files, warm and with no result cache.

python -m benchmarks.speed [--suites FOLDER] [--documents FOLDER] [--only PART,...] [--pages N] [--rounds N]

  text        born-digital bundles            searchable  scans with a text layer, alone and in a mix
  wide        wide-mixed and natural          scans       scans without one
  reference   the reference recipe            layer       text_layer=add, against Tesseract's PDF
  latency     one bundle, one client          options     what each option costs
  run         a print run of 2,000 pages      ways        HTTP, jobs, the command and the watcher
  long        files of up to 5,000 pages      start       the command's start-up
  decoder     against a plain loop

--suites holds labelled folders named as in the tables; without it, bundles are generated. --documents holds single
PDFs, from which the searchable scans are picked. Ratios are given by CPU time too, which a busy machine distorts less.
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
import sys
import tempfile
import threading
import time
import timeit
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path

import platformdirs
import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import peers
from benchmarks.speed_inputs import Inputs, pages_in, sample
from decoder import Constraints, decode
from tests.support.servers import Server, Watcher, command, environment, wait_for

CORES = len(psutil.Process().cpu_affinity())
CLIENTS = 2 * CORES
PARTS = "text,wide,searchable,reference,latency,scans,layer,options,run,long,ways,start,decoder"
OPTIONS = (
    {},
    {"rotate": "upright"},
    {"text_layer": "add"},
    {"name": "{kind}/{issuer}-{date}-{reference}", "name_index": "omit"},
    {"blank_pages": "drop", "separators": "drop"},
    {"continuity": "true"},
    {"method": "page-number"},
)
RUN_OPTIONS = ({}, {"key": "Account No", "name": "{key}"}, {"key_pattern": r"Account No (\d+)"})
_RUN_PAGES, _LAYER_PAGES = 2000, 60


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def table(title, *headings):
    print(f"\n{title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def cpu_seconds(process):
    """Of a process and its descendants, running or ended."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(member.cpu_times()[:4])
    return total


def timed(work):
    """Elapsed and CPU seconds. Every contender is a descendant of this process."""
    cpu, start = cpu_seconds(psutil.Process()), time.perf_counter()
    work()
    return time.perf_counter() - start, cpu_seconds(psutil.Process()) - cpu


def processes(count=CORES):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def through(pool, peer, sources):
    return list(pool.map(peer, [source.path for source in sources], [source.ranges for source in sources]))


def upload(server, source, **fields):
    response = server.split(source.path.read_bytes(), headers={"Accept": "application/zip"}, **fields)
    response.raise_for_status()
    return json.loads(zipfile.ZipFile(io.BytesIO(response.content)).read("manifest.json"))["ranges"]


def as_job(server, source):
    job = server.ended(server.submit(source.path.read_bytes()).raise_for_status().json()["id"])
    server.client.get(job["archive_url"]).raise_for_status()


def send_all(server, sources, send=upload, **fields):
    with ThreadPoolExecutor(CLIENTS) as clients:
        return list(clients.map(partial(send, server, **fields), sources))


def stage_seconds(server):
    families = text_string_to_metric_families(server.client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {s.labels["stage"]: s.value for s in samples if s.name == "unbundle_stage_seconds_sum"}


class Benchmark:
    def __init__(self, stack, inputs, device, rounds):
        self.stack, self.inputs, self.device, self.rounds = stack, inputs, device, rounds
        self.scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.recipe = partial(peers.reference, device=device)

    def new_server(self, device):
        return Server(tempfile.mkdtemp(dir=self.scratch), workers=CORES, device=device, max_waiting=4 * CLIENTS)

    @cached_property
    def server(self):
        return self.stack.enter_context(self.new_server(self.device))

    @cached_property
    def pool(self):
        return self.stack.enter_context(processes())

    def median(self, work, rounds=None):
        return [
            statistics.median(times) for times in zip(*(timed(work) for _ in range(rounds or self.rounds)), strict=True)
        ]

    def compare(self, name, sources, others, **fields):
        """`others` gives each peer's work and its number of rounds. The median round counts."""
        pages, http = pages_in(sources), psutil.Process(self.server.process.pid)
        stages, own = stage_seconds(self.server), sum(http.cpu_times()[:2])
        times = {"Unbundle": self.median(partial(send_all, self.server, sources, **fields))}
        spent = {
            f"{stage} (elapsed)": total - stages.get(stage, 0) for stage, total in stage_seconds(self.server).items()
        }
        spent["HTTP process (CPU)"] = sum(http.cpu_times()[:2]) - own
        times |= {peer: self.median(work, rounds) for peer, (work, rounds) in others.items()}
        title = f"{name}: {len(sources)} bundles, {pages} pages, {CLIENTS} clients"
        table(title, "", "pages/s", "Unbundle's ratio", "CPU ms a page", "ratio by CPU")
        for peer, (elapsed, cpu) in times.items():
            row(peer, pages / elapsed, elapsed / times["Unbundle"][0], 1000 * cpu / pages, cpu / times["Unbundle"][1])
        print("\nms a page:", ", ".join(f"{key} {1000 * s / self.rounds / pages:.2f}" for key, s in spent.items() if s))

    def against_unstaple(self, groups):
        for name, everything in groups.items():
            passed = through(self.pool, peers.unstaple, everything)
            sources = [source for source, works in zip(everything, passed, strict=True) if works]
            if not all(passed):
                print(f"\n{name}: unstaple fails on {passed.count(False)} bundles, which everyone skips.")
            send_all(self.server, sources[:CLIENTS])
            rivals = {
                peer.__name__: (partial(through, self.pool, peer, sources), None)
                for peer in (peers.unstaple, peers.floor)
            }
            self.compare(name, sources, rivals)

    def against_tesseract(self, name, sources, output, **fields):
        send_all(self.server, sorted(sources, key=lambda source: pages_in([source]))[:CORES])
        through(self.pool, peers.floor, sources)
        tesseract = partial(through, self.pool, partial(peers.tesseract, output=output), sources)
        self.compare(name, sources, {"Tesseract": (tesseract, 1)}, **fields)

    def digital(self):
        return [source for sources in self.inputs.suite("mixed", "same-issuer").values() for source in sources]

    def text(self):
        self.against_unstaple(self.inputs.suite("mixed", "same-issuer"))
        if self.device != "cpu":
            with self.new_server("cpu") as on_cpu:
                both = (send_all(server, self.digital()) for server in (self.server, on_cpu))
                same = [a == b for a, b in zip(*both, strict=True)]
            print(f"\nThe same ranges as on the CPU: {sum(same)} of {len(same)} bundles.")

    def wide(self):
        self.against_unstaple(self.inputs.suite("wide-mixed", "natural"))

    def searchable(self):
        self.against_unstaple(self.inputs.searchable() | {"30% searchable scans": self.inputs.office_mix()})

    def reference(self):
        # On a GPU each process of the reference recipe holds its own context, so a few are enough to fill the card.
        with processes(min(CORES, 8)) as pool:
            for name, sources in self.inputs.suite("mixed", "same-issuer").items():
                send_all(self.server, sources[:CLIENTS])
                through(pool, self.recipe, sources[:CLIENTS])
                self.compare(name, sources, {"reference recipe": (partial(through, pool, self.recipe, sources), 1)})

    def latency(self):
        sources = sorted(self.digital(), key=lambda source: abs(pages_in([source]) - 12))[:7]
        with processes(1) as pool:
            recipe = partial(self.recipe, threads=CORES)
            work = {"Unbundle": partial(upload, self.server), "reference recipe": lambda s: through(pool, recipe, [s])}
            for run in work.values():
                run(sources[0])
            taken = {
                peer: statistics.mean(self.median(partial(run, s))[0] for s in sources) for peer, run in work.items()
            }
        table(f"One bundle of {pages_in(sources) / len(sources):.0f} pages, one client", "", "ms", "Unbundle's ratio")
        for peer, latency in taken.items():
            row(peer, 1000 * latency, latency / taken["Unbundle"])

    def scans(self):
        self.against_tesseract("scanned", self.inputs.scans(), "txt")

    def layer(self):
        sources = self.inputs.scans(self.inputs.pages or _LAYER_PAGES)
        self.against_tesseract("text_layer=add", sources, "pdf", text_layer="add")

    def options(self):
        sources = self.inputs.office_mix()
        send_all(self.server, sources[:CLIENTS], continuity="true")
        self.each_option("30% searchable scans", sources, OPTIONS)
        self.each_option("a print run", [self.inputs.print_run(self.inputs.pages or _RUN_PAGES)], RUN_OPTIONS)

    def each_option(self, title, sources, options):
        table(f"Options, on {pages_in(sources)} pages of {title}", "", "pages/s", "CPU ms a page")
        for fields in options:
            elapsed, cpu = self.median(partial(send_all, self.server, sources, **fields))
            name = " ".join(f"{key}={value}" for key, value in fields.items()) or "none"
            row(name, pages_in(sources) / elapsed, 1000 * cpu / pages_in(sources))

    def run(self):
        self.one_by_one("One print run", [self.inputs.print_run(_RUN_PAGES)])

    def long(self):
        self.one_by_one("One long file of generated pages", [self.inputs.long(pages) for pages in (50, 500, 5000)])

    def one_by_one(self, title, sources):
        table(title, "pages", "seconds", "ms a page", "CPU ms a page", "peak MB, all processes (RSS)")
        every = [psutil.Process(self.server.process.pid), *self.server.children()]
        for source in sources:
            peak, done, pages = [0], threading.Event(), pages_in([source])

            def watch(peak=peak, done=done):
                while not done.wait(0.1):
                    peak[0] = max(peak[0], sum(p.memory_info().rss for p in every if p.is_running()))

            threading.Thread(target=watch, daemon=True).start()
            elapsed, cpu = timed(partial(upload, self.server, source))
            done.set()
            row(pages, elapsed, 1000 * elapsed / pages, 1000 * cpu / pages, peak[0] >> 20)

    def ways(self):
        small = self.digital()
        inbox, arriving = self.scratch / "inbox", self.scratch / "arriving"
        for folder in (inbox, arriving):
            folder.mkdir()

        def copies(sources):
            return [Path(shutil.copy(source.path, arriving / f"{n}.pdf")) for n, source in enumerate(sources)]

        def watched(sources):
            for path in copies(sources):
                path.rename(inbox / path.name)
            wait_for(lambda: not any(inbox.glob("*.pdf")))

        ways = {
            "HTTP": partial(send_all, self.server),
            "jobs": partial(send_all, self.server, send=as_job),
            "split, with start-up": lambda sources: self.split(*copies(sources)),
            "watch": watched,
        }
        loads = (small, [self.inputs.print_run(min(self.inputs.pages or _RUN_PAGES, _RUN_PAGES))])
        table("Pages a second", "", *(f"{len(sources)} files, {pages_in(sources)} pages" for sources in loads))
        arguments = (inbox, self.scratch / "outbox", "--settle", "0", "--accept-unsure")
        with Watcher(self.scratch / "watcher", *arguments, workers=CORES, device=self.device):
            for name, way in ways.items():
                way(small[:CORES])
                row(name, *(pages_in(sources) / timed(partial(way, sources))[0] for sources in loads))

    def split(self, *files):
        self.call(command("split", *files, "-o", tempfile.mkdtemp(dir=self.scratch)))

    def call(self, arguments):
        settings = environment(device=self.device, data_dir=self.scratch / "data") | {"ORT_DISABLE_TELEMETRY": "1"}
        # An installed package has its bytecode.
        settings.pop("PYTHONDONTWRITEBYTECODE", None)
        subprocess.run(arguments, env=settings, capture_output=True, check=True)

    def start(self):
        source = min(sample(self.digital(), 100), key=lambda source: pages_in([source]))
        imports = "import onnxruntime, pypdfium2, pikepdf"
        work = {
            f'python -c "{imports}"': partial(self.call, [sys.executable, "-c", imports]),
            "unbundle --help": partial(self.call, command("--help")),
            f"unbundle split, {pages_in([source])} pages": partial(self.split, source.path),
        }
        self.split(source.path)
        times = {name: self.median(run) for name, run in work.items()}
        table("Start-up", "", "seconds", "against the imports", "CPU seconds")
        for name, (elapsed, cpu) in times.items():
            row(name, elapsed, elapsed / next(iter(times.values()))[0], cpu)

    def decoder(self):
        table("Decoder", "pages", "maximum", "Unbundle, ms", "plain loop, ms", "ratio")
        rng = random.Random(0)
        for pages, maximum, calls in ((12, 5, 5000), (12, 12, 5000), (100_000, 200, 1)):
            logits, constraints = [rng.gauss(-2, 3) for _ in range(pages - 1)], Constraints(maximum)
            both = (lambda x=logits, c=constraints: decode(x, c).ranges, partial(peers.plain_decoder, logits, maximum))
            assert both[0]() == both[1]()
            ours, plain = (1000 * min(timeit.repeat(work, number=calls, repeat=5)) / calls for work in both)
            row(pages, maximum, ours, plain, plain / ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--suites", type=Path)
    parser.add_argument("--documents", type=Path)
    parser.add_argument("--cache", type=Path, default=platformdirs.user_cache_path("unbundle") / "benchmark")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", default=PARTS)
    parser.add_argument("--pages", type=int, help="take about this many pages of each input")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.only.split(",")) - set(PARTS.split(",")):
        parser.error(f"--only takes {PARTS}, not {unknown.pop()}")
    # Every contender gets one process a core, so none should start threads of its own on top.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    inputs = Inputs(arguments.cache, arguments.suites, arguments.documents, arguments.pages)
    with ExitStack() as stack:
        benchmark = Benchmark(stack, inputs, arguments.device, arguments.rounds)
        for name in arguments.only.split(","):
            getattr(benchmark, name)()


if __name__ == "__main__":
    main()
