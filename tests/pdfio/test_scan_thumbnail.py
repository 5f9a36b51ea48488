from functools import cache

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import ImageOps

from pdfio.backends.pdfium import render_grey
from pdfio.reader.scan_thumbnail import scan_thumbnail
from tests.support.printed_pages import edited, letter, noisy, over_picture, picture, printed, scanned


@cache
def paper():
    return noisy(picture(printed(letter)))


def negative():
    def invert(document):
        (image,) = document.pages[0].Resources.XObject.values()
        image.Decode = [1, 0]

    return edited(scanned(ImageOps.invert(paper())), invert)


PAGES = {
    "grey": lambda: scanned(paper()),
    "colour": lambda: scanned(ImageOps.colorize(paper(), "navy", "ivory")),
    "turned": lambda: edited(scanned(paper()), lambda document: document.pages[0].rotate(90, relative=True)),
    "stamped": lambda: over_picture(paper(), lambda canvas: canvas.rect(300, 100, 200, 100, fill=1)),
    "fax": lambda: scanned(paper().point(lambda level: 255 * (level > 165), "1")),
    "negative": negative,
}


@pytest.mark.parametrize("sort", PAGES)
def test_it_is_what_pdfium_draws_and_leaves_the_page_as_it_was(sort):
    with pdfium.PdfDocument(PAGES[sort]()) as pdf:
        page = pdf[0]
        before = render_grey(page, 48, 64).astype(int)
        assert np.abs(scan_thumbnail(page) - before).mean() < 2
        assert (render_grey(page, 48, 64) == before).all()
