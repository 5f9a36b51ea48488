"""One-page documents whose fields are known: an invoice, and the paper of an office with habits of its own."""

import io
import json
from random import Random

import pikepdf
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from tests.support.small_bundles import ranges_of

CII = """<CrossIndustryInvoice xmlns="urn:cii">
<ExchangedDocument><ID>SI-20417</ID><TypeCode>381</TypeCode>
<IssueDateTime><DateTimeString format="102">20260302</DateTimeString></IssueDateTime></ExchangedDocument>
<Trade><BuyerTradeParty><Name>Northgate Stores</Name></BuyerTradeParty>
<SellerTradeParty><Name>Birch Joinery Limited</Name></SellerTradeParty>
<GrandTotalAmount>412.00</GrandTotalAmount></Trade></CrossIndustryInvoice>"""
UBL = """<CreditNote xmlns="urn:ubl"><ID>SI-20417</ID><IssueDate>2026-03-02</IssueDate>
<CreditNoteTypeCode>381</CreditNoteTypeCode>
<AccountingSupplierParty><Party><PartyName><Name>Birch Joinery Limited</Name></PartyName></Party>
</AccountingSupplierParty>
<LegalMonetaryTotal><TaxInclusiveAmount>412</TaxInclusiveAmount></LegalMonetaryTotal></CreditNote>"""
_PEOPLE = ("Ana Silva", "Ben Okafor", "Chen Wei", "Dora Novak", "Emil Berg", "Farah Khan", "Gus Moreau", "Hana Sato")
_TASKS = ("welding", "painting", "loading", "survey", "wiring", "cleaning", "assembly", "driving", "packing")


def pdf_of(*pages):
    """Each page is a list of (x, y from the top, size, text), in points."""
    canvas = Canvas(output := io.BytesIO(), pagesize=A4, invariant=True)
    for page in pages:
        for x, y, size, text in page:
            canvas.setFont("Helvetica-Bold" if size > 12 else "Helvetica", size)
            canvas.drawString(x, A4[1] - y, text)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def with_attachments(pdf, *sources):
    with pikepdf.open(io.BytesIO(pdf)) as document:
        for number, source in enumerate(sources):
            document.attachments[f"invoice-{number}.xml"] = source.encode()
        document.save(output := io.BytesIO())
    return output.getvalue()


def invoice(number="SI-20417", date="14 March 2026", issuer="Birch Joinery Ltd", more=()):
    return [
        (50, 60, 16, issuer),
        (50, 78, 9, "4 Sawmill Road, Kendal"),
        (420, 60, 20, "Invoice"),
        (50, 140, 10, "Bill to:"),
        (50, 154, 10, "Northgate Stores Ltd"),
        (50, 168, 10, "90 High Street, York"),
        (350, 140, 10, "Customer number: 55012"),
        (350, 154, 10, f"Invoice number: {number}"),
        (350, 168, 10, f"Invoice date: {date}"),
        (350, 182, 10, "Your order: PO-77310"),
        *((50, 260 + 16 * row, 10, f"Oak shelf, oiled, size {row + 1}") for row in range(4)),
        (400, 360, 10, "Total due: 412.00"),
        *more,
    ]


def site_sheet(seed):
    """A kind that is not shipped. Only a logo names its issuer, and its own number is not the one that looks it."""
    rng = Random(seed)
    number, day = f"W{rng.randrange(10**4, 10**5)}", rng.randint(13, 28)
    page = [
        (50, 60, 18, "Weekly hours"),
        (400, 60, 9, "Depot line 01632 960418"),
        (400, 72, 9, "Yard 7, Tyne Dock"),
        (50, 110, 10, f"Reference: {rng.randrange(10**5, 10**6)}"),
        (50, 126, 10, f"Worker: {rng.choice(_PEOPLE)}"),
        (50, 142, 10, f"Date: {day - 6} May 2026"),
        *((50, 200 + 16 * row, 10, f"{rng.choice(_TASKS)}, {rng.randint(1, 9)} h") for row in range(rng.randint(3, 7))),
        (50, 400, 10, "Foreman checks the hours before payroll"),
        (50, 416, 10, "Breaks are unpaid"),
        (50, 440, 10, f"Tally {number}"),
        (300, 440, 10, f"Closed {day} May 2026"),
    ]
    return page, {"kind": "timesheet", "issuer": "Tyne Crews", "date": f"2026-05-{day}", "reference": number}


def write_labelled(folder, name, documents):
    """Add a bundle of one-page documents, each with its fields, to a labelled folder."""
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.pdf").write_bytes(pdf_of(*(page for page, _ in documents)))
    labels = {"ranges": ranges_of(*[1] * len(documents)), "fields": [fields for _, fields in documents]}
    (folder / f"{name}.json").write_text(json.dumps(labels))
    return folder
