"""ONNX Runtime as Unbundle runs it: one thread for each call, and no telemetry."""

import os
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which saturates unless weights keep to 7 bits.
_WEIGHT_LIMIT = 63


def quantised(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """The weights for DynamicQuantizeMatMul, and each column's scale."""
    scales = np.abs(matrix).max(axis=0) / _WEIGHT_LIMIT
    return np.rint(matrix / scales).astype(np.int8), scales


def onnx_session(graph: bytes) -> "InferenceSession":
    # ONNX Runtime reports to its makers unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Inputs differ in shape, so a plan for each would only use memory.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
