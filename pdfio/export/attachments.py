"""Attached files: with their document where the owner is certain, and otherwise beside the parts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pikepdf import Array, Dictionary, Object, Stream, String

from pdfio.backends.qpdf import Identity, at, decoded, each, tree_items
from pdfio.backends.writer import Value, name_tree
from pdfio.export.invoices import Invoice, read_invoice
from pdfio.export.ownership import DROPPED
from pdfio.export.part import Part, Schema, array, every_key, flat

_FILE = Schema(
    "Type FS F UF DOS Mac Unix Desc AFRelationship",
    rules={"/EF": every_key(Schema("Type Subtype DL", rules={"/Params": flat}, streams=True))},
)


@dataclass(frozen=True)
class Attachment:
    name: str
    specification: Object
    stream: Stream


def file(part: Part, value: Object) -> Value:
    """The rule for files whose owner is this part."""
    if isinstance(value, Array):
        return array(part, value, file)
    if attachment := _attachment(value):
        part.files.add(attachment.stream.objgen)
    return _FILE(part, value)


class Attachments:
    def __init__(
        self, catalog: Object, pages: Sequence[Object], annotations: Sequence[Sequence[Object]], owners: Sequence[int]
    ) -> None:
        self._known: dict[Identity, Attachment] = {}
        self._claims: dict[Identity, set[int]] = defaultdict(set)
        self._placed = set[Identity]()
        self._listed: dict[Identity, bytes] = {}
        for key, specification in tree_items(at(catalog, "/Names", "/EmbeddedFiles"), "/Names"):
            name = key if isinstance(key, String) else String("")
            self._listed |= dict.fromkeys(self._register([specification], str(name)), bytes(name))
        self._associated = set(self._register(each(catalog.get("/AF"))))
        for page, on_page, owner in zip(pages, annotations, owners, strict=True):
            held = [annotation.get(key) for annotation in on_page for key in ("/FS", "/AF")]
            for identity in self._register(item for files in (page.get("/AF"), *held) for item in each(files)):
                self._claims[identity].add(owner)
        self._assigned: dict[int, list[Identity]] = defaultdict(list)

    def assign(self, owner_of: Callable[[Invoice], int | None], sole: bool) -> None:
        """Find owners for the files that are attached to the bundle as a whole."""
        for identity, attachment in self._known.items():
            if self._claims[identity] - {DROPPED}:
                continue
            if sole:
                self._assigned[0].append(identity)
            elif attachment.name.lower().endswith(".xml"):
                invoice = read_invoice(decoded(attachment.stream))
                if invoice and (owner := owner_of(invoice)) is not None:
                    self._assigned[owner].append(identity)

    def of_page(self, part: Part, page: Object) -> Value:
        files = [
            part.copy(specification, file)
            for specification in each(page.get("/AF"))
            if not (found := _attachment(specification)) or self._claims[found.stream.objgen] <= {part.number, DROPPED}
        ]
        return files or None

    def write(self, part: Part, sole: bool) -> tuple[Value, Value]:
        """The part's `/EmbeddedFiles` and `/AF`. Its pages and tags must have been copied."""
        unowned = self._register(part.unowned_files)
        named, associated = dict[bytes, Value](), list[Value]()
        shown = [
            identity for identity in sorted(part.files) if identity in self._listed or identity in self._associated
        ]
        for identity in dict.fromkeys([*self._assigned[part.number], *shown, *(unowned if sole else ())]):
            attachment = self._known[identity]
            copied = part.copy(attachment.specification, file)
            key = self._listed.get(identity) or bytes(String(attachment.name))
            while key in named:
                key += b"__"
            named[key] = copied
            if attachment.specification.get("/AFRelationship") is not None or identity in self._associated:
                associated.append(copied)
        self._placed |= part.files
        return name_tree(named), associated or None

    def names(self, part: Part) -> set[str]:
        return {self._known[identity].name for identity in part.files if identity in self._known}

    def loose(self) -> list[Attachment]:
        """The files that no part holds, once all are written."""
        return [attachment for identity, attachment in self._known.items() if identity not in self._placed]

    def _register(self, specifications: Iterable[Object], name: str = "") -> list[Identity]:
        found = [attachment for item in specifications if (attachment := _attachment(item, name))]
        for attachment in found:
            self._known.setdefault(attachment.stream.objgen, attachment)
        return [attachment.stream.objgen for attachment in found]


def _attachment(specification: Object, listed_name: str = "") -> Attachment | None:
    if isinstance(specification, Dictionary):
        for key in ("/UF", "/F", "/Unix", "/DOS", "/Mac"):
            if isinstance(stream := at(specification, "/EF", key), Stream):
                name = specification.get_str("/UF") or specification.get_str("/F") or listed_name or "attachment"
                return Attachment(name, specification, stream)
    return None
