"""One part while it is written.

Nothing is copied but through a rule, and a rule follows only the keys that it lists. Pages, annotations, fields and
tags are never reached by following a reference: the part is given its own, and a reference to any other is left out.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from pikepdf import Array, Dictionary, Object, Stream

from pdfio.backends.qpdf import DIRECT, Identity, each, entries
from pdfio.backends.writer import Entries, PdfWriter, Value
from pdfio.export.destinations import Destinations
from pdfio.export.usage import Scope, Usage

Rule: TypeAlias = Callable[["Part", Object], Value]


class Part:
    def __init__(
        self,
        number: int,
        pages: Sequence[int],
        writer: PdfWriter,
        usage: Usage,
        destinations: Destinations,
        check_size: Callable[[int], None],
        read_stream: Callable[[Stream], bytes],
    ) -> None:
        self.number, self.writer, self.usage, self.destinations = number, writer, usage, destinations
        self.pages = {index: writer.reserve() for index in pages}
        self.own: dict[Identity, bytes] = {}
        self.field_names: set[bytes] = set()
        self.layers: dict[Identity, bytes] = {}
        self.files: set[Identity] = set()
        self.unowned_files: list[Object] = []
        self.default_appearances: set[bytes] = set()
        self.scopes: list[Scope] = []
        self.has_relative_links = False
        self.met_malformed = False
        self.postponed: list[Callable[[], object]] = []
        self._check_size, self._read_stream = check_size, read_stream
        self._copies: dict[tuple[Identity, Rule], bytes | None] = {}

    def adopt(self, value: Object) -> bytes:
        """The reference of one of this part's own annotations, fields or tags, which the caller is to write."""
        identity = value.objgen
        if identity == DIRECT:
            return self.writer.reserve()
        if identity not in self.own:
            self.own[identity] = self.writer.reserve()
        return self.own[identity]

    def copy(self, value: Object | None, rule: Rule) -> Value:
        if value is None:
            return None
        identity = value.objgen
        if identity == DIRECT:
            return rule(self, value)
        if rule is own:
            return self.own.get(identity) or (own(self, value) if isinstance(value, Array) else None)
        key = identity, rule
        if key in self._copies:
            return self._copies[key]
        reference = self._copies[key] = self.writer.reserve()
        copied = rule(self, value)
        if isinstance(copied, dict) and isinstance(value, Stream):
            copied["/Filter"] = self.copy(value.get("/Filter"), plain)
            copied["/DecodeParms"] = self.copy(value.get("/DecodeParms"), _DECODING)
            self.writer.write_stream(reference, copied, self._read_stream(value))
            self._check_size(self.writer.size)
        else:
            self.writer.write(reference, copied)
        if copied is None:
            self._copies[key] = None
        return self._copies[key]

    def copy_of(self, value: Object, rule: Rule) -> bytes | None:
        """The reference of an object, if it has been copied already."""
        return self._copies.get((value.objgen, rule))

    def copy_each(self, value: Object | None, rule: Rule) -> list[Value]:
        return [copied for item in each(value) if (copied := self.copy(item, rule)) is not None]


class Schema:
    """A rule for simple values, for dictionaries by the keys listed, and for arrays of either.

    The keys in `simple` hold no dictionary; those in `nested` follow this same schema. Several keys may share
    one of the `rules`.
    """

    def __init__(
        self, simple: str = "", nested: str = "", rules: Mapping[str, Rule] | None = None, streams: bool = False
    ) -> None:
        self.rules: dict[str, Rule] = {f"/{key}": plain for key in simple.split()}
        self.rules |= {f"/{key}": self for key in nested.split()}
        self.rules |= {key: rule for keys, rule in (rules or {}).items() for key in keys.split()}
        self._streams = streams

    def __call__(self, part: Part, value: Object) -> Value:
        if isinstance(value, Dictionary):
            return self.pick(part, value)
        if isinstance(value, Stream):
            return self.pick(part, value) if self._streams else None
        return array(part, value, self) if isinstance(value, Array) else value.unparse(True)

    def pick(self, part: Part, value: Object) -> Entries:
        rules, picked = self.rules, Entries()
        for key, item in value.items():
            rule = rules.get(key)
            if rule is None or item is None:
                continue
            if rule is not plain:
                picked[key] = part.copy(item, rule)
            # Most values are a name or some numbers, and need no walk. `in` is slow on bytes: it tries an int first.
            elif (written := item.unparse()).find(b" R") < 0 and written.find(b"<<") < 0:
                picked[key] = written
            else:
                picked[key] = part.copy(item, plain)
                part.met_malformed |= picked[key] is None
        return picked


def array(part: Part, value: Object, rule: Rule) -> Value:
    written = value.unparse(True)
    if written.find(b" R") < 0 and written.find(b"<<") < 0:
        return written
    return [part.copy(item, rule) for item in value.as_list()]


def plain(part: Part, value: Object) -> Value:
    """Numbers, names, strings and arrays of them."""
    if isinstance(value, Array):
        return array(part, value, plain)
    return None if isinstance(value, Dictionary | Stream) else value.unparse(True)


def data(part: Part, value: Object) -> Value:
    """A stream without its keys, or the string or name that stands in its place."""
    return {} if isinstance(value, Stream) else plain(part, value)


def own(part: Part, value: Object) -> Value:
    """References to this part's own annotations, fields and tags."""
    return part.copy_each(value, own) if isinstance(value, Array) else None


def every_key(rule: Rule) -> Rule:
    """A rule for a dictionary whose keys are the author's choice."""

    def copy(part: Part, value: Object) -> Value:
        if not isinstance(value, Dictionary):
            return plain(part, value)
        return {key: part.copy(item, rule) for key, item in entries(value)}

    return copy


flat = every_key(plain)
_DECODING = Schema(
    "Predictor Colors BitsPerComponent Columns EarlyChange K EndOfLine EncodedByteAlign Rows EndOfBlock BlackIs1 "
    "DamagedRowsBeforeError ColorTransform Type Name",
    rules={"/JBIG2Globals": data},
)
