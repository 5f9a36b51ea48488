"""Printed pages and pictures of them, for the tests of reading."""

from io import BytesIO

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from pdfio.reader import ReadOptions, read_pages

WIDTH, HEIGHT = A4
PROSE = "Thank you for the order, which left our warehouse on Monday and should reach you within the week"


def letter(canvas):
    canvas.setFont("Helvetica-Bold", 22)
    canvas.drawString(70, 760, "Harbour Supplies")
    canvas.setFont("Helvetica", 11)
    canvas.drawRightString(525, 700, "Invoice 48213")
    canvas.drawString(70, 620, "Dear Ms Köhler,")
    for row in range(20):
        canvas.drawString(70, 590 - 15 * row, PROSE[:90])
    canvas.drawString(70, 290, "Please tell us at once if anything is missing, and we shall send it free of charge.")
    canvas.setFont("Helvetica", 9)
    canvas.drawCentredString(WIDTH / 2, 40, "Page 1 of 3")


def printed(*drawings, size=A4):
    """A PDF with one page for each function that draws on a canvas."""
    canvas = Canvas(pdf := BytesIO(), size, invariant=True)
    for draw in drawings:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return pdf.getvalue()


def picture(pdf, dpi=200):
    with pdfium.PdfDocument(pdf) as document:
        return document[0].render(scale=dpi / 72, grayscale=True).to_pil().convert("L")


def noisy(image, skew=0.0, bitonal=False, noise=4, specks=150):
    """The picture as a scanner gives it: askew, soft, on greyish paper, with grain and dust."""
    rng = np.random.default_rng(0)
    image = image.rotate(skew, Image.Resampling.BILINEAR, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
    pixels = np.asarray(image, np.float32) * 0.93
    pixels += rng.standard_normal(pixels.shape, np.float32) * noise
    pixels[rng.integers(image.height, size=specks), rng.integers(image.width, size=specks)] = 40
    return Image.fromarray(pixels > 165 if bitonal else pixels.clip(0, 255).astype(np.uint8))


def scanned(image, dpi=200):
    image.save(pdf := BytesIO(), "PDF", resolution=dpi)
    return pdf.getvalue()


def over_picture(image, draw):
    """A PDF page that is filled by the picture, with something drawn on top."""

    def both(canvas):
        image.convert("L").save(jpeg := BytesIO(), "JPEG")
        canvas.drawImage(ImageReader(jpeg), 0, 0, WIDTH, HEIGHT)
        draw(canvas)

    return printed(both)


def texts(page):
    return [line.text for line in page.lines if line.text]


def line_with(page, words):
    (line,) = [line for line in page.lines if words in line.text]
    return line


def read_one(tmp_path, pdf, **options):
    (path := tmp_path / "page.pdf").write_bytes(pdf)
    (page,) = read_pages(path, options=ReadOptions(**options))
    return page


def edited(pdf, edit):
    """The PDF after `edit` has changed it in pikepdf."""
    with pikepdf.open(BytesIO(pdf)) as document:
        edit(document)
        document.save(result := BytesIO())
    return result.getvalue()
