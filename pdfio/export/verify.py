"""Check that parts show what the bundle showed."""

import hashlib
import io
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

import pypdfium2 as pdfium

from pdfio.backends.pdfium import open_document
from pdfio.backends.writer import Entries, PdfWriter
from pdfio.errors import PdfError
from pdfio.export.edits import NO_EDITS, Edits

# pdfium's memory grows until a file is closed.
_PAGES_PER_OPENING = 100


def verify_parts(
    bundle_path: Path,
    parts: Sequence[Sequence[int]],
    targets: Sequence[Path],
    password: str | None = None,
    long_side: int = 600,
    edits: Edits = NO_EDITS,
) -> list[str]:
    """Each difference in page count, size, text or pixels between the parts and the bundle's pages, in words.

    Pages are drawn with their annotations and form fields, `long_side` pixels long. Give `password` only for a bundle
    that needs one, and the `edits` with which the parts were written.
    """
    differences, suspects = [], []
    indices = [index for pages in parts for index in pages]
    with closing(_looks(bundle_path, indices, password, long_side, edits)) as originals:
        for pages, target in zip(parts, targets, strict=True):
            expected = [next(originals) for _ in pages]
            try:
                with open_document(target, password) as part:
                    count = len(part)
            except (PdfError, FileNotFoundError):
                differences.append(f"{target.name} cannot be opened")
                continue
            if count != len(pages):
                differences.append(f"{target.name} has {count} pages instead of {len(pages)}")
                continue
            looks = enumerate(_looks(target, range(count), password, long_side))
            suspects += [
                (target, position, pages[position])
                for position, look in looks
                if _differing(expected[position], look, pages[position] in edits.text_layers)
            ]
    for target, position, index in suspects:
        before = _look_alone(bundle_path, index, password, long_side, edits)
        after = _look_alone(target, position, password, long_side)
        here, there = f"page {position + 1} of {target.name}", f"page {index + 1} of the bundle"
        differences += [
            f"{here} differs in its {key} from {there}" for key in _differing(before, after, index in edits.text_layers)
        ]
    return differences


def _differing(before: dict[str, object], after: dict[str, object], text_added: bool) -> list[str]:
    return [key for key in before if before[key] != after[key] and not (text_added and key == "text")]


def _looks(
    path: Path, indices: Sequence[int], password: str | None, long_side: int, edits: Edits = NO_EDITS
) -> Generator[dict[str, object], None, None]:
    for start in range(0, len(indices), _PAGES_PER_OPENING):
        with open_document(path, password) as pdf:
            for index in indices[start : start + _PAGES_PER_OPENING]:
                yield _look(pdf, index, long_side, edits.turns.get(index, 0))


def _look_alone(
    path: Path, index: int, password: str | None, long_side: int, edits: Edits = NO_EDITS
) -> dict[str, object]:
    """pdfium measures a missing font in the shape that its stand-ins last had, so they are first put in a fixed one."""
    with pdfium.PdfDocument(_stand_in_sample()) as sample:
        sample[0].render()
    (look,) = _looks(path, [index], password, long_side, edits)
    return look


@cache
def _stand_in_sample() -> bytes:
    writer = PdfWriter(file := io.BytesIO(), "1.4")
    fonts: Entries = {
        name: {
            "/Type": b"/Font",
            "/Subtype": b"/Type1",
            "/BaseFont": name.encode(),
            "/FirstChar": ord("x"),
            "/LastChar": ord("x"),
            "/Widths": [500],
            "/FontDescriptor": {"/Flags": flags},
        }
        for name, flags in (("/Plain", 32), ("/Footed", 34))
    }
    tree, content = writer.reserve(), writer.add_stream({}, b"BT /Plain 9 Tf (x) Tj /Footed 9 Tf (x) Tj ET")
    page: Entries = {"/Type": b"/Page", "/Parent": tree, "/MediaBox": [0, 0, 20, 20], "/Resources": {"/Font": fonts}}
    writer.write(tree, {"/Type": b"/Pages", "/Kids": [writer.add(page | {"/Contents": content})], "/Count": 1})
    writer.finish({"/Pages": tree})
    return file.getvalue()


def _look(pdf: pdfium.PdfDocument, index: int, long_side: int, turn: int) -> dict[str, object]:
    try:
        page = pdf[index]
    except pdfium.PdfiumError:
        return dict.fromkeys(("size", "text", "pixels"))
    if turn:
        page.set_rotation((page.get_rotation() + turn) % 360)
    size = page.get_size()
    pixels = page.render(scale=long_side / max(*size, 1)).buffer
    look = {"size": size, "text": page.get_textpage().get_text_range(), "pixels": hashlib.sha1(pixels).digest()}
    page.close()
    return look
