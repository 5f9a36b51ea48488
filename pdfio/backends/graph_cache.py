"""Networks as they were rewritten for ONNX Runtime, kept in the user's cache folder.

Rewriting one takes half a second in every new process, most of it to import `onnx`.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from pdfio.atomic import write_whole


def cached_graph(name: str, weights: str, modules: Iterable[str], build: Callable[[], bytes]) -> bytes:
    """What `build` gives. It runs again when the identity of the `weights`, or the code in `modules`, has changed."""
    origin = hashlib.sha256(weights.encode())
    for module in (*modules, "pdfio.backends.onnx"):
        spec = find_spec(module)
        assert spec and spec.origin
        origin.update(Path(spec.origin).read_bytes())
    path = user_cache_path("unbundle") / "graphs" / name
    # The cache is only a saving, so one that is missing, damaged or read-only is no fault.
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if file.read(origin.digest_size) == origin.digest() and file.read(4) == _checksum(graph := file.read()):
            return graph
    graph = build()
    with suppress(OSError):
        write_whole(path, origin.digest() + _checksum(graph) + graph)
    return graph


def _checksum(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(4)
