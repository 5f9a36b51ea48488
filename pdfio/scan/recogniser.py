"""Read one line of text from its picture.

A small network reads it first, at an eighth of the cost of PP-OCR's, which reads only the lines left in doubt.
"""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pdfio.backends.graph_cache import cached_graph
from pdfio.backends.pdfium import Grey
from pdfio.errors import PdfError
from pdfio.scan.network import Characters, Network

_BUNDLED_MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
QUICK_MODEL = Path(__file__).with_name("quick_recogniser.onnx")
_SAMPLE = "Page 12 of 34"
_LEAST_WIDTH, _MOST_WIDTH = 16, 4096
_USUAL_HEIGHT = 48
# What the quick network was taught to write for a character that it cannot read, or that is not in its alphabet.
UNKNOWN = "\ufffd"
# Its probabilities, beyond which a line is read again. It tends to read a wide character twice.
_LEAST_CERTAINTY, _LEAST_IF_DOUBLED, _MOST_LEFT_OUT = 0.5, 0.8, 0.35


class Recognised(NamedTuple):
    text: str
    confidence: float
    quickly: bool = False

    @classmethod
    def of(cls, text: str, probabilities: np.ndarray) -> "Recognised":
        return cls(text := text.strip(), float(probabilities.sum()) / len(probabilities) if text else 0.0)


@dataclass(frozen=True)
class Recogniser:
    """`margin` is the blank rows that the networks expect above and below the ink, out of `height`."""

    full: Network
    quick: Network | None
    height: int
    margin: int

    def read(self, line: Grey) -> Recognised:
        """Read dark text on white, cropped to the top and bottom of its ink."""
        strip = self.strip(line)
        if self.quick and _is_sure(found := self.quick.characters(strip)):
            return Recognised.of(found.text, found.highest)._replace(quickly=True)
        found = self.full.characters(strip)
        return Recognised.of(found.text, found.first)

    def glance(self, line: Grey) -> Recognised:
        """By the quick network alone, less the characters that it cannot read. They lower the confidence."""
        if not self.quick:
            return self.read(line)
        text, _, highest, _ = self.quick.characters(self.strip(line))
        return Recognised.of(text.replace(UNKNOWN, ""), highest * [character != UNKNOWN for character in text])

    def strip(self, line: Grey) -> Grey:
        ink_height = self.height - 2 * self.margin
        width = min(max(round(_even_width(line) * ink_height), 1), _MOST_WIDTH)
        strip = np.full((self.height, max(width + 8, _LEAST_WIDTH)), 255, np.uint8)
        scaled = Image.fromarray(line).resize((width, ink_height), Image.Resampling.BILINEAR)
        strip[self.margin : -self.margin, 4 : 4 + width] = np.asarray(scaled)
        return strip


def _is_sure(found: Characters) -> bool:
    if not found.text.strip() or UNKNOWN in found.text or found.left_out > _MOST_LEFT_OUT:
        return False
    return all(
        character == " " or certainty >= (_LEAST_IF_DOUBLED if character in (before, after) else _LEAST_CERTAINTY)
        for before, character, after, certainty in zip(
            " " + found.text, found.text, found.text[1:] + " ", found.highest.tolist(), strict=False
        )
    )


def _even_width(line: Grey) -> float:
    """The width, in heights, that gives each pen stroke room: condensed type is stretched, wide type squeezed."""
    height, width = line.shape
    middle = line[height * 3 // 10 : height * 7 // 10 + 1] < 150
    crossings = np.sort((middle[:, 1:] > middle[:, :-1]).sum(axis=1))
    strokes = int(crossings[len(crossings) * 3 // 4]) + 1
    natural = width / height
    return min(max(natural, min(0.4 * strokes, 1.7 * natural)), max(0.45 * strokes, 0.7 * natural))


@cache
def load_recogniser(model: Path | None = None) -> Recogniser:
    """The recogniser inside RapidOCR's wheel, or another PP-OCR recogniser, which is run as it is."""
    try:
        return _load(model)
    except Exception as error:  # ONNX Runtime's and protobuf's errors share no narrower base.
        remedy = f"Check that {model} is a PP-OCR recogniser in ONNX format." if model else "Reinstall Unbundle."
        raise PdfError("ocr_unavailable", f"Scanned pages need OCR, which cannot run: {error}. {remedy}") from error


def check_ocr(model: Path | None = None) -> None:
    """Raise `PdfError` unless OCR loads and reads a sample line."""
    sample = Image.new("L", (300, 60), 0)
    ImageDraw.Draw(sample).text((10, 10), _SAMPLE, 255, ImageFont.load_default(32))
    text = load_recogniser(model).read(255 - np.asarray(sample.crop(sample.getbbox()))).text
    # Another script's recogniser may know no Latin letters, but all know digits.
    if "12" not in text or "34" not in text:
        raise PdfError("ocr_unavailable", f"OCR read {_SAMPLE!r} as {text!r}. Reinstall Unbundle, or change the model.")


def _load(path: Path | None) -> Recogniser:
    if path:
        return Recogniser(Network.of(path.read_bytes(), _in_colour), None, _USUAL_HEIGHT, 6)
    graph = cached_graph(
        "recogniser", distribution("rapidocr").version, ["pdfio.scan.recogniser_graph"], _bundled_graph
    )
    quick = Network.of(QUICK_MODEL.read_bytes(), np.ascontiguousarray)
    return Recogniser(Network.of(graph, _in_colour), quick, quick.session.get_inputs()[0].shape[0], 1)


def _in_colour(strip: Grey) -> np.ndarray:
    """As PP-OCR takes it: a batch of one, with three channels from -1 to 1."""
    return (strip.astype(np.float32) / 127.5 - 1)[None, None].repeat(3, axis=1)


def bundled_model() -> Path:
    return Path(str(distribution("rapidocr").locate_file(_BUNDLED_MODEL)))


def _bundled_graph() -> bytes:
    from pdfio.scan.recogniser_graph import latin_graph

    return latin_graph(bundled_model())
