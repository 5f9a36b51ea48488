import shutil
import subprocess
from functools import cache

import pikepdf
import pypdfium2 as pdfium
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from pdfio.export import Edits
from pdfio.export.hidden_text import Word, text_layer, written_layer
from pdfio.reader import ReadOptions, read_pages
from pdfio.reader.finishing import Finishing
from tests.support.object_bundles import Draft, everything_in, split
from tests.support.printed_pages import HEIGHT, WIDTH, edited, letter, noisy, over_picture, picture, printed, scanned

TURNED = {90: Image.Transpose.ROTATE_90, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_270}


def note(canvas):
    canvas.setFont("Helvetica", 12)
    canvas.drawString(70, 700, "Dear Ms Köhler, your parcel left our warehouse")
    canvas.drawString(70, 680, "on Monday and should reach you within the week.")
    canvas.drawString(70, 660, "Please quote invoice 48213 when you write to us.")


@cache
def paper():
    return noisy(picture(printed(note)), skew=1.5)


def finish(tmp_path, pdf, upright=True, add_text=True):
    (path := tmp_path / "in.pdf").write_bytes(pdf)
    finishing = Finishing(ReadOptions(), upright, add_text)
    read_pages(path, on_page=finishing.look_at)
    return finishing


def filed(tmp_path, pdf):
    found = finish(tmp_path, pdf)
    result = split(tmp_path / "in.pdf", tmp_path, [[0]], edits=Edits(found.turns, text_layers=found.text_layers))
    assert result.differences() == []
    return result.targets[0]


def text_of(path):
    with pdfium.PdfDocument(path) as pdf:
        return " ".join(pdf[0].get_textpage().get_text_range().split())


def place_of(path, word):
    """The middle of a word, in points from the top left corner of the page as it is shown."""
    with pdfium.PdfDocument(path) as pdf:
        page = pdf[0]
        text = page.get_textpage()
        text.count_rects(*text.search(word).get_next())
        left, bottom, right, top = text.get_rect(0)
        shown = pdfium.PdfPosConv(page, (0, 0, *map(round, page.get_size()), 0))
        return shown.to_bitmap((left + right) / 2, (bottom + top) / 2)


def rotated(pdf, degrees):
    return edited(pdf, lambda document: document.pages[0].rotate(degrees, relative=True))


@pytest.mark.parametrize(("fed", "stated"), [(0, 0), (90, 0), (180, 0), (270, 0), (90, 90), (0, 180)])
def test_a_scan_comes_upright_with_each_word_over_its_picture(fed, stated, tmp_path):
    part = filed(tmp_path, rotated(scanned(paper().transpose(TURNED[fed]) if fed else paper()), stated))
    assert "Köhler, your parcel left our warehouse on Monday" in text_of(part)
    with pikepdf.open(part) as pdf:
        assert pdf.pages[0].obj.get("/Rotate", 0) == fed
    # The word is printed around (200, 178), and the sheet lay 1.5 degrees askew.
    assert place_of(part, "48213") == pytest.approx((194, 181), abs=5)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_pdftotext_finds_whole_phrases_on_a_skewed_scan(tmp_path):
    done = subprocess.run(["pdftotext", filed(tmp_path, scanned(paper())), "-"], capture_output=True, text=True)
    assert "Please quote invoice 48213 when you write" in done.stdout
    assert done.stderr == ""


def test_words_keep_their_place_on_a_cropped_page(tmp_path):
    def crop(document):
        document.pages[0].CropBox = [40, 300, 560, 800]

    whole = place_of(filed(tmp_path, scanned(paper())), "48213")
    cropped = place_of(filed(tmp_path, edited(scanned(paper()), crop)), "48213")
    assert cropped == pytest.approx((whole[0] - 40, whole[1] - 42), abs=3)


def test_a_stamp_that_is_text_already_is_not_doubled(tmp_path):
    text = text_of(filed(tmp_path, over_picture(paper(), lambda canvas: canvas.drawString(400, 30, "EXHIBIT 000731"))))
    assert (text.count("000731"), text.count("48213")) == (1, 1)


