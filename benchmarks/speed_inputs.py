"""The files that `benchmarks.speed` times. Those that are slow to make are kept in a cache folder."""

import io
import json
import os
import random
import subprocess
import tempfile
from contextlib import ExitStack
from itertools import accumulate, pairwise, takewhile
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from benchmarks.peers import scan_picture
from pdfio.reader.needs_ocr import is_hidden
from training.data.scan_simulation import scan_pdf
from training.data.sources import labelled_folder
from training.generator import write_bundle

COMPRESSIONS = {"DCTDecode": "JPEG", "JBIG2Decode": "JBIG2", "CCITTFaxDecode": "fax"}
_GENERATED_PAGES, _GENERATED_SCANS, _TESSERACT_PAGES = 1500, 150, 24
_DOCUMENTS_A_BUNDLE = 4
_SEARCHABLE_SHARE = 0.3


def pages_in(sources):
    return sum(source.ranges[-1][1] for source in sources)


def sample(sources, pages):
    """The same random choice of bundles each time, with at least this many pages, or all of them."""
    if pages is None:
        return sources
    shuffled = random.Random(0).sample(sources, len(sources))
    before = accumulate((pages_in([source]) for source in shuffled), initial=0)
    return shuffled[: len(list(takewhile(lambda total: total < pages, before)))]


class Inputs:
    """`suites` holds labelled folders, and `documents` single PDFs among which are searchable scans."""

    def __init__(self, cache, suites, documents, pages):
        self.cache, self.suites, self.documents, self.pages = cache, suites, documents, pages

    def suite(self, *names):
        """By name. Without suites, generated bundles stand for them."""
        if self.suites:
            return {name: sample(labelled_folder(self.suites / name), self.pages) for name in names}
        return {"generated": self._generated(self.pages or _GENERATED_PAGES)}

    def scans(self, pages=None):
        pages = pages or self.pages
        if self.suites:
            return sample(labelled_folder(self.suites / "scanned"), pages)
        pages = pages or _GENERATED_SCANS

        def make(folder):
            for seed, source in enumerate(self._generated(pages)):
                scan_pdf(source.path, folder / source.path.name, seed)
                _label(folder / source.path.name, source.ranges)

        return self._cached(f"scans-{pages}", make)

    def searchable(self):
        """Scans with a hidden text layer on every page, by where they come from and how they are compressed."""
        name = f"tesseract-{'suite' if self.suites else 'generated'}"
        made = self._cached(name, lambda folder: _through_tesseract(self.scans(_TESSERACT_PAGES), folder))
        real = self._cached("real", lambda folder: _real_scans(self.documents, folder)) if self.documents else []
        groups = {
            f"{origin} {compression}": [source for source in sources if source.path.name.startswith(compression)]
            for origin, sources in (("real", real), ("Tesseract's", made))
            for compression in COMPRESSIONS.values()
        }
        return {name: sample(sources, self.pages) for name, sources in groups.items() if sources}

    def office_mix(self):
        """Bundles with a text layer throughout, of whose pages about 30% are searchable scans of every sort."""
        groups = self.searchable().values()
        wanted = (self.pages or _GENERATED_PAGES) * _SEARCHABLE_SHARE / len(groups)
        scans = [source for sources in groups for source in sample(sources, wanted)]
        digital = [source for sources in self.suite("mixed", "same-issuer").values() for source in sources]
        return sample(scans + sample(digital, pages_in(scans) * (1 / _SEARCHABLE_SHARE - 1)), 1e9)

    def print_run(self, pages):
        (source,) = self._cached(f"print-run-{pages}", lambda folder: _print_run(folder / "run.pdf", pages))
        return source

    def long(self, pages):
        def make(folder):
            with ExitStack() as stack, pikepdf.new() as bundle:
                for source in self._generated(pages):
                    bundle.pages.extend(stack.enter_context(pikepdf.open(source.path)).pages)
                del bundle.pages[pages:]
                bundle.save(folder / "long.pdf")
            _label(folder / "long.pdf", [(0, pages)])

        (source,) = self._cached(f"long-{pages}", make)
        return source

    def _generated(self, pages):
        def make(folder):
            written = index = 0
            while written < pages:
                write_bundle(folder, 9, index)
                written += json.loads((folder / f"9-{index:05}.json").read_text())["ranges"][-1][1]
                index += 1

        return self._cached(f"generated-{pages}", make)

    def _cached(self, name, make):
        if not (folder := self.cache / name).exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            make(draft := Path(tempfile.mkdtemp(dir=self.cache)))
            draft.rename(folder)
        return labelled_folder(folder)


