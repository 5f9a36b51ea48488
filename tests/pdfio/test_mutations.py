"""Set UNBUNDLE_TEST_MUTATIONS for a longer run."""

import io
import os
import random
import re

import pikepdf
import pytest
from PIL import Image

from pdfio.errors import PdfError
from tests.support.leaking_bundles import KEPT, LEFT
from tests.support.object_bundles import Draft, split

MUTATIONS = int(os.environ.get("UNBUNDLE_TEST_MUTATIONS", "150"))
ODD_VALUES = [b"null", b"-1", b"99999999999", b"1.5", b"(x)", b"/X", b"[]", b"[[1 null]]", b"<<>>", b"true"]


def bundle(rng):
    draft = Draft()
    for route in rng.sample(KEPT + LEFT, 10):
        route(draft, *rng.sample(draft.documents, 2))
    return draft


def spoil_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        start, length = rng.randrange(len(data)), rng.choice([1, 1, 4, 60])
        data[start : start + length] = rng.choice(
            [rng.randbytes(length), bytes(length), b"", rng.randbytes(2 * length)]
        )
    return data


def spoiled_pdf(rng):
    options = rng.choice([{}, {"compress_streams": False}, {"object_stream_mode": pikepdf.ObjectStreamMode.generate}])
    return spoil_bytes(bundle(rng).save(io.BytesIO(), **options).getvalue(), rng)


def spoiled_values(rng):
    """A well-formed file in which some keys hold the wrong kind of value."""
    draft = bundle(rng)
    objects = [value for value in draft.pdf.objects if isinstance(value, pikepdf.Dictionary | pikepdf.Stream)]
    for holder in rng.sample(objects, 12):
        keys = sorted(key for key in holder.keys() - {"/Length", "/Pages", "/Kids", "/Type"} if key.isascii())
        if keys:
            odd = pikepdf.Object.parse(b"[%b]" % rng.choice(ODD_VALUES))[0]
            holder[rng.choice(keys)] = rng.choice([rng.choice(objects), odd if odd is not None else [None]])
    return draft.save(io.BytesIO()).getvalue()


def spoiled_tiff(rng):
    mode, compression = rng.choice(
        [("1", "group4"), ("1", "packbits"), ("L", "jpeg"), ("P", "tiff_lzw"), ("RGB", "raw")]
    )
    page = Image.linear_gradient("L").resize((24, 24)).convert(mode)
    page.save(buffer := io.BytesIO(), "TIFF", append_images=[page, page], compression=compression, strip_size=200)
    return spoil_bytes(buffer.getvalue(), rng)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(MUTATIONS))
def test_a_mutated_file_is_refused_or_split_faithfully(seed, tmp_path):
    spoil = (spoiled_pdf, spoiled_values, spoiled_pdf, spoiled_values, spoiled_tiff)[seed % 5]
    (tmp_path / "upload").write_bytes(spoil(random.Random(seed)))
    try:
        result = split(tmp_path / "upload", tmp_path)
    except PdfError as error:
        assert re.fullmatch("not_a_pdf|incomplete_file|damaged_file|content_too_large", error.code)
        assert not list(tmp_path.glob("part-*"))
    else:
        # A TIFF whose link to its next page is zeroed is a sound, shorter TIFF.
        assert result.bundle.pages == 3 or result.bundle.warnings or spoil is spoiled_tiff
        assert result.differences() == []