@pytest.mark.parametrize("cover", [{"Subtype": Name.Square, "IC": [0, 0, 0]}, {"Subtype": Name.Redact}])
def test_a_word_that_was_blacked_out_cannot_be_found(cover, tmp_path):
    def black_out(document):
        document.pages[0].Annots = [document.make_indirect(Dictionary(Rect=[180, 650, 217, 672], **cover))]

    text = text_of(filed(tmp_path, edited(scanned(paper()), black_out)))
    assert "48213" not in text and "warehouse" in text


def test_pages_that_can_be_searched_or_are_blank_get_nothing(tmp_path):
    part = filed(tmp_path, scanned(paper())).read_bytes()
    for pdf in (part, printed(letter), scanned(noisy(Image.new("L", paper().size, 255)))):
        found = finish(tmp_path, pdf)
        assert (found.turns, found.text_layers) == ({}, {})


def test_finishing_does_not_change_what_is_read(tmp_path):
    (path := tmp_path / "in.pdf").write_bytes(rotated(scanned(paper()), 90))
    (finished,) = read_pages(path, on_page=Finishing(ReadOptions(), True, True).look_at)
    assert finished.lines == read_pages(path)[0].lines


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_digital_page_is_turned_back(degrees, tmp_path):
    assert finish(tmp_path, rotated(printed(letter), degrees)).turns == {0: 360 - degrees}


def sideways(canvas, words, degrees=90):
    canvas.translate(WIDTH - 30, 100)
    canvas.rotate(degrees)
    canvas.drawString(0, 0, words)


@pytest.mark.parametrize(
    ("words", "degrees"), [("Registered in England, number 01234567", 90), ("CONFIDENTIAL DRAFT " * 5, 125)]
)
def test_a_line_in_the_margin_or_a_watermark_turns_no_page(words, degrees, tmp_path):
    def draw(canvas):
        canvas.drawString(70, 700, "Figure 3: the plan of the house")
        sideways(canvas, words, degrees)

    assert finish(tmp_path, printed(draw)).turns == {}


@pytest.mark.parametrize(("fed", "layer_turned", "expected"), [(0, True, {}), (180, False, {0: 180})])
def test_the_picture_counts_where_hidden_text_lies_another_way(fed, layer_turned, expected, tmp_path):
    def hidden(canvas):
        canvas.translate(WIDTH / 2, HEIGHT / 2)
        canvas.rotate(90 * layer_turned)
        text = canvas.beginText(-150, 100)
        text.setTextRenderMode(3)
        text.textLines("aoioAui ajonb aseaid uaijM noA ajuM\n" * 9)
        canvas.drawText(text)

    image = paper().transpose(TURNED[fed]) if fed else paper()
    assert finish(tmp_path, over_picture(image, hidden), add_text=False).turns == expected


def layer_of(text):
    return text_layer([Word(text, 20, 200, (1, 0), 60, 10)])


def test_each_part_holds_its_own_hidden_words_alone(tmp_path):
    layers = {0: layer_of("Anna"), 2: layer_of("Bodo)Tj€")}
    result = Draft().split(tmp_path, edits=Edits(text_layers=layers))
    assert [text_of(target) for target in result.targets] == ["Anna Sheet 0", "Bodo)Tj€ Sheet 2"]
    with result.open(1) as part:
        assert "Anna".encode("utf-16-be").hex() not in everything_in(part)
        assert written_layer(part.pages[0].obj) == layers[2]
    with result.open(0) as part:
        assert list(part.pages[1].Resources.Font) == ["/F"]
    assert result.differences() == []


def test_hidden_words_of_a_protected_file_are_encrypted_and_no_font_is_displaced(tmp_path):
    draft = Draft((1,))
    draft.resources.Font.UnbundleHidden = draft.font
    draft.draw(draft.pages[0], "BT /UnbundleHidden 20 Tf 20 100 Td (Shown) Tj ET")
    encryption = pikepdf.Encryption(user="secret", owner="owner", R=4)
    edits = Edits(text_layers={0: layer_of("Anna")})
    result = draft.split(tmp_path, password="secret", edits=edits, encryption=encryption)
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(result.targets[0])
    with result.open(0) as part:
        assert written_layer(part.pages[0].obj) == layer_of("Anna")
    assert result.differences() == []
