import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from tests.support.printed_pages import letter, noisy, over_picture, picture, printed, read_one, scanned, texts

SIZE = (1654, 2339)


def paper():
    return Image.new("L", SIZE, 255)


def faded(image, contrast):
    return image.point(lambda value: 255 - (255 - value) * contrast)


def show_through(contrast, blur=1):
    return faded(ImageOps.mirror(picture(printed(letter))), contrast).filter(ImageFilter.GaussianBlur(blur))


def with_holes_and_edges(image):
    draw = ImageDraw.Draw(image)
    for y in (540, 1170, 1800):
        draw.ellipse((70, y, 118, y + 48), fill=10)
    draw.polygon([(0, 0), (SIZE[0], 0), (SIZE[0], 45), (0, 12)], fill=20)
    draw.rectangle((SIZE[0] - 90, 0, *SIZE), fill=20)
    draw.polygon([(0, SIZE[1] - 130), (130, SIZE[1]), (0, SIZE[1])], fill=20)
    return image


def with_ringed_holes(image):
    """What holes leave before a white backing: only their shadows."""
    for y in (850, 1480):
        ImageDraw.Draw(image).arc((70, y, 118, y + 48), 100, 350, fill=90, width=4)
    return image


def with_streak(image):
    ImageDraw.Draw(image).line((900, 0, 900, SIZE[1]), fill=110, width=2)
    return image


def with_folds(image):
    for y in (780, 1560):
        ImageDraw.Draw(image).line((0, y, SIZE[0], y + 4), fill=205, width=4)
    return image


def with_dust(image):
    for x, y, size in np.random.default_rng(1).integers((100, 100, 3), (1500, 2200, 11), (25, 3)):
        ImageDraw.Draw(image).ellipse((x, y, x + size, y + size), fill=30)
    return image


def signed(image, shade, width=3):
    along = np.linspace(0, 1, 300)
    x, y = 900 + 380 * along + 25 * np.cos(40 * along), 1900 + 40 * np.sin(40 * along) * np.cos(5 * along)
    ImageDraw.Draw(image).line(list(zip(x, y, strict=True)), fill=shade, width=width)
    return image


def saying(words, y=400):
    return picture(printed(lambda canvas: canvas.drawString(290, y, words)))


BLANK = {
    "grain": lambda: noisy(paper(), noise=10),
    "specks": lambda: noisy(paper(), bitonal=True, specks=6000),
    "dust": lambda: noisy(with_dust(paper())),
    "holes and edges": lambda: noisy(with_holes_and_edges(paper()), skew=0.4),
    "bitonal holes and edges": lambda: noisy(with_holes_and_edges(paper()), bitonal=True),
    "shadows of holes": lambda: noisy(with_ringed_holes(paper())),
    "streak": lambda: with_streak(noisy(paper())),
    "folds": lambda: noisy(with_folds(paper()), skew=0.5),
    "coloured paper": lambda: noisy(Image.new("L", SIZE, 170)),
    "slight show-through": lambda: noisy(show_through(0.05)),
    "blurred show-through": lambda: noisy(show_through(0.2, blur=3)),
    "strong show-through with holes": lambda: noisy(with_holes_and_edges(show_through(0.35))),
}
WRITTEN = {
    "one line": lambda: noisy(with_holes_and_edges(saying("Continued overleaf"))),
    "page number": lambda: noisy(saying("7", y=30), bitonal=True),
    "one word among dust": lambda: noisy(with_dust(saying("End"))),
    "faint signature": lambda: noisy(signed(paper(), 210)),
    "thin signature": lambda: noisy(signed(paper(), 180, width=1)),
    "faint signature over show-through": lambda: noisy(signed(show_through(0.15), 180)),
    "pale line": lambda: noisy(faded(saying("Received with thanks"), 0.22)),
    "pale letter": lambda: noisy(faded(picture(printed(letter)), 0.22)),
    "photograph": lambda: Image.effect_mandelbrot(SIZE, (-2, -1.5, 1, 1.5), 20),
    "dithered picture": lambda: Image.fromarray(np.random.default_rng(0).random(SIZE[::-1]) > 0.15),
    "black page": lambda: Image.new("L", SIZE, 0),
}


@pytest.mark.parametrize("case", BLANK)
def test_scanner_marks_leave_a_page_blank(tmp_path, case):
    page = read_one(tmp_path, scanned(BLANK[case]()))

    assert page.blank and page.lines == ()


@pytest.mark.parametrize("case", WRITTEN)
def test_page_with_anything_written_is_not_blank(tmp_path, case):
    assert not read_one(tmp_path, scanned(WRITTEN[case]())).blank


def test_pale_print_is_read(tmp_path):
    assert "Page 1 of 3" in texts(read_one(tmp_path, scanned(WRITTEN["pale letter"]())))


def test_digital_page_is_blank_when_nothing_shows(tmp_path):
    def white_box(canvas):
        canvas.setFillGray(1)
        canvas.rect(0, 0, 500, 700, stroke=0, fill=1)
        canvas.drawString(70, 700, "   ")

    for draw in (lambda canvas: None, white_box):
        page = read_one(tmp_path, printed(draw), ocr_model=tmp_path / "absent.onnx")
        assert page.blank and not page.scanned


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas: canvas.drawString(70, 700, "."),
        lambda canvas: canvas.line(0, 400, 595, 400),
        lambda canvas: canvas.circle(40, 400, 8, fill=1),
        lambda canvas: canvas.acroForm.checkbox(name="agreed", checked=True, x=70, y=700, size=8),
        lambda canvas: canvas.textAnnotation("Check this", Rect=(70, 700, 90, 720)),
    ],
)
def test_digital_page_with_any_mark_is_not_blank(tmp_path, draw):
    assert not read_one(tmp_path, printed(draw)).blank


def test_blank_scan_with_a_filled_field_is_not_blank(tmp_path):
    def field(canvas):
        canvas.acroForm.textfield(name="initials", value="AK", x=70, y=700, borderWidth=0)

    page = read_one(tmp_path, over_picture(noisy(paper()), field))

    assert not page.blank and "AK" in texts(page)
