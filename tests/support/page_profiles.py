"""Pages as the model gets them, from rows of text or from a real PDF."""

from dataclasses import replace
from functools import cache

from model.encoder.files import PAGE_LAYERS
from model.encoder.loading import load_encoder
from model.head.checkpoint import load_checkpoint
from model.page.profile import EMPTY_PAGE, profile_page
from model.splitting import split_pages, texts_to_encode
from model.values import SplitOptions
from pdfio.page import Line
from pdfio.reader import read_pages

BLANK = profile_page(replace(EMPTY_PAGE, blank=True))
SEPARATOR = profile_page(replace(EMPTY_PAGE, separator=True))
PROSE = ("The goods were delivered to the north depot and checked against the order by the staff on duty",) * 8

encoder = cache(lambda: load_encoder("cpu"))
shipped = cache(load_checkpoint)


def typed(*rows, footer=None):
    lines = [Line(text, 0.1, 0.06 + 0.03 * n, 0.1 + 0.008 * len(text), 0.075 + 0.03 * n) for n, text in enumerate(rows)]
    lines += [Line(footer, 0.45, 0.95, 0.55, 0.965)] if footer else []
    return profile_page(replace(EMPTY_PAGE, lines=tuple(lines)))


def profiles_of(folder, pdf):
    (path := folder / "bundle.pdf").write_bytes(pdf)
    return [profile_page(page) for page in read_pages(path)]


def split(profiles, checkpoint=None, **options):
    vectors = encoder().encode(texts_to_encode(profiles), PAGE_LAYERS)
    return split_pages(profiles, vectors, checkpoint or shipped(), SplitOptions(**options))
