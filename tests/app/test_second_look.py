import pytest

from app.pipeline import pdf_steps
from app.pipeline.pickled import unpack
from pdfio.options import ReadOptions
from pdfio.reader import each_page
from pdfio.scan.recogniser import Recogniser
from tests.support.printed_pages import letter, picture, printed, scanned


def test_closer_look_gives_the_same_page_without_cleaning_it_or_repeating_any_reading(tmp_path, monkeypatch):
    (path := tmp_path / "scan.pdf").write_bytes(scanned(picture(printed(letter))))
    lines_read = []

    def counted(self, line, run=Recogniser.read):
        lines_read.append((line.tobytes(), self.quick is None))
        return run(self, line)

    monkeypatch.setattr(Recogniser, "read", counted)
    closely = ReadOptions(closely=True)
    _, first = pdf_steps.read(path, 0, 1, ReadOptions())
    with monkeypatch.context() as without_cleaning:
        without_cleaning.delattr("pdfio.scan.read.level_sheet")
        _, second = pdf_steps.read(path, 0, 1, closely, first.notes)
    assert len(lines_read) == len(set(lines_read)) > 0

    _, from_nothing = pdf_steps.read(path, 0, 1, closely)
    assert unpack([second.profiles])[0].cells == unpack([from_nothing.profiles])[0].cells


@pytest.mark.parametrize(("turn", "ink"), [(90, 1), (180, 1), (0, 0.3), (0, 0.06)])
def test_closer_look_at_a_turned_or_pale_scan_is_the_same_with_notes_as_without(tmp_path, turn, ink):
    paper = picture(printed(letter)).rotate(turn, expand=True).point(lambda level: 255 - ink * (255 - level))
    (path := tmp_path / "scan.pdf").write_bytes(scanned(paper))
    _, first = pdf_steps.read(path, 0, 1, ReadOptions())
    with_notes, without = (
        unpack([pdf_steps.read(path, 0, 1, ReadOptions(closely=True), notes)[1].profiles])[0]
        for notes in (first.notes, None)
    )
    assert (with_notes.cells, with_notes.size, with_notes.rotation) == (without.cells, without.size, turn)
    assert any("48213" in cell.text for cell in with_notes.cells)


def test_closer_look_has_the_full_network_check_long_numbers_and_nothing_else(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(scanned(picture(printed(letter))))

    def read_quickly(options):
        notes = {}
        list(each_page(path, 0, 1, options, notes=notes))
        return " ".join(reading.text for reading in notes[0].readings[0].values() if reading.quickly)

    assert "48213" in read_quickly(ReadOptions())
    for options in (ReadOptions(closely=True), ReadOptions(whole_page=True)):
        assert (rest := read_quickly(options))
        assert "48213" not in rest
