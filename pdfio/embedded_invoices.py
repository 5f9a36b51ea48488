"""What an embedded electronic invoice or order (Factur-X, ZUGFeRD, XRechnung, UBL, Order-X) says of itself."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

import pypdfium2 as pdfium

from pdfio.backends.pdfium import open_document
from pdfio.export.invoices import InvoiceOwners, parse_xml, read_invoice

Stated = dict[str, str]

# Document name codes of UN/EDIFACT 1001. A corrected invoice, 384, may be a credit note, so its pages must tell.
_KINDS = {
    **dict.fromkeys(("325", "326", "380", "383", "386", "389", "393", "575", "875", "876", "877"), "invoice"),
    **dict.fromkeys(("261", "381", "396"), "credit_note"),
    **dict.fromkeys(("220", "230", "231"), "order"),
}
_ISSUED_BY_THE_BUYER = ("220", "230", "261", "389")
_HEADERS = ("{*}ExchangedDocument", "{*}HeaderExchangedDocument")
_CODES = (*(f"{header}/{{*}}TypeCode" for header in _HEADERS), "{*}InvoiceTypeCode", "{*}CreditNoteTypeCode")
_DATES = (*(f"{header}/{{*}}IssueDateTime" for header in _HEADERS), "{*}IssueDate")
_LONGEST_VALUE = 200


def stated_fields(path: Path, password: str | None, parts: Sequence[Sequence[int]]) -> dict[int, Stated]:
    """The kind, issuer, date and reference of each part that certainly owns one such file, by the part's index."""
    with open_document(path, password) as pdf:
        sources = list(_xml_files(pdf))
    owner_of, found = InvoiceOwners(path, password or "", parts), defaultdict[int, list[Stated]](list)
    for source in sources:
        if (invoice := read_invoice(source)) and (root := parse_xml(source)) is not None:
            owner = 0 if len(parts) == 1 else owner_of(invoice)
            if owner is not None and (stated := _stated(root, invoice.number)) not in found[owner]:
                found[owner].append(stated)
    return {part: stated[0] for part, stated in found.items() if len(stated) == 1}


def _xml_files(pdf: pdfium.PdfDocument) -> Iterator[bytes]:
    for index in range(pdf.count_attachments()):
        # An attachment that is empty or broken states nothing, and the pages can still be read.
        with suppress(pdfium.PdfiumError, UnicodeError):
            attachment = pdf.get_attachment(index)
            if attachment.get_name().lower().endswith(".xml"):
                yield bytes(attachment.get_data())


def _stated(root: Element, number: str) -> Stated:
    code = _first(root, _CODES)
    trade, party = ("Buyer", "Customer") if code in _ISSUED_BY_THE_BUYER else ("Seller", "Supplier")
    names = (f"{{*}}Accounting{party}Party//{{*}}{name}" for name in ("RegistrationName", "PartyName"))
    stated = {
        "kind": _KINDS.get(code, ""),
        "issuer": _first(root, (f".//{{*}}{trade}TradeParty/{{*}}Name", *names)),
        "reference": number[:_LONGEST_VALUE],
    }
    with suppress(ValueError):
        stated["date"] = datetime.date.fromisoformat(_first(root, _DATES).replace("-", "")[:8]).isoformat()
    return {name: value for name, value in stated.items() if value}


def _first(root: Element, paths: Sequence[str]) -> str:
    texts = (" ".join("".join(element.itertext()).split()) for path in paths for element in root.iterfind(path))
    return next(filter(None, texts), "")[:_LONGEST_VALUE]
