"""What Unbundle is timed against. Each function takes one bundle in and writes its parts, in a worker process."""

import contextlib
import io
import os
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium

from decoder import decode


def zip_parts(path, ranges):
    with pikepdf.open(path) as bundle, tempfile.TemporaryFile() as file, zipfile.ZipFile(file, "w") as archive:
        for start, end in ranges:
            part = pikepdf.new()
            part.pages.extend(bundle.pages[start:end])
            part.save(saved := io.BytesIO())
            archive.writestr(f"{start}.pdf", saved.getvalue())


def floor(path, ranges):
    """Read the text and write the parts, deciding nothing."""
    with pdfium.PdfDocument(path) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
    zip_parts(path, ranges)


def unstaple(path, _ranges):
    """False where it fails on the file."""
    from unstaple.cli import main

    quiet = io.StringIO()
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
        try:
            return main([str(path), "--out-dir", out]) == 0
        except Exception:
            return False


@cache
def _reference_model(device, threads):
    import torch

    from model.encoder.loading import load_encoder
    from training.evaluation.reference import untrained_reference

    torch.set_num_threads(threads)
    encoder = load_encoder(device, quantised=False)
    encoder.network.float()
    # Its weights do not change its speed.
    return encoder, untrained_reference()


def reference(path, ranges, device="cpu", threads=1):
    """The reference recipe, with our text reading and decoder. It writes the true ranges, as the floor does."""
    from pdfio.page import Page
    from pdfio.reader.text_layer import text_lines
    from training.evaluation.reference import page_matrix, pair_features

    encoder, head = _reference_model(device, threads)
    with pdfium.PdfDocument(path) as pdf:
        pages = [Page(*page.get_size(), text_lines(page, page.get_textpage()), None) for page in pdf]
    decode(head.logits(pair_features(page_matrix(pages, encoder))))
    zip_parts(path, ranges)


def scan_picture(page):
    """A page in grey at 200 dpi. Rounding to the scan's own size spares pdfium a slow resampling."""
    scale = (round(page.get_height() * 200 / 72) - 0.01) / page.get_height()
    return page.render(scale=scale, grayscale=True).to_pil().convert("L")


def tesseract(path, ranges, output="txt"):
    """Whole pages through one single-threaded Tesseract process for the bundle. `output` may be "pdf"."""
    with tempfile.TemporaryDirectory() as name, pdfium.PdfDocument(path) as pdf:
        images = [Path(name, f"{index}.pgm") for index in range(len(pdf))]
        for image, page in zip(images, pdf, strict=True):
            scan_picture(page).save(image)
        Path(name, "list").write_text("\n".join(map(str, images)))
        command = ["tesseract", Path(name, "list"), "-", "--dpi", "200", output]
        subprocess.run(command, env=os.environ | {"OMP_THREAD_LIMIT": "1"}, capture_output=True, check=True)
    zip_parts(path, ranges)


def plain_decoder(logits, maximum):
    """The O(n x maximum) loop."""
    weights = [0.0, *logits]
    best, starts = [0.0], [0]
    for end in range(1, len(weights) + 1):
        top, chosen = float("-inf"), 0
        for start in range(max(0, end - maximum), end):
            score = best[start] + weights[start]
            if score > top:
                top, chosen = score, start
        best.append(top)
        starts.append(chosen)
    ranges, end = [], len(weights)
    while end:
        ranges.append((starts[end], end))
        end = starts[end]
    return ranges[::-1]
