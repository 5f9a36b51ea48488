"""How well `text_layer=add` and `rotate=upright` work, on the first pages of a sample of PDFs that lie upright.

python -m benchmarks.ready_to_file FOLDER [--layers 24] [--turns 100]     (needs `tesseract` and `pdftotext`)

Pages with a text layer are scanned in simulation, and that layer gives their true words.
"""

import argparse
import random
import re
import subprocess
import tempfile
import warnings
from collections import Counter, defaultdict
from itertools import islice, pairwise
from pathlib import Path

import pikepdf

from benchmarks.ocr import tesseract
from pdfio.backends.pdfium import open_document
from pdfio.bundle import Bundle
from pdfio.export import Edits, export_parts
from pdfio.limits import Limits
from pdfio.reader import ReadOptions, read_pages
from pdfio.reader.finishing import Finishing
from pdfio.reader.needs_ocr import SCAN_COVERAGE, artwork, is_garbage, is_hidden
from pdfio.reader.text_layer import text_lines, upright_text
from training.data.scan_simulation import scan_pdf

_LEAST_WORDS, _SORTS = 20, 4
_LATIN = re.compile(r"[a-zß-ɏ\d_]+")


def words_in(text):
    return re.findall(r"\w{3,}", text.lower())


def pdftotext(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout


def finished(path, upright=False, add_text=False):
    finishing = Finishing(ReadOptions(), upright, add_text)
    read_pages(path, on_page=finishing.look_at)
    return finishing


def first_pages(files, target):
    """Writes each file's first page to `target` in turn, and says what sort of page it is."""
    for path in files:
        with pikepdf.open(path) as pdf, pikepdf.new() as first:
            first.pages.append(pdf.pages[0])
            first.save(target)
        with open_document(target) as pdf:
            page = pdf[0]
            shown, (width, height) = page.get_rotation(), page.get_size()
            lines = text_lines(page, text := upright_text(page))
            words = words_in(" ".join(line.text for line in lines))
            if not lines and artwork(page).coverage > SCAN_COVERAGE:
                sort = "real scan"
            elif len(words) < _LEAST_WORDS or is_garbage(text, lines) or page.get_rotation() != shown:
                continue
            else:
                sort = "searchable scan" if is_hidden(text) else "born-digital"
        # The simulated scanner takes a landscape sheet sideways, and the recogniser reads Latin letters.
        scannable = sort == "born-digital" and height > width
        yield path, sort, scannable and sum(map(bool, map(_LATIN.fullmatch, words))) > 0.9 * len(words)


def layers(files, count, folder):
    page, scan, part = (folder / f"{name}.pdf" for name in ("page", "scan", "part"))
    totals = defaultdict(Counter)
    for seed, _ in enumerate(islice((path for path, _, usable in first_pages(files, page) if usable), count)):
        scan_pdf(page, scan, seed)
        edits = Edits(text_layers=finished(scan, add_text=True).text_layers)
        export_parts(Bundle(scan, 1), [[0]], [part], folder, None, Limits(), edits)
        true = words_in(pdftotext(page))
        for name, text in (("Tesseract", tesseract(scan)), ("pdftotext, in the added layer", pdftotext(part))):
            found = words_in(text)
            totals[name].update(true=len(set(true)), given=len(set(found)), right=len(set(found) & set(true)))
            totals[name].update(pairs=len(set(pairwise(true))), found=len(set(pairwise(found)) & set(pairwise(true))))
    print(f"\n| {count} scanned pages | true words found | words right | pairs of words found |\n|---|---|---|---|")
    for name, n in totals.items():
        print(
            f"| {name} | {n['right'] / n['true']:.3f} | {n['right'] / n['given']:.3f} | {n['found'] / n['pairs']:.3f} |"
        )


def turns(files, count, folder):
    page, scan, rng = folder / "page.pdf", folder / "scan.pdf", random.Random(0)
    totals = defaultdict(Counter)

    def attempt(name, sort, path):
        if totals[sort]["pages"] >= count:
            return
        degrees = rng.choice((90, 180, 270))
        with pikepdf.open(path) as pdf:
            pdf.pages.append(pdf.pages[0])
            pdf.pages[1].rotate(degrees, relative=True)
            pdf.save(both := folder / "both.pdf")
        found = finished(both, upright=True).turns
        totals[sort].update(pages=1, spoilt=0 in found, righted=found.get(1) == 360 - degrees)
        if 0 in found or found.get(1) != 360 - degrees:
            print(f"{name}, {sort}: turned by 0 and {degrees}, then by {found.get(0, 0)} and {found.get(1, 0)}")

    for seed, (path, sort, scannable) in enumerate(first_pages(files, page)):
        attempt(path.name, sort, page)
        if scannable and totals["simulated scan"]["pages"] < count:
            scan_pdf(page, scan, seed)
            attempt(path.name, "simulated scan", scan)
        if sum(counts["pages"] for counts in totals.values()) == _SORTS * count:
            break
    print("\n| | pages | turned ones that came upright | upright ones that were turned |\n|---|---|---|---|")
    for sort, n in totals.items():
        print(f"| {sort} | {n['pages']} | {n['righted']} | {n['spoilt']} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--layers", type=int, default=24, help="pages to give a text layer")
    parser.add_argument("--turns", type=int, default=100, help="pages of each sort to turn")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pikepdf.PageCopyWarning)
    files = sorted(arguments.folder.glob("*.pdf"))
    random.Random(arguments.seed).shuffle(files)
    with tempfile.TemporaryDirectory() as folder:
        for measure, count in ((layers, arguments.layers), (turns, arguments.turns)):
            if count:
                measure(files, count, Path(folder))


if __name__ == "__main__":
    main()
