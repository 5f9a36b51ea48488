"""Measure the decision that a scanned page is blank: which written pages it would drop, and which blank backs keep.

usage: python -m benchmarks.blanks CORPUS DOCUMENTS [--split train] [--every 10] [--backs 400] [--save FOLDER]

CORPUS holds manifest.jsonl and natural.jsonl, and DOCUMENTS their files. Each real scan, and a simulated scan of the
first page of each digital document in another script, is judged as it is, made pale, and cut down to one line,
which is also made faint. A real page that is judged blank as it is may be so: look at it in FOLDER.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.worn_backs import scan, worn_back
from pdfio.backends.pdfium import Grey, open_document
from pdfio.reader import page_picture
from pdfio.scan.blanks import written_sheet
from pdfio.scan.cleanup import CleanScan, level_sheet
from pdfio.scan.recogniser import load_recogniser
from pdfio.scan.segments import find_segments, runs_sideways, text_ink

_OTHER_SCRIPTS = {"ar", "ja", "ko", "ru", "sr", "uk", "zh"}
# The contrast that is left in a pale variant, and in what shows through a back.
_PALE, _SHOW_THROUGH = (0.15, 0.45), (0.04, 0.25)
_FAINT = (0.03, 0.04, 0.06, 0.09)


class Tally:
    def __init__(self, folder: Path | None) -> None:
        self.folder, self.pages, self.blank = folder, Counter[str](), Counter[str]()

    def judge(self, kind: str, name: str, sheet: CleanScan, facing: Sequence[Grey] = (), written: bool = True) -> bool:
        blank = written_sheet(sheet, lambda: replace(load_recogniser(None), quick=None), facing) is None
        self.pages[kind] += 1
        self.blank[kind] += blank
        if blank == written:
            print(f"{'dropped' if blank else 'kept'}: {kind}, {name}", flush=True)
            if self.folder:
                cv2.imwrite(str(self.folder / f"{kind} {name}.png"), sheet.pixels)
        return blank


def pages(corpus: Path, documents: Path, split: str | None, every: int) -> Iterator[tuple[str, bool, bool, Grey]]:
    """Each page's name, whether it is a real scan and in another script, and its picture."""
    lines = [line for name in ("manifest", "natural") for line in (corpus / f"{name}.jsonl").read_text().splitlines()]
    rows = [row for row in map(json.loads, lines) if split in (None, row.get("split", "dev"))]
    real = {row["id"] for row in rows if row.get("scan") or row["form"] == "tiff"}
    for row in [row for row in rows if row["id"] in real or row["lang"] in _OTHER_SCRIPTS][::every]:
        with open_document(documents / f"{row['id']}.pdf") as pdf:
            for index in range(len(pdf) if row["id"] in real else 1):
                yield f"{row['id']}-{index}", row["id"] in real, row["lang"] in _OTHER_SCRIPTS, page_picture(pdf[index])


def faded(pixels: Grey, contrast: float, rng: np.random.Generator) -> Grey:
    """With this contrast between the paper and the darkest print."""
    ink, paper = np.percentile(pixels[::2, ::2], 0.002), np.median(pixels[::8, ::8])
    levels = 1 - contrast * ((paper - np.arange(256)) / max(paper - ink, 1)).clip(0, 1)
    return scan(cv2.LUT(pixels, levels.astype(np.float32)), False, rng)


def one_line(sheet: CleanScan, rng: np.random.Generator) -> Grey | None:
    """The page with nothing left but the first few words of one line."""
    sheet = sheet.turned(runs_sideways(text_ink(sheet.level)))
    height, width = sheet.level.shape
    lines = [
        line
        for line in find_segments(text_ink(sheet.level), sheet.speck_share > 0)
        if line.marks >= 5 and min(line.left, line.top, width - line.right, height - line.bottom) > 40
    ]
    if not lines:
        return None
    line = lines[rng.integers(len(lines))]
    corners = sheet.to_pixels[:2] @ [
        [line.left, min(line.right, line.left + rng.integers(60, 400))],
        [line.top, line.bottom],
        [1, 1],
    ]
    (left, right), (top, bottom) = np.sort(corners).round().astype(int)
    box = np.s_[max(top - 4, 0) : bottom + 4, max(left - 4, 0) : right + 4]
    paper = np.percentile(sheet.pixels[box], 80)
    # Light letters on a dark band have no paper round them.
    if paper < 0.7 * np.percentile(sheet.pixels[::8, ::8], 75):
        return None
    sparse = np.full_like(sheet.pixels, paper)
    sparse[box] = sheet.pixels[box]
    return sparse


def show_through(front: Grey, rng: np.random.Generator) -> Grey:
    height, width = front.shape
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 0.7), 1)
    motion[:, 2] += rng.uniform(-15, 15, 2)
    seen = cv2.warpAffine(front[:, ::-1], motion, (width, height), borderMode=cv2.BORDER_REPLICATE)
    seen = cv2.GaussianBlur(seen, (0, 0), rng.uniform(0.7, 3)).astype(np.float32) / 255
    return scan(1 - rng.uniform(*_SHOW_THROUGH) * (1 - seen), False, rng)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--split")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--backs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path)
    given = parser.parse_args()
    tally = Tally(given.save)
    for number, (name, real, foreign, pixels) in enumerate(
        pages(given.corpus, given.documents, given.split, given.every)
    ):
        rng = np.random.default_rng([given.seed, number])
        kind = "other script" if foreign else "real scan"
        sheet = level_sheet(pixels if real else scan(pixels.astype(np.float32) / 255, number % 2 == 0, rng))
        if tally.judge(kind, name, sheet):
            continue
        # The hardest neighbour for a pale page is its own dark original.
        facing = [pixels] if number % 10 == 0 else []
        tally.judge(f"{kind}, pale", name, level_sheet(faded(sheet.pixels, rng.uniform(*_PALE), rng)), facing)
        if (sparse := one_line(sheet, rng)) is not None:
            if foreign or number % 2:
                tally.judge(f"{kind}, one line", name, level_sheet(sparse))
            if foreign or not number % 2:
                pale = faded(sparse, rng.uniform(*_PALE), rng)
                tally.judge(f"{kind}, one pale line", name, level_sheet(pale), facing)
            if number % 3 == 0:
                contrast, own = _FAINT[number // 3 % len(_FAINT)], np.random.default_rng([given.seed, number, 1])
                tally.judge(f"one line at {contrast:.0%}", name, level_sheet(faded(sparse, contrast, own)), facing)
        if facing:
            tally.judge("back with show-through", name, level_sheet(show_through(pixels, rng)), facing, written=False)
    for number in range(given.backs):
        rng, bitonal = np.random.default_rng([given.seed, number]), number % 2 == 0
        kind = f"folded or creased back, {'black and white' if bitonal else 'grey'}"
        tally.judge(kind, str(number), level_sheet(scan(worn_back(rng), bitonal, rng)), written=False)
    print("\n| pages | count | judged blank |\n| --- | --- | --- |")
    for kind, count in sorted(tally.pages.items()):
        print(f"| {kind} | {count:,} | {tally.blank[kind]:,} |")


if __name__ == "__main__":
    main()
