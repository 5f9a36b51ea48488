"""How large parts would be, found without writing them."""

import io
from collections.abc import Callable, Iterable
from typing import Any

from pikepdf import Stream

from pdfio.backends.qpdf import Identity
from pdfio.export.source import Source


def check_weight(source: Source, numbers: Iterable[int], check_size: Callable[[int], None]) -> None:
    """Tell `check_size` how the total of these parts grows. It is never more than they take, and hardly less."""
    scale = _Scale()
    for number in numbers:
        source.write(number, scale, lambda _: check_size(scale.size), scale.add_stream)
        check_size(scale.size)


class _Scale(io.BytesIO):
    """A file that only counts. The data of a stream is read once, however many parts would carry it."""

    def __init__(self) -> None:
        self.size, self._lengths = 0, dict[Identity, int]()

    def write(self, data: Any) -> int:
        self.size += len(data)
        return len(data)

    def add_stream(self, stream: Stream) -> bytes:
        if stream.objgen not in self._lengths:
            self._lengths[stream.objgen] = len(stream.read_raw_bytes())
        self.size += self._lengths[stream.objgen]
        return b""
