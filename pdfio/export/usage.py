"""Which resources a content stream really uses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from pikepdf import Dictionary, Name, Object, Stream

from pdfio.backends.qpdf import DIRECT, Identity, at, decoded, each, entries, name_at
from pdfio.export.content import Use, named_in

# These replace the device colour spaces without being named.
_DEFAULT_SPACES = [("/ColorSpace", name) for name in (b"/DefaultGray", b"/DefaultRGB", b"/DefaultCMYK")]


@dataclass(frozen=True)
class Scope:
    """What one resource dictionary must keep, and the names that it leaves to whatever draws its content."""

    found: dict[Use, Object]
    missing: frozenset[Use]


_EMPTY = Scope({}, frozenset())


class Usage:
    """Scopes of a bundle's pages, forms, patterns and Type 3 fonts. Content that is shared is read once."""

    def __init__(self) -> None:
        self._scopes: dict[Identity, Scope] = {}
        self._named: dict[tuple[Identity, ...], set[Use]] = {}

    def of_page(self, page: Object, appearances: Iterable[Object]) -> Scope:
        uses = self._named_by(each(page.get("/Contents"))).union(*(self.of(form).missing for form in appearances))
        return self.resolve(uses, page.get("/Resources"))

    def of(self, drawing: Object) -> Scope:
        """The scope of a form, a tiling pattern or a Type 3 font."""
        identity = drawing.objgen
        if identity in self._scopes:
            return self._scopes[identity]
        if identity != DIRECT:
            self._scopes[identity] = _EMPTY
        streams = (
            [drawing] if isinstance(drawing, Stream) else [glyph for _, glyph in entries(at(drawing, "/CharProcs"))]
        )
        scope = self.resolve(self._named_by(streams), drawing.get("/Resources"))
        if identity != DIRECT:
            self._scopes[identity] = scope
        return scope

    def resolve(self, uses: Iterable[Use], resources: Object | None) -> Scope:
        found, missing = dict[Use, Object](), set[Use]()
        pending = [*uses, *_DEFAULT_SPACES]
        groups = {category: group for category, group in entries(resources) if isinstance(group, Dictionary)}
        while pending:
            category, name = use = pending.pop()
            if use in found or use in missing:
                continue
            resource = groups[category].get(_parsed(name)) if category in groups else None
            if resource is None:
                missing.add(use)
                continue
            found[use] = resource
            for drawing in _drawings(category, resource):
                pending += self.of(drawing).missing
        return Scope(found, frozenset(missing))

    def _named_by(self, contents: Iterable[Object]) -> set[Use]:
        streams = [stream for stream in contents if isinstance(stream, Stream)]
        key = tuple(stream.objgen for stream in streams)
        if key not in self._named:
            self._named[key] = named_in(b"\n".join(map(decoded, streams)))
        return self._named[key]


def is_drawing(value: Object | None) -> bool:
    """Whether an object holds content of its own."""
    if isinstance(value, Stream):
        subtype = name_at(value, "/Subtype")
        return subtype == b"/Form" or (subtype != b"/Image" and ("/BBox" in value or "/Resources" in value))
    return isinstance(value, Dictionary) and value.get("/CharProcs") is not None


@lru_cache(maxsize=4096)
def key_of(name: bytes) -> str:
    """A name as pikepdf spells a key."""
    return re.sub(rb"#([0-9a-fA-F]{2})", lambda code: bytes([int(code[1], 16)]), name).decode(errors="surrogateescape")


def _drawings(category: str, resource: Object) -> list[Object]:
    candidates = (
        [at(resource, "/SMask", "/G"), *each(resource.get("/Font"))] if category == "/ExtGState" else [resource]
    )
    return [candidate for candidate in candidates if candidate is not None and is_drawing(candidate)]


@lru_cache(maxsize=4096)
def _parsed(name: bytes) -> Name:
    # Written with every byte escaped, since qpdf refuses a stray "#" that viewers accept.
    key = key_of(name)[1:].encode(errors="surrogateescape").replace(b"\0", b"")
    return cast(Name, Object.parse(b"/" + b"".join(b"#%02x" % byte for byte in key)))
