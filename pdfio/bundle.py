"""An upload that has passed intake."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Bundle:
    """A PDF in which pdfium and pikepdf see the same pages: the upload itself, or a converted or repaired copy."""

    path: Path
    pages: int
    needs_password: bool = False
    warnings: tuple[str, ...] = ()
