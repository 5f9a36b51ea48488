"""CPU time of intake and export, against plain page copying: `python benchmarks/export.py LABELLED_FOLDER...`."""

import json
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pikepdf

from pdfio.export import export_parts
from pdfio.intake.admit import admit
from pdfio.limits import Limits


def unbundle(path: Path, parts: list[range], folder: Path) -> None:
    targets = [folder / f"{pages.start}.pdf" for pages in parts]
    export_parts(admit(path, folder, None, Limits()), parts, targets, folder, None, Limits())


def page_copying(path: Path, parts: list[range], folder: Path) -> None:
    with pikepdf.open(path) as bundle:
        for pages in parts:
            with pikepdf.new() as part:
                part.pages.extend(bundle.pages[pages.start : pages.stop])
                part.save(folder / f"{pages.start}.pdf", compress_streams=False, fix_metadata_version=False)


def cpu_seconds(split: Callable[[Path], None]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        split(Path(folder))
        return time.process_time() - start


def main() -> None:
    warnings.simplefilter("ignore", pikepdf.PageCopyWarning)
    for suite in map(Path, sys.argv[1:]):
        microseconds, pages = Counter[str](), 0
        for path in sorted(suite.glob("*.pdf")):
            parts = [range(*pair) for pair in json.loads(path.with_suffix(".json").read_text())["ranges"]]
            pages += parts[-1].stop
            for method in (unbundle, page_copying):
                best = min(cpu_seconds(partial(method, path, parts)) for _ in range(3))
                microseconds[method.__name__] += round(best * 1e6)
        costs = ", ".join(f"{name} {total / pages / 1000:.2f}" for name, total in microseconds.items())
        print(f"{suite.name}: {pages} pages; ms of CPU a page: {costs}")


if __name__ == "__main__":
    main()
