"""What a part says about itself. The bundle's title, author and history describe the bundle, and stay behind."""

from html import escape

from pikepdf import Object, Stream

from pdfio.backends.qpdf import decoded, each, name_at
from pdfio.backends.writer import Value
from pdfio.export.graphics import is_embedded
from pdfio.export.invoices import parse_xml
from pdfio.export.part import Part

_PDFA = "http://www.aiim.org/pdfa/ns/id/"
_INVOICE_PROPERTIES = ("DocumentFileName", "DocumentType", "Version", "ConformanceLevel")
_PACKET = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)


class Metadata:
    def __init__(self, catalog: Object) -> None:
        stream = catalog.get("/Metadata")
        root = parse_xml(decoded(stream).strip(b"\0 \r\n")) if isinstance(stream, Stream) else None
        # XMP gives a simple property either as an element or as an attribute.
        self._properties = {
            name: value.strip()
            for element in (root.iter() if root is not None else ())
            for name, value in ((element.tag, element.text or ""), *element.items())
        }
        intents = each(catalog.get("/OutputIntents"))
        self._has_intent = any(name_at(intent, "/S") == b"/GTS_PDFA1" for intent in intents)

    def write(self, part: Part, tagged: bool, encrypted: bool, file_names: set[str]) -> Value:
        """XMP with the claims that hold for this part: PDF/A, and Factur-X where it has the invoice."""
        claims = self._invoice(file_names)
        if f"{{{_PDFA}}}part" in self._properties and not encrypted and self._self_contained(part):
            claims += self._archival(tagged, has_files=bool(part.files))
        if not claims:
            return None
        return part.writer.add_stream({"/Type": b"/Metadata", "/Subtype": b"/XML"}, _PACKET.format(claims).encode())

    def _self_contained(self, part: Part) -> bool:
        """A merged bundle often makes its first document's claim for all, so the two commonest faults are checked."""
        used = [(category, resource) for scope in part.scopes for (category, _), resource in scope.found.items()]
        defines_colour = self._has_intent or any(category == "/ColorSpace" for category, _ in used)
        return defines_colour and all(is_embedded(resource) for category, resource in used if category == "/Font")

    def _archival(self, tagged: bool, has_files: bool) -> str:
        number, level, revision = (
            self._properties.get(f"{{{_PDFA}}}{key}", "") for key in ("part", "conformance", "rev")
        )
        if number not in ("1", "2", "3", "4"):
            return ""
        if level == "A" and not tagged:
            level = "B"
        if level == "F" and not has_files:
            level = ""
        return _description("pdfaid", _PDFA, {"part": number, "conformance": level, "rev": revision})

    def _invoice(self, file_names: set[str]) -> str:
        for key, value in self._properties.items() if file_names else ():
            namespace, _, name = key[1:].partition("}")
            if name == "DocumentFileName" and value in file_names:
                values = {name: self._properties.get(f"{{{namespace}}}{name}", "") for name in _INVOICE_PROPERTIES}
                return _description("fx", namespace, values) + _invoice_schema(namespace)
        return ""


def _description(prefix: str, namespace: str, values: dict[str, str]) -> str:
    elements = _elements(prefix, values)
    return f'<rdf:Description rdf:about="" xmlns:{prefix}="{escape(namespace)}">{elements}</rdf:Description>'


def _elements(prefix: str, values: dict[str, str]) -> str:
    return "".join(f"<{prefix}:{name}>{escape(value)}</{prefix}:{name}>" for name, value in values.items() if value)


def _invoice_schema(namespace: str) -> str:
    """PDF/A requires a description of each property that XMP itself does not define."""
    properties = "".join(
        '<rdf:li rdf:parseType="Resource">'
        + _elements("pdfaProperty", {"name": name, "valueType": "Text", "category": "external", "description": name})
        + "</rdf:li>"
        for name in _INVOICE_PROPERTIES
    )
    schema = _elements("pdfaSchema", {"schema": "Electronic invoice", "namespaceURI": namespace, "prefix": "fx"})
    return (
        '<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/" '
        'xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" '
        'xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">'
        f'<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">{schema}'
        f"<pdfaSchema:property><rdf:Seq>{properties}</rdf:Seq></pdfaSchema:property>"
        "</rdf:li></rdf:Bag></pdfaExtension:schemas></rdf:Description>"
    )
