from importlib.metadata import distribution

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageDraw

from pdfio.errors import PdfError
from pdfio.reader import read_pages
from pdfio.scan.recogniser import check_ocr
from tests.support.printed_pages import (
    PROSE,
    edited,
    letter,
    line_with,
    noisy,
    over_picture,
    picture,
    printed,
    read_one,
    scanned,
    texts,
)

KEY_LINES = {"Harbour Supplies", "Invoice 48213", "Dear Ms Köhler,", "Page 1 of 3"}


@pytest.fixture(scope="module")
def front():
    return picture(printed(letter))


@pytest.mark.parametrize(("dpi", "bitonal"), [(150, False), (200, True), (300, False), (600, True)])
def test_scan_gives_the_lines_that_tell_where_a_document_starts(tmp_path, dpi, bitonal):
    page = read_one(tmp_path, scanned(noisy(picture(printed(letter), dpi), 0.6, bitonal), dpi))

    assert set(texts(page)) >= KEY_LINES
    assert page.lines[-2].text.endswith("of charge.")
    assert len(page.lines) == 25
    assert page.scanned and not page.blank and not page.separator


def test_scan_has_the_boxes_of_the_text_layer(tmp_path, front):
    scan, digital = read_one(tmp_path, scanned(noisy(front))), read_one(tmp_path, printed(letter))

    assert np.allclose([line[1:5] for line in scan.lines], [line[1:5] for line in digital.lines], atol=0.006)
    assert np.corrcoef(scan.thumbnail.ravel(), digital.thumbnail.ravel())[0, 1] > 0.7


@pytest.mark.parametrize(("turn", "skew"), [(90, 0), (180, 1), (270, -2), (0, 8)])
def test_turned_or_skewed_scan_comes_out_upright_and_level(tmp_path, front, turn, skew):
    straight = read_one(tmp_path, scanned(noisy(front)))
    page = read_one(tmp_path, scanned(noisy(front.rotate(turn, expand=True), skew)))

    assert page.rotation == turn
    assert (page.width, page.height) == (straight.width, straight.height)
    assert set(texts(page)) >= KEY_LINES
    assert np.allclose([line[1:5] for line in page.lines], [line[1:5] for line in straight.lines], atol=0.006)
    assert np.corrcoef(page.thumbnail.ravel(), straight.thumbnail.ravel())[0, 1] > 0.95


def test_rotation_of_a_scan_counts_from_the_way_it_is_shown(tmp_path, front):
    page = read_one(tmp_path, edited(scanned(front), lambda pdf: pdf.pages[0].rotate(90, relative=False)))

    assert page.rotation == 270


def test_thumbnail_has_white_paper_and_no_dark_edge(tmp_path, front):
    edged = front.point(lambda value: value * 0.85)
    ImageDraw.Draw(edged).rectangle((0, 0, 70, edged.height), fill=15)

    assert read_one(tmp_path, scanned(noisy(edged))).thumbnail[:, :4].min() >= 250


def test_light_title_on_a_dark_band_is_read(tmp_path):
    def banner(canvas):
        letter(canvas)
        canvas.rect(50, 790, 495, 36, fill=1)
        canvas.setFillGray(1)
        canvas.setFont("Helvetica", 16)
        canvas.drawString(70, 802, "Delivery note")

    assert "Delivery note" in texts(read_one(tmp_path, scanned(noisy(picture(printed(banner))))))


def test_only_whole_page_reads_the_middle_of_the_prose(tmp_path, front):
    some, every = (read_one(tmp_path, scanned(front), whole_page=whole) for whole in (False, True))

    assert some.lines[12].text == ""
    assert every.lines[12].text == PROSE[:90].strip()


def test_scan_with_only_a_fax_line_as_text_is_read_and_keeps_that_line(tmp_path, front):
    page = read_one(tmp_path, over_picture(front, lambda canvas: canvas.drawString(30, 825, "FAX 555-0100 P.004/009")))

    assert set(texts(page)) >= KEY_LINES
    assert line_with(page, "FAX") == page.lines[0]
    assert page.lines[0].text == "FAX 555-0100 P.004/009"


def test_scan_with_a_hidden_text_layer_needs_no_ocr(tmp_path, front):
    def hidden(canvas):
        text = canvas.beginText(70, 590)
        text.setTextRenderMode(3)
        text.textLines([PROSE[:80]] * 5)
        canvas.drawText(text)

    page = read_one(tmp_path, over_picture(noisy(front), hidden), ocr_model=tmp_path / "absent.onnx")

    assert texts(page) == [PROSE[:80].strip()] * 5
    assert page.scanned and np.median(page.thumbnail) >= 250


def test_garbage_text_layer_is_replaced_by_ocr(tmp_path):
    def scramble(pdf):
        private_use = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <21> <FF> <E021> endbfrange"
        for font in pdf.pages[0].Resources.Font.values():
            font.ToUnicode = pikepdf.Stream(pdf, private_use)

    assert set(texts(read_one(tmp_path, edited(printed(letter), scramble)))) >= KEY_LINES


def test_mixed_bundle_reads_each_page_its_own_way(tmp_path, front):
    (tmp_path / "scan.pdf").write_bytes(scanned(front))
    with pikepdf.open(tmp_path / "scan.pdf") as scan:
        (path := tmp_path / "mixed.pdf").write_bytes(edited(printed(letter), lambda pdf: pdf.pages.extend(scan.pages)))

    assert [page.scanned for page in read_pages(path)] == [False, True]


def test_poster_sized_scan_is_read_like_a_small_one(tmp_path, front):
    page = read_one(tmp_path, scanned(front, dpi=12))

    assert page.height > 14000
    assert set(texts(page)) >= KEY_LINES


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 3), (60, 60)])
def test_picture_of_any_shape_gives_a_page(tmp_path, size):
    grain = np.random.default_rng(0).integers(256, size=size[::-1], dtype=np.uint8)

    assert read_one(tmp_path, scanned(Image.fromarray(grain), dpi=72)).thumbnail.shape == (64, 48)


def test_ocr_that_cannot_run_is_an_error(tmp_path, front):
    (model := tmp_path / "broken.onnx").write_bytes(b"not a model")

    with pytest.raises(PdfError, match=r"broken\.onnx") as caught:
        read_one(tmp_path, scanned(front), ocr_model=model)
    assert caught.value.code == "ocr_unavailable"
    with pytest.raises(PdfError):
        check_ocr(model)


def test_another_recogniser_can_be_given(tmp_path, front):
    unchanged = distribution("rapidocr").locate_file("rapidocr/models/PP-OCRv6_rec_small.onnx")

    check_ocr(unchanged)
    assert set(texts(read_one(tmp_path, scanned(front), ocr_model=unchanged))) >= KEY_LINES
