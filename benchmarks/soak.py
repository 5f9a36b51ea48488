"""Does the service stay up and level under overload and damaged files?

    python -m benchmarks.soak [FOLDER] [--clients 32] [--seconds 120] [--mutations 2000]

FOLDER holds the bundles for the load; without one they are generated. Exits with 1 if anything misbehaves.
"""

import io
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import httpx
import pikepdf
import psutil
import typer
from PIL import Image, ImageDraw

from benchmarks.unforeseen import none_unforeseen
from tests.support.servers import Server
from tests.support.small_bundles import encrypted, invoices, mutated, sample_bundles, unzipped

ZIP = {"Accept": "application/zip"}
# The last third of the run may use this much more memory than the middle third.
FLAT = 1.05


def memory_mb(server: Server) -> float:
    total = 0
    for process in (psutil.Process(server.process.pid), *server.children()):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


def attempt(server: Server, pdf: bytes, **fields: str) -> tuple[str, int]:
    """What became of one upload, and the pages that came back."""
    try:
        response = server.split(pdf, headers=ZIP, **fields)
    except httpx.HTTPError as error:
        return type(error).__name__, 0
    if response.status_code == 200:
        return "200", unzipped(response.content)[0]["pages"]
    time.sleep(float(response.headers.get("retry-after", 0)))
    return f"{response.status_code} {response.json()['code']}", 0


def overload(server: Server, bundles: list[bytes], clients: int, seconds: float) -> bool:
    started = time.monotonic()

    def client(number: int) -> list[tuple[str, int]]:
        files, outcomes = islice(cycle(bundles), number, None), []
        while time.monotonic() - started < seconds:
            outcomes.append(attempt(server, next(files)))
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        running, samples = [pool.submit(client, number) for number in range(clients)], []
        while time.monotonic() - started < seconds:
            samples.append(memory_mb(server))
            time.sleep(seconds / 120)
        outcomes = [outcome for each in running for outcome in each.result()]
    answers = Counter(answer for answer, _ in outcomes)
    third = len(samples) // 3
    first, middle, last = (statistics.median(samples[at * third : (at + 1) * third]) for at in range(3))
    rate = sum(pages for _, pages in outcomes) / (time.monotonic() - started)
    print(f"{clients} clients for {seconds:g} s: {dict(answers)}, {rate:.0f} pages/s")
    print(f"resident MB of all processes, median of each third: {first:.0f}, {middle:.0f}, {last:.0f}")
    return answers.keys() <= {"200", "429 overloaded"} and last <= FLAT * middle


def originals() -> list[tuple[bytes, dict[str, str]]]:
    """One file for each way of storing a bundle, with the fields that it needs."""
    text, plain, packed, tiff, scan = invoices(2, 1), io.BytesIO(), io.BytesIO(), io.BytesIO(), io.BytesIO()
    with pikepdf.open(io.BytesIO(text)) as pdf:
        pdf.attachments["terms.txt"] = pikepdf.AttachedFileSpec(pdf, b"terms")
        with pdf.open_outline() as outline:
            outline.root.extend(pikepdf.OutlineItem(f"Page {page}", page) for page in range(3))
        pdf.save(plain, qdf=True, deterministic_id=True)
        pdf.save(packed, object_stream_mode=pikepdf.ObjectStreamMode.generate, deterministic_id=True)
    page = Image.new("1", (850, 1100), 1)
    ImageDraw.Draw(page).text((80, 80), "Invoice 7100\nPage 1 of 1", font_size=28)
    page.save(tiff, "TIFF", save_all=True, append_images=[page], compression="group4", dpi=(100, 100))
    page.save(scan, "PDF", save_all=True, append_images=[page], resolution=100, creationDate=None, modDate=None)
    files = (text, plain.getvalue(), packed.getvalue(), tiff.getvalue(), scan.getvalue())
    return [*((file, {}) for file in files), (encrypted(text, "secret"), {"password": "secret"})]


def mutate(server: Server, count: int) -> bool:
    files = originals()

    def send(seed: int) -> tuple[str, float]:
        (original, fields), started = files[seed % len(files)], time.monotonic()
        answer, _ = attempt(server, mutated(original, seed), **fields)
        if not is_sound(answer):
            print(f"seed {seed}: {answer}")
        return answer, time.monotonic() - started

    with ThreadPoolExecutor(2) as pool:
        answers, times = zip(*pool.map(send, range(count)), strict=True)
    print(f"{count} mutated files, the slowest {max(times):.1f} s: {dict(Counter(answers).most_common())}")
    return all(map(is_sound, answers))


def is_sound(answer: str) -> bool:
    return answer.startswith(("200", "413", "422")) and "time_limit" not in answer


def main(
    folder: Annotated[Path | None, typer.Argument()] = None,
    clients: int = 32,
    seconds: float = 120,
    mutations: int = 2000,
) -> None:
    # A short retention keeps the disk level too, and puts expiry under the same load.
    with tempfile.TemporaryDirectory() as work, Server(work, workers=None, retention_hours=0.005) as server:
        level = not seconds or overload(server, sample_bundles(folder), clients, seconds)
        sound = not mutations or mutate(server, mutations)
        sound &= none_unforeseen(server.log)
        ready = server.client.get("/ready").status_code == 200
    print("passed" if level and sound and ready else "FAILED")
    raise typer.Exit(not (level and sound and ready))


if __name__ == "__main__":
    typer.run(main)
