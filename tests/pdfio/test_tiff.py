import struct
from io import BytesIO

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


def by_hand(folder, data, **tags):
    """A grey TIFF of one strip, with any tags. Each has a number or a list of them."""
    given = {"ImageWidth": SIZE[0], "ImageLength": SIZE[1], "BitsPerSample": 8, "PhotometricInterpretation": 1}
    given |= {"StripOffsets": 8, "StripByteCounts": len(data), "SamplesPerPixel": 1, "RowsPerStrip": SIZE[1]}
    body, entries = bytearray(data + bytes(len(data) % 2)), b""
    for tag, value in sorted((Tag[name], value) for name, value in (given | tags).items()):
        if isinstance(value, int):
            entries += struct.pack("<HHII", tag, 4, 1, value)
        else:
            entries += struct.pack("<HHII", tag, 3, len(value), 8 + len(body))
            body += struct.pack(f"<{len(value)}H", *value)
    directory = struct.pack("<H", len(entries) // 12) + entries + bytes(4)
    (path := folder / "scan.tif").write_bytes(b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory)
    return path


def encoded(kind, **options):
    sheet("L").save(file := BytesIO(), kind, **options)
    return file.getvalue()


def strip_of(mode, compression):
    sheet(mode).save(file := BytesIO(), "TIFF", compression=compression, strip_size=1 << 20)
    tags = Image.open(file).tag_v2
    return file.getvalue()[tags[Tag.StripOffsets][0] :][: tags[Tag.StripByteCounts][0]]


def twelve_bits(levels):
    bits = (np.rint(levels * 4095).astype(int)[..., None] >> np.arange(11, -1, -1)) & 1
    return np.packbits(bits.reshape(len(levels), -1), axis=1).tobytes()


GREY = np.asarray(sheet("L"))
RAMP = [*range(256)] * 3
JPEG = encoded("JPEG", quality=98)
SCAN_DATA = JPEG.index(b"\xff\xda") + 10
ODD_LAYOUTS = {
    "no size, LZW": (strip_of("L", "tiff_lzw"), {"Compression": 5, "StripByteCounts": 0}),
    "no size, uncompressed": (GREY.tobytes(), {"StripByteCounts": 0}),
    "16 bits": ((GREY.astype("<u2") * 257).tobytes(), {"BitsPerSample": 16}),
    "16 bits, white is zero": (
        ((255 - GREY).astype("<u2") * 257).tobytes(),
        {"BitsPerSample": 16, "PhotometricInterpretation": 0},
    ),
    "12 bits": (twelve_bits(GREY / 255), {"BitsPerSample": 12}),
    "12 bits in 16": (np.rint(GREY / 255 * 4095).astype("<u2").tobytes(), {"BitsPerSample": 16}),
    "32 bits": ((GREY.astype("<u4") * 0x01010101).tobytes(), {"BitsPerSample": 32}),
    "floats to 1": ((GREY / 255).astype("<f4").tobytes(), {"BitsPerSample": 32, "SampleFormat": 3}),
    "floats to 255": (GREY.astype("<f4").tobytes(), {"BitsPerSample": 32, "SampleFormat": 3}),
    "8-bit colour map": (GREY.tobytes(), {"PhotometricInterpretation": 3, "ColorMap": RAMP}),
    "8-bit colour map, LZW": (
        strip_of("L", "tiff_lzw"),
        {"Compression": 5, "PhotometricInterpretation": 3, "ColorMap": RAMP},
    ),
    "old-style JPEG": (JPEG, {"Compression": 6, "JpegIFOffset": 8, "JpegIFByteCount": len(JPEG)}),
    "old-style JPEG, header apart": (
        JPEG,
        {"Compression": 6, "JpegIFOffset": 8, "JpegIFByteCount": SCAN_DATA}
        | {"StripOffsets": 8 + SCAN_DATA, "StripByteCounts": len(JPEG) - SCAN_DATA},
    ),
    "WebP": (
        encoded("WEBP", lossless=True),
        {"Compression": 50001, "PhotometricInterpretation": 2, "SamplesPerPixel": 3},
    ),
}


def shown(path):
    with pdfium.PdfDocument(admitted(path).path) as pdf:
        return np.asarray(pdf[0].render(scale=199.99 / 72).to_pil().convert("L"), int)


@pytest.mark.parametrize("layout", ODD_LAYOUTS)
def test_an_odd_layout_shows_what_was_scanned(layout, tmp_path):
    data, tags = ODD_LAYOUTS[layout]
    assert np.abs(shown(by_hand(tmp_path, data, **tags)) - GREY).max() <= (6 if "JPEG" in layout else 1)


def test_a_fax_whose_strip_has_no_size_is_not_blank(tmp_path):
    path = by_hand(tmp_path, strip_of("1", "group4"), Compression=4, BitsPerSample=1, StripByteCounts=0)
    assert np.array_equal(shown(path), np.asarray(sheet("1").convert("L")))


@pytest.mark.parametrize(
    ("tags", "code"),
    [
        ({"Compression": 34712}, "unsupported_file"),
        ({"BitsPerSample": 64, "SampleFormat": 3}, "unsupported_file"),
        ({"StripOffsets": 0, "StripByteCounts": 0}, "damaged_file"),
    ],
    ids=str,
)
def test_a_page_that_cannot_be_shown_is_refused_with_its_cause(tags, code, tmp_path):
    with pytest.raises(PdfError) as refusal:
        admitted(by_hand(tmp_path, GREY.tobytes(), **tags))
    assert refusal.value.code == code
