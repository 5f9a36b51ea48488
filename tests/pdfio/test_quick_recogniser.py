from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageOps

from pdfio.scan.network import Network
from pdfio.scan.recogniser import UNKNOWN, load_recogniser
from tests.support.printed_pages import noisy, picture, printed


def line(text, font="Helvetica"):
    def draw(canvas):
        canvas.setFont(font, 11)
        canvas.drawString(10, 15, text)

    page = picture(printed(draw, size=(300, 40)))
    return np.asarray(noisy(page.crop(ImageOps.invert(page).getbbox()), specks=0))


class Watched:
    def __init__(self, network: Network):
        self.network, self.calls = network, 0

    def characters(self, strip):
        self.calls += 1
        return self.network.characters(strip)


@pytest.fixture
def recogniser():
    return replace(load_recogniser(), full=Watched(load_recogniser().full))


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier", "Helvetica-Bold"])
@pytest.mark.parametrize("text", ["Page 2 of 3", "Account 9075-3162-48", "Total 1,764.20"])
def test_clear_line_is_read_without_the_full_network(recogniser, text, font):
    assert (recogniser.read(line(text, font)).text, recogniser.full.calls) == (text, 0)


def test_line_with_a_rare_letter_is_left_to_the_full_network(recogniser):
    assert "Þ" not in recogniser.quick.alphabet
    rare = line("Þórður Æsa")
    assert recogniser.read(rare) == replace(load_recogniser(), quick=None).read(rare)
    assert recogniser.full.calls == 1


def test_glance_tells_which_way_up_a_line_is_without_the_full_network(recogniser):
    upright = line("Thank you for the order")
    lying, inverted = recogniser.glance(upright), recogniser.glance(upright[::-1, ::-1])
    assert lying.confidence > 0.95 > 0.7 > inverted.confidence
    assert UNKNOWN not in inverted.text
    assert recogniser.full.calls == 0
