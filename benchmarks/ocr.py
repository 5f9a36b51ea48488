"""Compare OCR engines on simulated scans of PDFs that have a text layer, in CPU time on one thread.

usage: python -m benchmarks.ocr FILE.pdf...      (needs the `tesseract` program)
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from PIL import Image

from pdfio.backends.pdfium import open_document
from pdfio.reader import ReadOptions, read_pages
from pdfio.scan.recogniser import check_ocr, load_recogniser
from training.data.scan_simulation import scan_pdf


def first_page_text(path: Path, options: ReadOptions | None = None) -> str:
    return " ".join(line.text for line in read_pages(path, 0, 1, options)[0].lines)


def without_quick_network(path: Path) -> str:
    with patch("pdfio.scan.read.load_recogniser", lambda model: replace(load_recogniser(model), quick=None)):
        return first_page_text(path, ReadOptions(whole_page=True))


def tesseract(path: Path) -> str:
    _at_200_dpi(path).save(picture := BytesIO(), "PPM")
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        ["tesseract", "-", "-"], input=picture.getvalue(), env=one_thread, capture_output=True, check=True
    )
    return done.stdout.decode()


def rapidocr(path: Path) -> str:
    return " ".join(_rapidocr_engine()(_at_200_dpi(path).convert("RGB")).txts or ())


@cache
def _rapidocr_engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})


def _at_200_dpi(path: Path) -> Image.Image:
    with open_document(path) as pdf:
        return pdf[0].render(scale=200 / 72, grayscale=True).to_pil()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower()))


def _shares(found: list[set[str]], truths: list[set[str]]) -> str:
    right = sum(len(words & truth) for words, truth in zip(found, truths, strict=True))
    return f"{right / sum(map(len, found)):.2f} | {right / sum(map(len, truths)):.2f}"


def _numbers(pages: list[set[str]]) -> list[set[str]]:
    return [{word for word in words if any(map(str.isdigit, word))} for words in pages]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


ENGINES: dict[str, Callable[[Path], str]] = {
    "Tesseract, whole page": tesseract,
    "RapidOCR, whole page": rapidocr,
    "Unbundle, whole page, without the quick network": without_quick_network,
    "Unbundle, whole page": lambda path: first_page_text(path, ReadOptions(whole_page=True)),
    "Unbundle": first_page_text,
}


def main(sources: list[Path]) -> None:
    # This comes first because it turns ONNX Runtime's telemetry off, for RapidOCR too.
    check_ocr()
    truths = [_words(first_page_text(source)) for source in sources]
    with TemporaryDirectory() as folder:
        scans = [Path(folder, f"{seed}.pdf") for seed in range(len(sources))]
        for seed, source in enumerate(sources):
            scan_pdf(source, scans[seed], seed)
        print("| engine | CPU ms a page | words right | words found | numbers right | numbers found |")
        print("| --- " * 6 + "|")
        for name, read in ENGINES.items():
            read(scans[0])
            start = _cpu_seconds()
            found = [_words(read(scan)) for scan in scans]
            milliseconds = 1000 * (_cpu_seconds() - start) / len(scans)
            shares = _shares(found, truths), _shares(_numbers(found), _numbers(truths))
            print(f"| {name} | {milliseconds:.0f} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