def _label(path, ranges):
    path.with_suffix(".json").write_text(json.dumps({"ranges": ranges}))


def _through_tesseract(sources, folder):
    """Each scan as a JPEG and as a fax, both under the text that Tesseract finds in it."""
    for source in sources:
        with pdfium.PdfDocument(source.path) as pdf:
            pictures = [scan_picture(page) for page in pdf]
        first, *others = pictures
        first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=others)
        command = ["tesseract", "-", "-", "--dpi", "200", "-c", "textonly_pdf=1", "pdf"]
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        layers = subprocess.run(command, input=tiff.getvalue(), env=one_thread, capture_output=True, check=True).stdout
        bitonal = [picture.point(lambda level: 255 * (level > 165), "1") for picture in pictures]
        for name, (first, *others) in (("JPEG", pictures), ("fax", bitonal)):
            first.save(scan := io.BytesIO(), "PDF", resolution=200, save_all=True, append_images=others)
            with pikepdf.open(scan) as pdf, pikepdf.open(io.BytesIO(layers)) as text:
                for page, layer in zip(pdf.pages, text.pages, strict=True):
                    page.add_underlay(layer)
                pdf.save(path := folder / f"{name}-{source.path.name}")
            _label(path, source.ranges)


def _real_scans(documents, folder):
    found = {name: [] for name in COMPRESSIONS.values()}
    for path in sorted(documents.glob("*.pdf")):
        if compression := _searchable_compression(path):
            found[compression].append(path)
    for compression, paths in found.items():
        for start in range(0, len(paths), _DOCUMENTS_A_BUNDLE):
            with ExitStack() as stack, pikepdf.new() as bundle:
                ends = [0]
                for path in paths[start : start + _DOCUMENTS_A_BUNDLE]:
                    bundle.pages.extend(stack.enter_context(pikepdf.open(path)).pages)
                    ends.append(len(bundle.pages))
                bundle.save(target := folder / f"{compression}-{start:04}.pdf")
            _label(target, list(pairwise(ends)))


def _searchable_compression(path):
    with pdfium.PdfDocument(path) as pdf:
        if not all(is_hidden(page.get_textpage()) for page in pdf):
            return None
        images = pdf[0].get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
        return next(
            (COMPRESSIONS[name] for item in images for name in item.get_filters() if name in COMPRESSIONS), None
        )


def _print_run(path, pages):
    """Statements of one or two pages, which share one embedded font as those of a real run do."""
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    rng, canvas, ends = random.Random(0), Canvas(str(path), invariant=True), [0]
    while ends[-1] < pages:
        account, length = 10_000 + len(ends), min(rng.choice((1, 1, 2)), pages - ends[-1])
        for number in range(1, length + 1):
            canvas.setFont("Vera", 16)
            canvas.drawString(60, 780, "Harbour Savings: Statement")
            canvas.setFont("Vera", 9)
            canvas.drawString(60, 750, f"Account No {account}")
            canvas.drawRightString(535, 750, "31 March 2026")
            for row in range(40 if number < length else rng.randint(5, 40)):
                canvas.drawString(60, 700 - 15 * row, f"{1 + row * 3 // 4:02}/03/2026")
                canvas.drawString(140, 700 - 15 * row, rng.choice(("Card payment", "Transfer", "Direct debit")))
                canvas.drawRightString(535, 700 - 15 * row, f"{rng.uniform(1, 900):,.2f}")
            canvas.drawCentredString(297, 40, f"Page {number} of {length}")
            canvas.showPage()
        ends.append(ends[-1] + length)
    canvas.save()
    _label(path, list(pairwise(ends)))
