import numpy as np
import pytest
import zxingcpp
from PIL import Image
from reportlab.graphics.barcode.code39 import Standard39
from reportlab.lib.utils import ImageReader

from pdfio.separators import separator_sheet
from tests.support.printed_pages import PROSE, letter, noisy, picture, printed, read_one, scanned

WIDE, NARROW = 14.4, 5.76


def patch(*bars):
    def draw(canvas):
        x = 100
        for bar in bars:
            canvas.rect(x, 500, bar, 150, stroke=0, fill=1)
            x += bar + NARROW

    return draw


def code(value, kind=zxingcpp.BarcodeFormat.QRCode, side=110):
    def draw(canvas):
        image = Image.fromarray(np.array(zxingcpp.create_barcode(value, kind).to_image(scale=8)))
        canvas.drawImage(ImageReader(image), 380, 80, side, side)

    return draw


def paperless(canvas):
    Standard39("PATCHT", barWidth=1.2, barHeight=36, checksum=0).drawOn(canvas, 200, 400)


def invoice_with(draw):
    return lambda canvas: (letter(canvas), draw(canvas))


def with_small_print(draw):
    """About 1,000 characters, which do not say what the sheet is."""

    def both(canvas):
        draw(canvas)
        canvas.setFont("Helvetica", 8)
        for row in range(11):
            canvas.drawString(100, 370 - 11 * row, PROSE)

    return both


SEPARATORS = {
    "Patch T with small print": printed(with_small_print(patch(NARROW, WIDE, NARROW, WIDE))),
    "paperless-ngx with instructions": printed(with_small_print(paperless)),
    "our own": separator_sheet(),
    "Patch T": printed(patch(NARROW, WIDE, NARROW, WIDE)),
    "paperless-ngx": printed(paperless),
    "Stirling-PDF": printed(code("https://github.com/Stirling-Tools/Stirling-PDF")),
    "small Stirling-PDF": printed(code("https://stirlingpdf.com", side=60)),
}


def bill_with(draw):
    def both(canvas):
        draw(canvas)
        for row in range(14):
            canvas.drawString(
                70, 800 - 20 * row, f"Article {4100 + row}, packed and delivered to the yard   {row + 21}.50"
            )

    return both


OTHERS = {
    "bill with a sticker": printed(bill_with(paperless)),
    "payment code": printed(invoice_with(code("BCD\n002\n1\nSCT\n\nHarbour\nDE02120300000000202051\nEUR12.50"))),
    "payment slip": printed(code("SPC\n0200\n1\nCH4431999123000889012")),
    "letter with a link": printed(invoice_with(code("https://stirlingpdf.com"))),
    "note with a link": printed(with_small_print(code("https://stirlingpdf.com"))),
    "toggle patch": printed(patch(NARROW, WIDE, WIDE, NARROW)),
    "even stripes": printed(patch(WIDE, WIDE, WIDE, WIDE)),
    "the word alone": printed(lambda canvas: canvas.drawString(70, 700, "PATCHT")),
}


@pytest.mark.parametrize("case", SEPARATORS)
def test_digital_separator_is_recognised(tmp_path, case):
    page = read_one(tmp_path, SEPARATORS[case])

    assert page.separator and not page.blank


@pytest.mark.parametrize("turn", [0, 90])
def test_low_barcode_on_a_typed_page_is_recognised_either_way_round(tmp_path, turn):
    def draw(canvas):
        canvas.drawString(70, 700, "Put this sheet between documents")
        canvas.translate(300, 300)
        canvas.rotate(turn)
        Standard39("PATCHT", barWidth=1, barHeight=25, checksum=0).drawOn(canvas, 0, 0)

    assert read_one(tmp_path, printed(draw)).separator


@pytest.mark.parametrize(("turn", "bitonal"), [(3, False), (91, True), (178, True)])
@pytest.mark.parametrize("case", SEPARATORS)
def test_scanned_separator_is_recognised_any_way_up(tmp_path, case, turn, bitonal):
    sheet = picture(SEPARATORS[case]).rotate(round(turn / 90) * 90, expand=True)
    page = read_one(tmp_path, scanned(noisy(sheet, turn - round(turn / 90) * 90, bitonal)))

    assert page.separator and not page.blank


@pytest.mark.parametrize("case", OTHERS)
def test_other_codes_and_stripes_are_no_separator(tmp_path, case):
    assert not read_one(tmp_path, OTHERS[case]).separator
    assert not read_one(tmp_path, scanned(noisy(picture(OTHERS[case])))).separator


def test_barcode_separates_once_its_value_is_configured(tmp_path):
    digital = printed(invoice_with(code("NEXT-FILE", zxingcpp.BarcodeFormat.DataMatrix, side=50)))

    for pdf in (digital, scanned(noisy(picture(digital)))):
        assert not read_one(tmp_path, pdf, separator_barcodes=("NEXT",)).separator
        assert read_one(tmp_path, pdf, separator_barcodes=("NEXT-FILE",)).separator


def test_our_sheet_carries_the_barcode_that_other_programs_look_for():
    assert [barcode.text for barcode in zxingcpp.read_barcodes(picture(separator_sheet()))] == ["PATCHT"]
