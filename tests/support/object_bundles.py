"""Bundles built object by object, and what their parts hold."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, count, pairwise
from pathlib import Path

import pikepdf
from pikepdf import Array, Dictionary, Name

from pdfio.bundle import Bundle
from pdfio.export import Edits, Export, export_parts
from pdfio.export.verify import verify_parts
from pdfio.intake.admit import admit
from pdfio.limits import Limits


@dataclass(frozen=True)
class Document:
    marker: str
    indices: range
    pages: list

    @property
    def page(self):
        return self.pages[0]


class Draft:
    """Documents of these lengths, whose pages all share one resource dictionary."""

    def __init__(self, lengths=(2, 1)):
        self.pdf, self._numbers = pikepdf.new(), count()
        self.root = self.pdf.Root
        self.font = self.add(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        self.resources = self.add(Font=Dictionary(F=self.font))
        self.pages = [self.pdf.add_blank_page(page_size=(300, 400)).obj for _ in range(sum(lengths))]
        for index, page in enumerate(self.pages):
            page.Resources = self.resources
            page.Contents = Array([self.pdf.make_stream(b"BT /F 12 Tf 20 380 Td (Sheet %d) Tj ET" % index)])
        self.documents = [
            Document(f"SECRET{number}X", range(start, end), self.pages[start:end])
            for number, (start, end) in enumerate(pairwise(accumulate(lengths, initial=0)))
        ]

    def add(self, **entries):
        return self.pdf.make_indirect(Dictionary(**entries))

    def number(self):
        return next(self._numbers)

    def draw(self, page, content):
        page.Contents.append(self.pdf.make_stream(content.encode("latin-1")))

    def words(self, text):
        return f"BT /F 9 Tf 5 {5 + self.number() * 11 % 360} Td ({text}) Tj ET"

    def form(self, content, **entries):
        entries = {"Resources": self.resources, "BBox": [0, 0, 300, 400]} | entries
        entries = {key: value for key, value in entries.items() if value is not None}
        return self.pdf.make_stream(content.encode("latin-1"), Type=Name.XObject, Subtype=Name.Form, **entries)

    def resource(self, category, value):
        name = f"/R{self.number()}"
        self.entry(self.resources, category, Dictionary())[name] = value
        return name

    def entry(self, holder, key, default):
        if key not in holder:
            holder[key] = default
        return holder[key]

    def annotate(self, page, subtype, **entries):
        bottom = self.number() * 23 % 370
        note = self.add(Type=Name.Annot, Subtype=Name(subtype), Rect=[150, bottom, 290, bottom + 20], P=page, **entries)
        self.entry(page, "/Annots", Array()).append(note)
        return note

    @property
    def acroform(self):
        defaults = Dictionary(Fields=[], DR=self.resources, DA="/F 9 Tf 0 g")
        return self.entry(self.root, "/AcroForm", self.pdf.make_indirect(defaults))

    def field(self, parent=None, page=None, **entries):
        field = self.add(**entries) if page is None else self.annotate(page, "/Widget", F=4, **entries)
        if parent is None:
            self.acroform.Fields.append(field)
        else:
            field.Parent = parent
            self.entry(parent, "/Kids", Array()).append(field)
        return field

    def bookmark(self, title, parent=None, **entries):
        parent = self.entry(self.root, "/Outlines", self.add()) if parent is None else parent
        item = self.add(Title=title, Parent=parent, **entries)
        if "/Last" in parent:
            parent.Last.Next, item.Prev = item, parent.Last
        else:
            parent.First = item
        parent.Last, parent.Count = item, parent.get("/Count", 0) + 1
        return item

    def tag(self, role, parent=None, **entries):
        self.root.MarkInfo = Dictionary(Marked=True)
        tree = self.entry(self.root, "/StructTreeRoot", self.add(Type=Name.StructTreeRoot))
        parent = tree if parent is None else parent
        element = self.add(S=Name(role), P=parent, **entries)
        self.entry(parent, "/K", Array()).append(element)
        return element

    def tagged_text(self, page, text, parent=None, role="/P", **entries):
        mark = self.number()
        self.entry(page, "/StructParents", self.number())
        self.draw(page, f"/P <</MCID {mark}>> BDC {self.words(text)} EMC")
        return self.tag(role, parent, Pg=page, K=[mark], **entries)

    def layer(self, name, visible=True):
        layer = self.add(Type=Name.OCG, Name=name)
        properties = self.entry(self.root, "/OCProperties", Dictionary(OCGs=[], D=Dictionary(ON=[], OFF=[], Order=[])))
        properties.OCGs.append(layer)
        properties.D["/ON" if visible else "/OFF"].append(layer)
        return layer

    def name(self, tree, key, value):
        names = self.entry(self.entry(self.root, "/Names", Dictionary()), tree, self.add(Names=[]))
        names.Names.extend([key, value])

    def file(self, name, data, listed=True, **entries):
        stream = self.pdf.make_stream(data.encode(), Type=Name.EmbeddedFile)
        specification = self.add(Type=Name.Filespec, F=name, UF=name, EF=Dictionary(F=stream), **entries)
        if listed:
            self.name("/EmbeddedFiles", name, specification)
        return specification

    def xmp(self, body):
        packet = (
            '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" '
            'xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" '
            'xmlns:fx="urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#">'
            f"{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
        )
        return self.pdf.make_stream(packet.encode(), Type=Name.Metadata, Subtype=Name.XML)

    def save(self, path, **options):
        self.pdf.save(path, fix_metadata_version=False, static_id=True, **options)
        return path

    def split(self, folder, parts=None, password=None, limits=None, edits=None, **options):
        parts = parts or [document.indices for document in self.documents]
        return split(self.save(folder / "bundle.pdf", **options), folder, parts, password, limits, edits)


@dataclass(frozen=True)
class Split:
    bundle: Bundle
    parts: list
    targets: list[Path]
    export: Export
    password: str | None
    edits: Edits

    def open(self, number):
        return pikepdf.open(self.targets[number], password=self.password or "")

    def differences(self):
        return verify_parts(self.bundle.path, self.parts, self.targets, self.password, long_side=200, edits=self.edits)

    def markers(self, number):
        with self.open(number) as pdf:
            return set(re.findall(r"SECRET\d+X", everything_in(pdf)))


def split(upload, folder, parts=None, password=None, limits=None, edits=None):
    """Admit and export a file, by default cutting before its last page."""
    limits, edits = limits or Limits(), edits or Edits()
    bundle = admit(upload, folder, password, limits)
    parts = parts or [pages for pages in (range(bundle.pages - 1), range(bundle.pages - 1, bundle.pages)) if pages]
    targets = [folder / f"part-{number}.pdf" for number in range(len(parts))]
    export = export_parts(bundle, parts, targets, folder / "loose", password, limits, edits)
    return Split(bundle, parts, targets, export, password if bundle.needs_password else None, edits)


def everything_in(pdf):
    """Every key, string and stream of a file, decoded, whether anything refers to it or not."""
    found = [pdf.trailer.to_json(True)]
    for value in pdf.objects:
        if isinstance(value, pikepdf.Stream):
            found += [value.stream_dict.to_json(), value.read_raw_bytes()]
            with suppress(pikepdf.PdfError):
                found.append(value.read_bytes())
        elif isinstance(value, pikepdf.Object):
            found.append(value.to_json(True))
    return b"\n".join(found).decode("latin-1")
