"""How to read a file."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """`ocr_model` is a PP-OCR recogniser for another script. `whole_page` reads every line of a scan, in full;
    `closely` reads about three times as much of it as usual. `barcodes` reads every page's barcodes."""

    password: str | None = None
    separator_barcodes: tuple[str, ...] = ()
    ocr_model: Path | None = None
    whole_page: bool = False
    closely: bool = False
    barcodes: bool = False
