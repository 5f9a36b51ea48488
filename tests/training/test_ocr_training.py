from pathlib import Path

import numpy as np
import pytest

from pdfio.scan.network import Network
from tests.support.printed_pages import letter, printed
from training.data.sources import LabelledFile
from training.ocr.examples import chosen_files, examples_in, is_held_out
from training.ocr.fitting import fit
from training.ocr.matching import PrintedText


@pytest.mark.parametrize(
    ("reading", "right"),
    [
        ("lnvoice4821S", "Invoice 48213"),
        ("Dear Ms Kohler,", "Dear Ms Köhler,"),
        ("Order 5512", None),
        ("xqzv wk", None),
    ],
)
def test_reading_is_corrected_only_by_words_that_are_near_and_have_no_rival(reading, right):
    assert PrintedText("Invoice 48213 Dear Ms Köhler, Order 5510 Order 5511").closest(reading) == right


def test_held_out_publishers_are_never_chosen():
    files = [LabelledFile(Path(f"{number}.pdf"), f"issuer {number}") for number in range(80)]
    unseen = {file.path for file in files if is_held_out(file)}
    assert unseen and {file.path for file in files} - set(chosen_files(files, 2000)) == unseen


def test_network_learns_from_a_scanned_page_and_runs_as_a_graph(tmp_path):
    (path := tmp_path / "letter.pdf").write_bytes(printed(letter))
    examples = [example for example in examples_in(path, 0) if example.text == "Invoice 48213"]
    losses = []
    graph = fit(examples * 25, 100, losses.append)
    assert losses[-1] < losses[0] / 5
    assert Network.of(graph, np.ascontiguousarray).characters(examples[0].strip).text == "Invoice 48213"
