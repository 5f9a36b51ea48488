"""The documents of a labelled file, read for their fields as serving reads them."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from model.fields.documents import find_fields, paper_of, with_stated
from model.fields.finder import FieldFinder, Guesses
from model.fields.paper import Paper
from model.page.profile import Profile, profile_page
from pdfio.embedded_invoices import stated_fields
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from pdfio.options import ReadOptions
from training.data.extraction import USUAL, FileVariant, pages_of
from training.data.sources import LabelledFile
from training.fields.labels import Truth


class Read(NamedTuple):
    """`glance` is the document as it is first read, and `paper` after any second look at a scan."""

    glance: Paper
    paper: Paper
    guesses: Guesses
    truth: Truth


@dataclass(frozen=True)
class FieldReader:
    finder: FieldFinder
    cache: Path | None = None
    reading: ReadOptions = USUAL

    def documents(self, source: LabelledFile) -> list[Read]:
        """Those whose fields are labelled, by their true ranges."""
        if not source.fields or not any(source.fields):
            return []
        profiles = self._profiles(FileVariant(source.path), self.reading)
        source.check_pages(len(profiles))
        parts = [range(*pages) for pages in source.ranges or [(0, len(profiles))]]
        glances = [paper_of(profiles, part)[0] for part in parts]
        stated, found = _stated(source.path, parts, self.reading.limits), find_fields(profiles, parts, self.finder)
        unread = [one.read_again for index, one in enumerate(found) if index not in stated]
        for page in (unread := [page for page in unread if page is not None]):
            [profiles[page]] = self._profiles(FileVariant(source.path, page=page), replace(self.reading, closely=True))
        if unread:
            found = find_fields(profiles, parts, self.finder)
        return [
            Read(
                glances[index],
                paper_of(profiles, part)[0],
                with_stated(found[index].guesses, stated.get(index, {})),
                truth,
            )
            for index, (part, truth) in enumerate(zip(parts, source.fields, strict=True))
            if truth
        ]

    def _profiles(self, variant: FileVariant, reading: ReadOptions) -> list[Profile]:
        return [profile_page(page) for page in pages_of(variant, self.cache, reading)]


def _stated(path: Path, parts: Sequence[Sequence[int]], limits: Limits) -> dict[int, dict[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        return stated_fields(admit(path, Path(scratch), None, limits).path, None, parts)
