import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from PIL import ExifTags, Image, ImageDraw, TiffImagePlugin

from pdfio.errors import PdfError
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from tests.support.object_bundles import split

Tag = ExifTags.Base
SIZE = (203, 150)


def sheet(mode, number=0):
    image = Image.new("RGB", SIZE, "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((10, 10, 60 + 20 * number, 40), fill="darkred")
    pen.text((20, 100), f"Sheet {number}", fill="navy", font_size=30)
    return image.convert(mode, dither=Image.Dither.NONE)


def scan(folder, mode="1", pages=3, **options):
    path = folder / "scan.tif"
    with TiffImagePlugin.AppendingTiffWriter(path, new=True) as file:
        for number in range(pages):
            sheet(mode, number).save(file, "TIFF", **{"dpi": (72, 72), "strip_size": 1 << 20} | options)
            file.newFrame()
    return path


def admitted(path, **limits):
    return admit(path, path.parent, None, Limits(**limits))


def largest_difference(path, bundle):
    worst = 0
    with pdfium.PdfDocument(bundle.path) as pdf, path.open("rb") as file, Image.open(file) as tiff:
        assert len(pdf) == bundle.pages == tiff.n_frames
        for index in range(bundle.pages):
            tiff.seek(index)
            drawn = np.asarray(pdf[index].render().to_pil().convert("RGB"), int)
            worst = max(worst, np.abs(drawn - np.asarray(tiff.convert("RGB"))).max())
    return worst


def stored_image(path):
    with pikepdf.open(path) as pdf:
        return pdf.pages[0].Resources.XObject.Scan.read_raw_bytes()


def first_strip(path):
    with Image.open(path) as tiff:
        offset, size = tiff.tag_v2[Tag.StripOffsets][0], tiff.tag_v2[Tag.StripByteCounts][0]
    return path.read_bytes()[offset : offset + size]


@pytest.mark.parametrize(
    ("mode", "compression", "tags"),
    [
        ("1", "group4", {}),
        ("1", "group4", {Tag.PhotometricInterpretation: 0}),
        ("1", "group3", {}),
        ("1", "group3", {Tag.T4Options: 1}),
        ("1", "group3", {Tag.T4Options: 4}),
        ("1", "group3", {Tag.T4Options: 5}),
        ("1", "tiff_ccitt", {}),
        ("1", "tiff_lzw", {}),
        ("L", "tiff_lzw", {Tag.Predictor: 2}),
        ("P", "tiff_lzw", {}),
        ("RGB", "tiff_adobe_deflate", {Tag.Predictor: 2}),
    ],
)
def test_a_part_carries_the_scanners_own_data(mode, compression, tags, tmp_path):
    path = scan(tmp_path, mode, compression=compression, tiffinfo=tags)
    result = split(path, tmp_path)
    assert stored_image(result.targets[0]) == first_strip(path)
    assert largest_difference(path, result.bundle) == 0


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
@pytest.mark.parametrize("strip_size", [1 << 20, 4000])
def test_jpeg_strips_are_joined_without_being_decoded(mode, strip_size, tmp_path):
    path = scan(tmp_path, mode, compression="jpeg", strip_size=strip_size)
    bundle = admitted(path)
    assert first_strip(path).rpartition(b"\xff\xda")[2][:-2] in stored_image(bundle.path)
    assert largest_difference(path, bundle) <= 1


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("1", {"compression": "group4", "strip_size": 500}),
        ("1", {"compression": "group4", "tiffinfo": {Tag.FillOrder: 2}}),
        ("1", {"compression": "packbits"}),
        ("L", {}),
        ("L", {"big_tiff": True, "pages": 1}),
        ("P", {"compression": "tiff_lzw", "strip_size": 500}),
        ("RGBA", {"compression": "tiff_lzw"}),
    ],
    ids=str,
)
def test_other_layouts_keep_every_pixel(mode, options, tmp_path):
    path = scan(tmp_path, mode, **options)
    assert largest_difference(path, admitted(path)) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", ["group4", "packbits"])
def test_pages_stand_as_their_orientation_says(orientation, compression, tmp_path):
    path = scan(tmp_path, compression=compression, tiffinfo={Tag.Orientation: orientation})
    assert largest_difference(path, admitted(path)) == 0


def test_a_fax_with_oblong_pixels_keeps_its_shape(tmp_path):
    with pdfium.PdfDocument(admitted(scan(tmp_path, compression="group3", dpi=(203, 100))).path) as pdf:
        assert pdf.get_page_size(0) == (72, 108)


def test_a_preview_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for kind in (2, 1, 2):
            sheet("L").save(file, "TIFF", tiffinfo={Tag.NewSubfileType: kind})
            file.newFrame()
    assert admitted(tmp_path / "scan.tif").pages == 2


@pytest.mark.parametrize("compression", ["group4", "raw"])
def test_a_tiff_cut_off_anywhere_never_gives_some_of_its_pages(compression, tmp_path):
    path = scan(tmp_path, compression=compression)
    data = path.read_bytes().rstrip(b"\0")
    for end in range(8, len(data), len(data) // 100):
        path.write_bytes(data[:end])
        with pytest.raises(PdfError, match="incomplete"):
            admitted(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ({"pages": 2}, "too_many_pages"),
        ({"image_pixels": 30_000}, "content_too_large"),
        ({"decompressed_bytes": 50_000}, "content_too_large"),
        ({"output_bytes": 500}, "output_too_large"),
    ],
)
def test_a_tiff_past_a_limit_is_refused(limits, code, tmp_path):
    with pytest.raises(PdfError) as refusal:
        admitted(scan(tmp_path, "L"), **limits)
    assert refusal.value.code == code
