"""What makes parts ready to file: turns and text layers, found as the pages are read and kept through corrections."""

import shutil
import zipfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pdfio.backends.qpdf import open_pdf
from pdfio.export.hidden_text import written_layer
from pdfio.limits import Limits


@dataclass(frozen=True)
class Finished:
    """By page. `text_before` are the pages to which an earlier revision gave text."""

    turns: Mapping[int, int] = field(default_factory=dict)
    text_layers: Mapping[int, bytes] = field(default_factory=dict, repr=False)
    text_before: Collection[int] = ()

    @classmethod
    def joined(cls, pieces: Sequence["Finished"]) -> "Finished":
        return cls(
            {page: turn for piece in pieces for page, turn in piece.turns.items()},
            {page: layer for piece in pieces for page, layer in piece.text_layers.items()},
            [page for piece in pieces for page in piece.text_before],
        )

    def with_text(self, parts: Iterable[Sequence[int]]) -> list[int]:
        return sorted({*self.text_layers, *self.text_before}.intersection(page for part in parts for page in part))


def layers_in_archive(
    archive: Path, parts: Sequence[Sequence[int]], pages: Collection[int], password: str, workdir: Path, limits: Limits
) -> Finished:
    """The text that was added to these `pages` of an archive's `parts`, so that a correction need not read it again."""
    layers, wanted, copy = dict[int, bytes](), set(pages), workdir / "earlier.pdf"
    with zipfile.ZipFile(archive) as files:
        for member, part in zip(files.infolist(), parts, strict=False):
            if wanted.isdisjoint(part):
                continue
            with files.open(member) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target, 1 << 20)
            with open_pdf(copy, password, limits) as pdf:
                placed = zip(part, pdf.pages, strict=True)
                layers |= {index: written_layer(page.obj) for index, page in placed if index in wanted}
    return Finished(text_layers=layers)
