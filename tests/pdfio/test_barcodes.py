import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageOps
from reportlab.graphics.barcode.code39 import Standard39
from reportlab.graphics.barcode.code128 import Code128
from reportlab.lib.utils import ImageReader

from tests.support.printed_pages import edited, letter, noisy, picture, printed, read_one, scanned

VALUE = "CASE-17"


def square(kind, side, x=380, y=80, ink="black", paper="white"):
    def draw(canvas):
        code = Image.fromarray(np.array(zxingcpp.create_barcode(VALUE, kind).to_image(scale=8)))
        canvas.drawImage(ImageReader(ImageOps.colorize(code, ink, paper)), x, y, side, side)

    return draw


def sideways(canvas):
    canvas.rotate(90)
    Code128(VALUE, barWidth=1, barHeight=12).drawOn(canvas, 400, -40)


def under_words(canvas):
    Code128(VALUE, barWidth=1, barHeight=25).drawOn(canvas, 300, 160)
    canvas.drawString(320, 152, "Your case number")


CODES = {
    "bars that touch their caption": under_words,
    "low bars": lambda canvas: Code128(VALUE, barWidth=0.9, barHeight=8).drawOn(canvas, 300, 800),
    "wide bars": lambda canvas: Standard39(VALUE, barWidth=1.5, barHeight=30, checksum=0).drawOn(canvas, 100, 150),
    "bars up the margin": sideways,
    "small QR": square(zxingcpp.BarcodeFormat.QRCode, 32),
    "large QR": square(zxingcpp.BarcodeFormat.QRCode, 200, y=60),
    "blue QR in a corner": square(zxingcpp.BarcodeFormat.QRCode, 50, 0, 0, "royalblue"),
    "white QR on black": square(zxingcpp.BarcodeFormat.QRCode, 60, ink="white", paper="black"),
    "small Data Matrix": square(zxingcpp.BarcodeFormat.DataMatrix, 20),
}


@pytest.mark.parametrize("sort", CODES)
def test_code_is_found_among_text(tmp_path, sort):
    page = printed(lambda canvas: (letter(canvas), CODES[sort](canvas)))
    assert read_one(tmp_path, page, barcodes=True).barcodes == (VALUE,)


def test_code_is_found_on_a_page_that_lies_sideways(tmp_path):
    page = printed(lambda canvas: (letter(canvas), CODES["small QR"](canvas)))
    turned = edited(page, lambda document: document.pages[0].rotate(90, relative=True))
    assert read_one(tmp_path, turned, barcodes=True).barcodes == (VALUE,)


def test_code_is_found_on_a_faded_scan(tmp_path):
    paper = picture(printed(lambda canvas: (letter(canvas), CODES["wide bars"](canvas))))
    faded = noisy(paper.point(lambda level: 150 + level * 0.4))
    assert read_one(tmp_path, scanned(faded), barcodes=True).barcodes == (VALUE,)


def test_page_without_a_code_has_none(tmp_path):
    assert read_one(tmp_path, printed(letter), barcodes=True).barcodes == ()
