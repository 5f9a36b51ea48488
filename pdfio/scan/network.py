"""A network that reads a strip: one line of text, scaled to the network's height."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdfio.backends.onnx import onnx_session
from pdfio.backends.pdfium import Grey

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class Characters(NamedTuple):
    """With each one's probability at the step where it starts, and at the step where it is highest.

    `left_out` is the highest probability of a character that is not in the text.
    """

    text: str
    first: NDArray[np.float32]
    highest: NDArray[np.float32]
    left_out: float


@dataclass(frozen=True)
class Network:
    """`as_input` turns a strip into what the graph takes. The first class of the `alphabet` is CTC's blank."""

    session: "InferenceSession"
    alphabet: list[str]
    as_input: Callable[[Grey], np.ndarray]

    @classmethod
    def of(cls, graph: bytes, as_input: Callable[[Grey], np.ndarray]) -> "Network":
        """The graph lists its characters under `character`, without the blank before and the space after."""
        session = onnx_session(graph)
        characters = session.get_modelmeta().custom_metadata_map["character"]
        return cls(session, ["", *characters.removesuffix("\n").split("\n"), " "], as_input)

    def characters(self, strip: Grey) -> Characters:
        steps = self.session.run(None, {self.session.get_inputs()[0].name: self.as_input(strip)})[0]
        steps = steps.reshape(steps.shape[-2:])
        classes, best = steps.argmax(axis=1), steps.max(axis=1)
        starts = classes != 0
        best *= starts
        starts[1:] &= classes[1:] != classes[:-1]
        places = starts.nonzero()[0]
        text = "".join([self.alphabet[index] for index in classes[places].tolist()])
        return Characters(text, best[places], np.maximum.reduceat(best, places), _left_out(steps, classes))


def _left_out(steps: NDArray[np.float32], classes: np.ndarray) -> float:
    """At a blank step, a neighbouring step's character would only be read a little longer."""
    blanks, around = (classes == 0).nonzero()[0], np.concatenate([[0], classes, [0]])
    others, rows = steps[blanks], np.arange(len(blanks))
    others[:, 0] = others[rows, around[blanks]] = others[rows, around[blanks + 2]] = 0
    return float(others.max(initial=0))
