"""Weights as one safetensors file, with a JSON record of what they are."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from model.arrays import Floats
from model.errors import ModelError
from pdfio.atomic import write_whole


def write_tensors(path: Path, arrays: Mapping[str, Floats], key: str, record: Any) -> None:
    contiguous = {name: np.ascontiguousarray(values, np.float32) for name, values in arrays.items()}
    # One metadata key, because safetensors writes several in no fixed order.
    write_whole(path, safetensors.numpy.save(contiguous, {key: json.dumps(record)}))


def read_tensors(path: Path, key: str, kind: str, remedy: str) -> tuple[dict[str, Floats], Any]:
    """The arrays, and the record under `key`. `kind` and `remedy` word the error for any other file."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            record = json.loads((file.metadata() or {})[key])
        return safetensors.numpy.load_file(path), record
    except (OSError, safetensors.SafetensorError, KeyError, ValueError) as error:
        raise ModelError("checkpoint_mismatch", f"{path} cannot be read as {kind} ({error}). {remedy}") from error
