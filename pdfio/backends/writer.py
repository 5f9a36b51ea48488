"""Write a PDF object by object, so that memory does not grow with the file."""

import hashlib
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import BinaryIO, TypeAlias

# Bytes are PDF syntax, written as they are. A key whose value is None is left out.
Value: TypeAlias = "bytes | int | float | Sequence[Value] | Mapping[str, Value] | None"
Entries: TypeAlias = dict[str, Value]

_IRREGULAR = re.compile(rb"[^!-~]|[#%()/<>\[\]{}]")


class PdfWriter:
    """Objects may be written in any order; each reference that was reserved must be written before `finish`."""

    def __init__(self, file: BinaryIO, version: str) -> None:
        self._file, self._offsets, self._checksum = file, dict[bytes, int](), 0
        self.size = 0
        self._put(b"%%PDF-%b\n%%\xe2\xe3\xcf\xd3\n" % version.encode())

    def reserve(self) -> bytes:
        reference = b"%d 0 R" % (len(self._offsets) + 1)
        self._offsets[reference] = 0
        return reference

    def write(self, reference: bytes, value: Value) -> bytes:
        self._offsets[reference] = self.size
        self._put(b"%bobj\n%b\nendobj\n" % (reference[:-1], serial(value)))
        return reference

    def write_stream(self, reference: bytes, entries: Entries, data: bytes) -> bytes:
        self._offsets[reference] = self.size
        self._put(b"%bobj\n%b\nstream\n" % (reference[:-1], serial(entries | {"/Length": len(data)})))
        self._put(data)
        self._put(b"\nendstream\nendobj\n")
        return reference

    def add(self, value: Value) -> bytes:
        return self.write(self.reserve(), value)

    def add_stream(self, entries: Entries, data: bytes) -> bytes:
        return self.write_stream(self.reserve(), entries, data)

    def finish(self, catalog: Entries, info: Value = None) -> None:
        trailer: Entries = {"/Root": self.add({"/Type": b"/Catalog"} | catalog), "/Info": info}
        start, size = self.size, len(self._offsets) + 1
        table = b"".join([b"%010d 00000 n \n" % offset for offset in self._offsets.values()])
        identifier = string(hashlib.blake2b(b"%d%b" % (self._checksum, table), digest_size=16).digest())
        trailer |= {"/Size": size, "/ID": [identifier, identifier]}
        self._put(b"xref\n0 %d\n0000000000 65535 f \n%b" % (size, table))
        self._put(b"trailer\n%b\nstartxref\n%d\n%%%%EOF\n" % (serial(trailer), start))

    def _put(self, data: bytes) -> None:
        self._file.write(data)
        self._checksum = zlib.crc32(data, self._checksum)
        self.size += len(data)


def serial(value: Value) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, dict):
        pairs = [
            _key(key) + (item if type(item) is bytes else serial(item))
            for key, item in value.items()
            if item is not None
        ]
        return b"<<%b>>" % b"".join(pairs)
    if isinstance(value, list | tuple):
        return b"[%b]" % b" ".join(map(serial, value))
    if isinstance(value, float):
        return b"%.4f" % value
    if type(value) is int:
        return b"%d" % value
    return b"null" if value is None else str(value).lower().encode()


def string(data: bytes) -> bytes:
    return b"<%b>" % data.hex().encode()


def text(words: str) -> bytes:
    return string(words.encode("ascii") if words.isascii() else b"\xfe\xff" + words.encode("utf-16-be", "replace"))


def name_tree(items: Mapping[bytes, Value]) -> Value:
    return {"/Names": [value for key in sorted(items) for value in (string(key), items[key])]} if items else None


def number_tree(items: Mapping[int, Value]) -> Value:
    return {"/Nums": [value for key in sorted(items) for value in (key, items[key])]}


@lru_cache(maxsize=4096)
def _key(key: str) -> bytes:
    # pikepdf hands over a key that is not UTF-8 with surrogate escapes.
    return b"/%b " % _IRREGULAR.sub(lambda byte: b"#%02x" % ord(byte[0]), key[1:].encode(errors="surrogateescape"))
