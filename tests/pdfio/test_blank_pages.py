import itertools
from pathlib import Path

import numpy as np
import pytest
import reportlab
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks.worn_backs import scan, worn_back
from pdfio.reader import read_pages
from tests.support.printed_pages import PROSE, letter, noisy, over_picture, picture, printed, read_one, scanned, texts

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


def in_font(words, size, shade=0, at=(300, 900), rows=1):
    """Set in the font that comes with ReportLab. `size` is in points."""
    font = ImageFont.truetype(Path(reportlab.__file__).with_name("fonts") / "Vera.ttf", size * 200 / 72)
    ImageDraw.Draw(image := paper()).text(at, "\n".join([words] * rows), shade, font, spacing=20)
    return image


def unknown_script(shade, rows=20, seed=0):
    """Rows of signs that no recogniser knows."""
    image, rng = paper(), np.random.default_rng(seed)
    for row in range(rows):
        for column in np.flatnonzero(rng.random(45) < 0.8):
            corner = np.array([200 + 28 * column, 400 + 50 * row])
            ImageDraw.Draw(image).line((corner + rng.integers(0, 22, (5, 2))).ravel().tolist(), fill=shade, width=2)
    return image


def with_dashes(image, rows=(780, 1560), start=0, end=SIZE[0]):
    """Folds, as a scan in black and white shows them."""
    rng = np.random.default_rng(2)
    for y in rows:
        for x in range(start, end - 40, 55):
            ImageDraw.Draw(image).line((x, y + rng.integers(3), x + rng.integers(8, 50), y), fill=0, width=3)
    return image


def with_grainy_fold(image):
    rng = np.random.default_rng(0)
    for x, y, size in zip(
        rng.integers(SIZE[0], size=400), rng.normal(780, 3, 400), rng.integers(1, 7, 400), strict=True
    ):
        ImageDraw.Draw(image).ellipse((x, y, x + size, y + size / 2), fill=0)
    return image


def drawn(shape, *arguments, **options):
    getattr(ImageDraw.Draw(image := paper()), shape)(*arguments, **options)
    return image


def pale_boxes():
    image = paper()
    for x, y in itertools.product(range(250, 1300, 190), range(500, 1700, 230)):
        ImageDraw.Draw(image).rectangle((x, y, x + 140, y + 120), outline=190, width=3)
    return image


def banner_at_the_edge():
    image = ImageOps.invert(in_font("PAID", 24, at=(700, 80)))
    image.paste(255, (0, 240, *SIZE))
    return image


