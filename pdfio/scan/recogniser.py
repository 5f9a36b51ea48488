"""Read one line of text from its picture, with a PP-OCR recogniser in ONNX Runtime."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pdfio.backends.graph_cache import cached_graph
from pdfio.backends.onnx import onnx_session
from pdfio.backends.pdfium import Grey
from pdfio.errors import PdfError
from pdfio.page import Readings

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_BUNDLED_MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
_SAMPLE = "Page 12 of 34"
_LEAST_WIDTH, _MOST_WIDTH = 16, 4096
_USUAL_HEIGHT = 48


class Recognised(NamedTuple):
    text: str
    confidence: float


@dataclass(frozen=True)
class Recogniser:
    """`margin` is the blank rows that the network expects above and below the ink, out of `height`.

    With `readings`, it adds to them, and does not run the network on a picture that they have.
    """

    session: "InferenceSession"
    alphabet: list[str]
    height: int
    margin: int
    readings: Readings | None = None

    def read(self, line: Grey) -> Recognised:
        """Read dark text on white, cropped to the top and bottom of its ink."""
        if self.readings is None:
            return self._run(line)
        digest = hashlib.sha256(str(line.shape).encode() + line.tobytes()).digest()
        if digest not in self.readings:
            text, confidence = self._run(line)
            self.readings[digest] = text, confidence
        return Recognised(*self.readings[digest])

    def _run(self, line: Grey) -> Recognised:
        ink_height = self.height - 2 * self.margin
        width = min(max(round(_even_width(line) * ink_height), 1), _MOST_WIDTH)
        pixels = np.ones((1, 3, self.height, max(width + 8, _LEAST_WIDTH)), np.float32)
        scaled = Image.fromarray(line).resize((width, ink_height), Image.Resampling.BILINEAR)
        pixels[:, :, self.margin : -self.margin, 4 : 4 + width] = np.asarray(scaled, np.float32) / 127.5 - 1
        steps = self.session.run(None, {self.session.get_inputs()[0].name: pixels})[0][0]
        classes = steps.argmax(axis=1)
        emitted = (classes != 0) & (np.diff(classes, prepend=0) != 0)
        text = "".join(self.alphabet[index] for index in classes[emitted]).strip()
        return Recognised(text, float(steps.max(axis=1)[emitted].mean()) if text else 0.0)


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
        graph, margin = path.read_bytes(), 6
    else:
        builders = ("pdfio.scan.recogniser_graph",)
        graph, margin = cached_graph("recogniser", distribution("rapidocr").version, builders, _bundled_graph), 1
    session = onnx_session(graph)
    characters = session.get_modelmeta().custom_metadata_map["character"]
    alphabet = ["", *characters.removesuffix("\n").split("\n"), " "]
    return Recogniser(session, alphabet, _USUAL_HEIGHT if path else session.get_inputs()[0].shape[2], margin)


def _bundled_graph() -> bytes:
    from pdfio.scan.recogniser_graph import latin_graph

    return latin_graph(Path(str(distribution("rapidocr").locate_file(_BUNDLED_MODEL))))
