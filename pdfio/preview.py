"""Small pictures of pages, for people."""

from io import BytesIO
from pathlib import Path

from pdfio.backends.pdfium import open_document

_MOST_PIXELS_A_SIDE = 2400


def render_preview(path: Path, index: int, width: int, turn: int = 0, password: str | None = None) -> bytes:
    """A JPEG of the page as a viewer shows it and then turned, `width` pixels wide unless a side would pass 2,400."""
    with open_document(path, password) as pdf:
        page = pdf[index]
        across = page.get_height() if turn % 180 else page.get_width()
        # pypdfium2 rounds sizes up.
        scale = min((max(width, 1) - 0.01) / across, (_MOST_PIXELS_A_SIDE - 0.01) / max(page.get_size()))
        page.render(scale=scale, rotation=turn, limit_image_cache=True).to_pil().save(
            jpeg := BytesIO(), "JPEG", quality=80
        )
    return jpeg.getvalue()