BLANK = {
    "folds in black and white": lambda: noisy(with_dashes(paper()), skew=0.7, bitonal=True),
    "fold that fades before the edges": lambda: noisy(with_dashes(paper(), [1170], 300, 1300), bitonal=True),
    "fold as a band of dots": lambda: noisy(with_grainy_fold(paper()), bitonal=True),
    "staple": lambda: noisy(drawn("line", (110, 190, 180, 120), fill=40, width=4)),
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
    "short line of thin print": lambda: noisy(in_font("Payment is due by 30 July.", 10, shade=90)),
    "pale page in an unknown script": lambda: noisy(unknown_script(190)),
    "pale line in an unknown script": lambda: noisy(unknown_script(205, rows=1)),
    "pale page among heavy speckle": lambda: noisy(unknown_script(190), specks=9000),
    "pale print in fragments": lambda: noisy(in_font("Received with thanks", 11, shade=150), bitonal=True),
    "pale drawing": lambda: noisy(pale_boxes()),
    "pale patch": lambda: noisy(drawn("rectangle", (500, 700, 1100, 1300), fill=215)),
    "frame": lambda: noisy(drawn("rectangle", (130, 130, 1520, 2200), outline=0, width=3), bitonal=True),
    "signature line": lambda: noisy(drawn("line", (900, 1900, 1400, 1900), fill=0, width=2), bitonal=True),
    "small round page number": lambda: noisy(in_font("8", 8, at=(820, 2200))),
    "narrow page number": lambda: noisy(in_font("1", 9, at=(820, 2200)), bitonal=True),
    "tiny print from edge to edge": lambda: noisy(in_font(PROSE * 3, 5, at=(20, 900)), bitonal=True),
    "print as thin as a fold": lambda: noisy(in_font(PROSE, 4, at=(100, 900)), bitonal=True),
    "word on a fold": lambda: noisy(with_dashes(in_font("Cancelled", 9, at=(600, 765))), bitonal=True),
    "word on a band of dots": lambda: noisy(with_grainy_fold(in_font("Paid", 9, at=(600, 765))), bitonal=True),
    "word on a grey fold": lambda: noisy(with_folds(in_font("none", 9, shade=150, at=(600, 765)))),
    "banner at the edge": lambda: noisy(banner_at_the_edge()),
    "pale line beside show-through": lambda: noisy(
        ImageChops.darker(show_through(0.25), unknown_script(205, rows=1).rotate(180))
    ),
    "one line": lambda: noisy(with_holes_and_edges(saying("Continued overleaf"))),
    "page number": lambda: noisy(saying("7", y=30), bitonal=True),
    "one word among dust": lambda: noisy(with_dust(saying("End"))),
    "faint signature": lambda: noisy(signed(paper(), 210)),
    "thin signature": lambda: noisy(signed(paper(), 180, width=1)),
    "faint signature over show-through": lambda: noisy(signed(show_through(0.15), 180)),
    "pale line": lambda: noisy(faded(saying("Received with thanks"), 0.22)),
    "line at 3%": lambda: noisy(faded(in_font("Payment is due by 30 July.", 10), 0.03)),
    "small word at 5%": lambda: noisy(faded(in_font("Cancelled", 8), 0.05), skew=8),
    "line at 4% in an unknown script": lambda: noisy(unknown_script(245, rows=1).rotate(90, expand=True)),
    "page at 4% with folds": lambda: noisy(with_folds(unknown_script(245))),
    "signature at 4%": lambda: noisy(signed(paper(), 245)),
    "line at 5% beside show-through": lambda: noisy(
        ImageChops.darker(show_through(0.15), faded(in_font("Paid by cheque", 11, at=(300, 1900)), 0.05))
    ),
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


@pytest.mark.parametrize("seed", range(8))
def test_worn_back_is_blank(tmp_path, seed):
    rng = np.random.default_rng(seed)

    assert read_one(tmp_path, scanned(Image.fromarray(scan(worn_back(rng), seed % 2 == 0, rng)))).blank


def test_cyrillic_that_reads_as_capitals_in_a_mirror_is_not_show_through(tmp_path):
    """Mirrored Latin capitals stand in for it: both read as the same nonsense."""
    line = ImageOps.mirror(in_font("BHNMAHNE HA SAXOT", 12, shade=200))

    assert not read_one(tmp_path, scanned(noisy(line))).blank


def blanks(tmp_path, *sheets):
    sheets[0].save(path := tmp_path / "sheets.pdf", save_all=True, append_images=sheets[1:], resolution=200)
    return [page.blank for page in read_pages(path)]


@pytest.mark.parametrize("contrast", [0.25, 0.04])
def test_unreadable_show_through_is_blank_only_beside_the_page_that_it_mirrors(tmp_path, contrast):
    front = unknown_script(0, rows=6)
    back = faded(ImageOps.mirror(front), contrast).filter(ImageFilter.GaussianBlur(1))

    assert blanks(tmp_path, noisy(front, skew=0.6), noisy(back, skew=0.4)) == [False, True]
    assert blanks(tmp_path, noisy(front), noisy(signed(back.copy(), round(255 * (1 - contrast))))) == [False, False]
    assert blanks(tmp_path, noisy(unknown_script(0, rows=6, seed=1)), noisy(back)) == [False, False]


def test_pale_copy_of_a_symmetrical_page_is_not_its_show_through(tmp_path):
    half = unknown_script(0, rows=6)
    page = ImageChops.darker(half, ImageOps.mirror(half))

    assert blanks(tmp_path, noisy(page), noisy(faded(page, 0.25))) == [False, False]


@pytest.mark.parametrize(("words", "blank"), [("Payment is due", False), ("eee ~ -", True)])
def test_words_in_a_hidden_ocr_layer_keep_a_page_that_looks_blank(tmp_path, words, blank):
    page = read_one(tmp_path, over_picture(noisy(paper()), lambda canvas: canvas.drawString(70, 400, words, mode=3)))

    assert page.blank is blank and texts(page) == ([] if blank else [words])


def test_pale_print_is_read(tmp_path):
    assert "Page 1 of 3" in texts(read_one(tmp_path, scanned(WRITTEN["pale letter"]())))


def test_faint_print_is_read(tmp_path):
    page = read_one(tmp_path, scanned(noisy(faded(in_font("Received with thanks", 11), 0.06))))

    assert texts(page) == ["Received with thanks"]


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
