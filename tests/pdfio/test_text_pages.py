import subprocess
import sys

import numpy as np
import pikepdf
import pytest
from PIL import Image

from pdfio.errors import PdfError
from pdfio.preview import render_preview
from pdfio.reader import ReadOptions, read_pages
from tests.support.printed_pages import HEIGHT, WIDTH, edited, letter, line_with, printed, read_one, texts


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_turned_page_reads_like_an_upright_one(tmp_path, drawn, shown):
    def turned(canvas):
        canvas.translate(*{0: (0, 0), 90: (HEIGHT, 0), 180: (WIDTH, HEIGHT), 270: (0, WIDTH)}[drawn])
        canvas.rotate(drawn)
        letter(canvas)

    pdf = printed(turned, size=(HEIGHT, WIDTH) if drawn % 180 else (WIDTH, HEIGHT))
    page = read_one(tmp_path, edited(pdf, lambda pdf: pdf.pages[0].rotate(shown, relative=False)))
    upright = read_one(tmp_path, printed(letter))

    assert page.rotation == (drawn - shown) % 360
    assert (page.width, page.height) == pytest.approx((WIDTH, HEIGHT), abs=0.1)
    assert texts(page) == texts(upright)
    assert np.allclose([line[1:5] for line in page.lines], [line[1:5] for line in upright.lines], atol=0.002)
    assert abs(page.thumbnail.astype(int) - upright.thumbnail).mean() < 1


def test_boxes_are_fractions_of_the_cropped_page_and_cropped_text_is_left_out(tmp_path):
    def crop(pdf):
        pdf.pages[0].CropBox = [50, 100, 550, 800]

    page = read_one(tmp_path, edited(printed(letter), crop))

    title = line_with(page, "Harbour")
    assert (title.left, title.bottom) == pytest.approx((20 / 500, 45 / 700), abs=0.005)
    assert title.typeface == "Helvetica-Bold"
    assert "Page 1 of 3" not in texts(page)


@pytest.mark.parametrize("has_appearance", [True, False])
def test_filled_field_is_text(tmp_path, has_appearance):
    def drop_appearance(pdf):
        if not has_appearance:
            del pdf.pages[0].Annots[0].AP
            pdf.Root.AcroForm.NeedAppearances = True

    form = printed(lambda canvas: canvas.acroForm.textfield(name="customer", value="Customer 7731", x=70, y=700))
    page = read_one(tmp_path, edited(form, drop_appearance))

    assert texts(page) == ["Customer 7731"]
    assert not page.blank and not page.scanned


@pytest.mark.parametrize("has_appearance", [True, False])
def test_free_text_note_is_text(tmp_path, has_appearance):
    def annotate(pdf):
        name = pikepdf.Name
        note = pikepdf.Dictionary(
            Subtype=name.FreeText, Rect=[70, 700, 270, 720], Contents="Paid in full", DA="/Helv 12 Tf"
        )
        if has_appearance:
            fonts = pikepdf.Dictionary(
                Helv=pikepdf.Dictionary(Type=name.Font, Subtype=name.Type1, BaseFont=name.Helvetica)
            )
            content = b"BT /Helv 12 Tf 2 5 Td (Paid in full) Tj ET"
            appearance = pdf.make_stream(content, Subtype=name.Form, BBox=[0, 0, 200, 20], Resources={"/Font": fonts})
            note.AP = pikepdf.Dictionary(N=appearance)
        pdf.pages[0].Annots = [pdf.make_indirect(note)]

    page = read_one(tmp_path, edited(printed(lambda canvas: None), annotate))

    assert texts(page) == ["Paid in full"]
    assert not page.blank


def test_slices_cover_the_file_in_order(tmp_path):
    pages = [lambda canvas, n=n: canvas.drawString(70, 700, f"Sheet {n}") for n in range(4)]
    (path := tmp_path / "four.pdf").write_bytes(printed(*pages))

    assert [texts(page) for page in read_pages(path, 1, 3) + read_pages(path, 3, 99)] == [
        [f"Sheet {n}"] for n in (1, 2, 3)
    ]


def test_text_pages_load_no_ocr_libraries(tmp_path):
    (path := tmp_path / "letter.pdf").write_bytes(printed(letter))
    script = "import sys, pdfio.reader as r; r.read_pages(sys.argv[1]); print({'cv2', 'onnxruntime'} & {*sys.modules})"

    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"


def test_unreadable_file_is_a_pdf_error(tmp_path):
    with pytest.raises(PdfError) as caught:
        read_one(tmp_path, b"%PDF-1.7 and nothing more")

    assert caught.value.code == "damaged_file"


def test_encrypted_file_needs_its_password(tmp_path):
    (plain := tmp_path / "plain.pdf").write_bytes(printed(letter))
    with pikepdf.open(plain) as pdf:
        pdf.save(locked := tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="key", owner="master"))

    assert "Page 1 of 3" in texts(read_pages(locked, options=ReadOptions(password="key"))[0])
    with pytest.raises(PdfError, match="password"):
        read_pages(locked)


@pytest.mark.parametrize(("size", "expected"), [((600, 800), (300, 400)), ((100, 14400), (17, 2400))])
def test_preview_has_the_width_asked_for_within_a_bound(tmp_path, size, expected):
    (path := tmp_path / "page.pdf").write_bytes(printed(letter, size=size))
    (jpeg := tmp_path / "preview").write_bytes(render_preview(path, 0, 300))

    with Image.open(jpeg) as preview:
        assert (preview.format, preview.size) == ("JPEG", expected)


def test_preview_draws_form_fields(tmp_path):
    def form(canvas):
        canvas.acroForm.textfield(name="a", value="WWWW", x=0, y=0, width=200, height=100, fontSize=50, borderWidth=0)

    (path := tmp_path / "form.pdf").write_bytes(printed(form, size=(200, 100)))
    (jpeg := tmp_path / "preview").write_bytes(render_preview(path, 0, 200))

    with Image.open(jpeg) as preview:
        assert (np.asarray(preview.convert("L")) < 80).mean() > 0.03
