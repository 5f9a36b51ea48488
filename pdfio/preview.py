"""Small pictures of pages, for people."""

from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

from pdfio.backends.pdfium import open_document

_MOST_PIXELS_A_SIDE = 2400
# pdfium's memory grows until a file is closed.
_PICTURES_WHILE_OPEN = 100


def render_preview(file: Path | bytes, index: int, width: int, turn: int = 0, password: str | None = None) -> bytes:
    """A JPEG of the page as a viewer shows it and then turned, `width` pixels wide unless a side would pass 2,400."""
    with open_document(file, password) as pdf:
        return _draw(pdf, index, width, turn)


class Previews:
    """Keeps the latest file open: previews come in runs, and opening a file costs in step with its length.

    A file must not change while it is open.
    """

    def __init__(self) -> None:
        self._open = ExitStack()
        self._path: Path | None = None
        self._pictures = 0

    def render(self, path: Path, index: int, width: int, turn: int = 0) -> bytes:
        if path != self._path or self._pictures == _PICTURES_WHILE_OPEN:
            self.close()
            self._pdf = self._open.enter_context(open_document(path))
        self._path = None
        # A failure closes the file, which is also what turns pdfium's errors into ours.
        with self._open:
            picture = _draw(self._pdf, index, width, turn)
            still_open = self._open.pop_all()
        self._open, self._path, self._pictures = still_open, path, self._pictures + 1
        return picture

    def close(self) -> None:
        self._path, self._pictures = None, 0
        self._open.close()


def _draw(pdf: pdfium.PdfDocument, index: int, width: int, turn: int) -> bytes:
    page = pdf[index]
    across = page.get_height() if turn % 180 else page.get_width()
    # pypdfium2 rounds sizes up.
    scale = min((max(width, 1) - 0.01) / across, (_MOST_PIXELS_A_SIDE - 0.01) / max(page.get_size()))
    page.render(scale=scale, rotation=turn, limit_image_cache=True).to_pil().save(jpeg := BytesIO(), "JPEG", quality=80)
    page.close()
    return jpeg.getvalue()
