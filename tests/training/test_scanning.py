import pypdfium2 as pdfium
import pytest

from pdfio.reader import read_pages
from tests.support.printed_pages import letter, printed, texts
from training.data.scan_simulation import scan_pdf


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "source.pdf").write_bytes(printed(letter, lambda canvas: None))
    return path


@pytest.mark.parametrize("seed", range(3))
def test_scan_has_the_same_pages_as_pictures_only(source, tmp_path, seed):
    scan_pdf(source, target := tmp_path / "scan.pdf", seed)

    with pdfium.PdfDocument(target) as pdf:
        assert [page.get_textpage().count_chars() for page in pdf] == [0, 0]
    front, back = read_pages(target)
    assert "Page 1 of 3" in texts(front)
    assert back.blank


def test_seed_decides_the_scan(source, tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        scan_pdf(source, tmp_path / name, seed)

    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()
