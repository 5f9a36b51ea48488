from app.pipeline import pdf_steps
from app.pipeline.pickled import unpack
from pdfio.options import ReadOptions
from pdfio.scan.recogniser import Recogniser
from tests.support.printed_pages import letter, picture, printed, scanned


def test_closer_look_gives_the_same_page_without_reading_any_line_twice(tmp_path, monkeypatch):
    (path := tmp_path / "scan.pdf").write_bytes(scanned(picture(printed(letter))))
    lines_read = []

    def counted(self, line, run=Recogniser._run):
        lines_read.append(line.tobytes())
        return run(self, line)

    monkeypatch.setattr(Recogniser, "_run", counted)
    closely = ReadOptions(closely=True)
    _, first = pdf_steps.read(path, 0, 1, ReadOptions())
    _, second = pdf_steps.read(path, 0, 1, closely, first.readings)
    assert len(lines_read) == len(set(lines_read)) > 0

    _, from_nothing = pdf_steps.read(path, 0, 1, closely)
    assert unpack([second.profiles])[0].cells == unpack([from_nothing.profiles])[0].cells
