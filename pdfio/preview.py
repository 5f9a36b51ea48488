"""Small pictures of pages, for people."""

from io import BytesIO
from pathlib import Path

from pdfio.backends.pdfium import open_document

_MOST_PIXELS_A_SIDE = 2400


def render_preview(path: Path, index: int, width: int) -> bytes:
    """A JPEG of the page as a viewer shows it, `width` pixels wide unless a side would pass 2,400."""
    with open_document(path) as pdf:
        page = pdf[index]
        # pypdfium2 rounds sizes up.
        scale = min((max(width, 1) - 0.01) / page.get_width(), (_MOST_PIXELS_A_SIDE - 0.01) / max(page.get_size()))
        page.render(scale=scale, limit_image_cache=True).to_pil().save(jpeg := BytesIO(), "JPEG", quality=80)
    return jpeg.getvalue()
