"""A bundle, indexed once, from which each part is written."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import BinaryIO

import pikepdf
from pikepdf import Array, Dictionary, Integer, Object, Real, Stream

from pdfio.backends.qpdf import DIRECT, Identity, at, each
from pdfio.backends.writer import Entries, PdfWriter, Value
from pdfio.export import hidden_text
from pdfio.export.actions import action, destination, media, triggers
from pdfio.export.annotations import annotation, appearances
from pdfio.export.attachments import Attachments
from pdfio.export.bookmarks import Bookmarks
from pdfio.export.destinations import Destinations
from pdfio.export.edits import Edits
from pdfio.export.fields import Fields
from pdfio.export.graphics import graphic, resources
from pdfio.export.invoices import Invoice
from pdfio.export.labels import Labels
from pdfio.export.layers import Layers
from pdfio.export.metadata import Metadata
from pdfio.export.ownership import DROPPED
from pdfio.export.part import Part, Schema, data, every_key, flat
from pdfio.export.tags import Tags
from pdfio.export.usage import Scope, Usage, key_of

_OUTPUT_INTENT = Schema(
    "Type S OutputCondition OutputConditionIdentifier RegistryName Info", rules={"/DestOutputProfile": graphic}
)
_XMP = Schema("Type Subtype", streams=True)
_PAGE = Schema(
    "MediaBox CropBox BleedBox TrimBox ArtBox Rotate UserUnit Tabs Dur StructParents PZ",
    rules={
        "/Group": graphic,
        "/Trans": flat,
        "/BoxColorInfo": every_key(flat),
        "/AA": triggers,
        "/VP": media,
        "/OutputIntents": _OUTPUT_INTENT,
    },
)
_CATALOG = Schema(
    "Lang PageLayout PageMode Version",
    rules={
        "/OutputIntents": _OUTPUT_INTENT,
        "/Extensions": every_key(Schema("Type BaseVersion ExtensionLevel")),
        "/ViewerPreferences": Schema(
            "HideToolbar HideMenubar HideWindowUI FitWindow CenterWindow DisplayDocTitle NonFullScreenPageMode "
            "Direction ViewArea ViewClip PrintArea PrintClip PrintScaling Duplex PickTrayByPDFSize"
        ),
    },
)
_MARK_INFO = Schema("Marked UserProperties Suspects")
_BASE_ADDRESS = Schema("Base")


class Source:
    def __init__(
        self,
        pdf: pikepdf.Pdf,
        parts: Sequence[Sequence[int]],
        edits: Edits,
        invoice_owner: Callable[[Invoice], int | None],
    ) -> None:
        self._pdf, self._catalog, self._parts, self._edits = pdf, pdf.Root, parts, edits
        # A single part has every content page, so the bundle's own metadata applies to it.
        self._sole = len(parts) == 1 and not edits.withheld
        self.met_malformed = False
        catalog, pages = pdf.Root, [page.obj for page in pdf.pages]
        owners = [DROPPED] * len(pages)
        for number, indices in enumerate(edits.owners(parts)):
            for index in indices:
                owners[index] = number
        self._pages, self._annotations = pages, [_annotations_on(pdf, page) for page in pages]
        self._usage, self._destinations = Usage(), Destinations(catalog, pages)
        self._fields = Fields(catalog, self._annotations, owners)
        self._bookmarks = Bookmarks(catalog, self._destinations, owners, self._sole)
        self._tags = Tags(catalog, pages, self._annotations, owners)
        self._layers, self._labels, self._metadata = Layers(catalog), Labels(catalog), Metadata(catalog)
        self.attachments = Attachments(catalog, pages, self._annotations, owners)
        self.attachments.assign(invoice_owner, self._sole)
        self._xmp_owners: dict[Identity, set[int]] = defaultdict(set)
        for holder, owner in zip([catalog, *pages], [DROPPED, *owners], strict=True):
            if (xmp := holder.get("/Metadata")) is not None:
                self._xmp_owners[xmp.objgen].add(owner)

    def warnings(self) -> list[str]:
        losses = {
            "The file was digitally signed. A signature covers the whole file and cannot hold for a part, so it was "
            "removed. Keep the original as proof.": self._fields.signed,
            "The file's XFA form data covers all its documents and was removed. Each part keeps its own ordinary "
            "form fields.": at(self._catalog, "/AcroForm", "/XFA") is not None,
            "Scripts that belong to the file as a whole were removed, so form fields that call them no longer "
            "calculate.": at(self._catalog, "/Names", "/JavaScript") is not None,
        }
        return [warning for warning, happened in losses.items() if happened]

    def write(
        self,
        number: int,
        file: BinaryIO,
        check_size: Callable[[int], None],
        read_stream: Callable[[Stream], bytes] = Object.read_raw_bytes,
    ) -> None:
        version = self._pdf.pdf_version
        writer = PdfWriter(file, version if version[:2] in ("1.", "2.") else "1.7")
        part = Part(number, self._parts[number], writer, self._usage, self._destinations, check_size, read_stream)
        catalog = _CATALOG.pick(part, self._catalog) | self._write_pages(part)
        catalog |= {
            "/Outlines": self._bookmarks.write(part),
            "/StructTreeRoot": self._tags.write(part),
            "/PageLabels": self._labels.write(part),
            "/OpenAction": self._opening(part),
        }
        if tagged := catalog["/StructTreeRoot"] is not None:
            catalog["/MarkInfo"] = part.copy(self._catalog.get("/MarkInfo"), _MARK_INFO)
        if part.has_relative_links:
            catalog["/URI"] = part.copy(self._catalog.get("/URI"), _BASE_ADDRESS)
        for write in part.postponed:
            write()
        catalog["/OCProperties"] = self._layers.write(part)
        catalog["/Dests"], places = self._destinations.named(part.pages)
        files, catalog["/AF"] = self.attachments.write(part, self._sole)
        if places or files:
            catalog["/Names"] = {"/Dests": places, "/EmbeddedFiles": files}
        info = None
        if self._sole:
            catalog["/Metadata"] = part.copy(self._catalog.get("/Metadata"), _XMP)
            info = part.copy(self._pdf.trailer.get("/Info"), flat)
        else:
            catalog["/Metadata"] = self._metadata.write(
                part, tagged, self._pdf.is_encrypted, self.attachments.names(part)
            )
        writer.finish(catalog, writer.add(info) if isinstance(info, dict) else info)
        self.met_malformed |= part.met_malformed

    def _write_pages(self, part: Part) -> Entries:
        """Write the pages with their annotations and fields, and return the catalog's entries for them."""
        tree = part.writer.reserve()
        references = {index: [part.adopt(item) for item in self._annotations[index]] for index in part.pages}
        fields = self._fields.adopt(part)
        annotations: dict[Identity, Entries] = {}
        layers = self._edits.text_layers
        hidden_font = hidden_text.write_font(part.writer) if any(index in layers for index in part.pages) else None
        for index, reference in part.pages.items():
            page, on_page = self._pages[index], self._annotations[index]
            annotations |= {item.objgen: annotation(part, item) | {"/P": reference} for item in on_page}
            scope = self._usage.of_page(page, [form for item in on_page for form in appearances(item)])
            contents = [part.copy(stream, data) for stream in each(page.get("/Contents")) if isinstance(stream, Stream)]
            used = resources(part, scope, page.get("/Resources")) or {}
            if index in layers:
                name = hidden_text.free_font_name(_font_names(scope))
                contents.insert(0, hidden_text.write_layer(part.writer, layers[index], name))
                used.setdefault("/Font", {})[name.decode()] = hidden_font
            xmp = page.get("/Metadata")
            own_xmp = xmp is not None and self._xmp_owners[xmp.objgen] == {part.number}
            entries: Entries = {
                "/Type": b"/Page",
                "/Parent": tree,
                "/Contents": contents[0] if len(contents) == 1 else contents or None,
                "/Resources": used,
                "/Annots": references[index] or None,
                "/AF": self.attachments.of_page(part, page),
                "/Metadata": part.copy(xmp, _XMP) if own_xmp else None,
            }
            entries |= _PAGE.pick(part, page)
            if turn := self._edits.turns.get(index):
                entries["/Rotate"] = (_rotation(page) + turn) % 360
            part.writer.write(reference, entries)
        form = self._fields.write(part, fields, annotations)
        for identity, entries in annotations.items():
            part.writer.write(part.own[identity], entries)
        part.writer.write(tree, {"/Type": b"/Pages", "/Kids": [*part.pages.values()], "/Count": len(part.pages)})
        return {"/Pages": tree, "/AcroForm": form}

    def _opening(self, part: Part) -> Value:
        """The view that the file opens at. Any other opening action is the whole bundle's."""
        opening = self._catalog.get("/OpenAction")
        if self._sole and isinstance(opening, Dictionary):
            return part.copy(opening, action)
        target = opening if isinstance(opening, Array) else at(opening, "/D")
        return part.copy(target, destination)


def _font_names(scope: Scope) -> set[bytes]:
    return {key_of(name).encode(errors="replace") for kind, name in (*scope.found, *scope.missing) if kind == "/Font"}


def _rotation(page: Object) -> int:
    """The page's `/Rotate` as pdfium takes it: cut down to whole quarter turns."""
    stated = page.get("/Rotate")
    return int(float(stated) / 90) * 90 if isinstance(stated, Integer | Real) else 0


def _annotations_on(pdf: pikepdf.Pdf, page: Object) -> list[Object]:
    """A page's annotations, each an object of its own so that it has an identity."""
    listed = [item for item in each(page.get("/Annots")) if isinstance(item, Dictionary)]
    return [pdf.make_indirect(item.copy()) if item.objgen == DIRECT else item for item in listed]
