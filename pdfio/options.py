"""How to read a file."""

from dataclasses import dataclass, field
from pathlib import Path

from pdfio.limits import Limits


@dataclass(frozen=True)
class ReadOptions:
    """`ocr_model` is a PP-OCR recogniser for another script. `whole_page` reads every line of a scan, in full;
    `closely` reads about three times as much of it as usual. Both check its long numbers.
    `barcodes` reads every page's barcodes."""

    password: str | None = None
    separator_barcodes: tuple[str, ...] = ()
    ocr_model: Path | None = None
    whole_page: bool = False
    closely: bool = False
    barcodes: bool = False
    # For a caller that admits the file itself. They change no page, so they are no part of a cache's key.
    limits: Limits = field(default_factory=Limits, compare=False, repr=False)
