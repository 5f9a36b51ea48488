"""Small bundles for the service's tests and benchmarks, and readers for what comes back."""

import io
import json
import random
import zipfile
from itertools import accumulate, pairwise

import pikepdf
import pypdfium2 as pdfium
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

_ISSUERS = (
    ("Harbour Freight Lines", "Helvetica", "pallet of ceramic tiles shipped to the north depot"),
    ("Alder Office Supply", "Times-Roman", "box of recycled copier paper with ring binders"),
    ("Quarry Road Garage", "Courier", "hour of labour on brakes and steering"),
)


def invoices(*lengths):
    """A PDF of invoices with these numbers of pages; 0 stands for a blank page."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=A4, invariant=True)
    for number, length in enumerate(lengths):
        for page in range(length):
            _draw_page(canvas, number, page, length)
            canvas.showPage()
        if not length:
            canvas.showPage()
    canvas.save()
    return output.getvalue()


def _draw_page(canvas, number, page, length):
    issuer, font, item = _ISSUERS[number % len(_ISSUERS)]
    left, reference = 50 + 12 * (number % 3), f"INV-{7100 + 37 * number}"
    canvas.setFont(font, 22 if page == 0 else 9)
    canvas.drawString(left, 790, "Invoice" if page == 0 else f"{issuer}, invoice {reference}, continued")
    canvas.setFont(font, 10)
    heading = [issuer, "14 Mill Lane, Leeds", f"Invoice number: {reference}", "Date: 2026-03-14", "Dear customer,"]
    chance = random.Random(f"{number} {page}")
    rows = [
        f"Order {chance.randrange(10**6)}: {' '.join(chance.sample(item.split(), 6))}   {chance.randrange(999)}.50"
        for _ in range(8 if page == length - 1 else 36)
    ]
    closing = ["Total due: 412.00", "Thank you for your business."] if page == length - 1 else []
    for index, line in enumerate((heading if page == 0 else []) + rows + closing):
        canvas.drawString(left, 750 - 16 * index, line)
    canvas.drawString(270, 30, f"Page {page + 1} of {length}")


def scanned(pdf, times=1):
    """The pages as black-and-white pictures at 200 dpi, with no text, repeated `times` over."""
    with pdfium.PdfDocument(pdf) as document:
        first, *others = (page.render(scale=200 / 72).to_pil().convert("1", dither=0) for page in document)
    first.save(once := io.BytesIO(), "PDF", save_all=True, append_images=others, resolution=200)
    return joined([once.getvalue()] * times)


def joined(pdfs):
    with pdfium.PdfDocument.new() as whole:
        for pdf in pdfs:
            with pdfium.PdfDocument(pdf) as document:
                whole.import_pages(document)
        whole.save(output := io.BytesIO())
    return output.getvalue()


def sample_bundles(folder=None):
    """The PDFs in a folder or, without one, twenty bundles of about twenty pages."""
    if folder:
        return [path.read_bytes() for path in sorted(folder.glob("*.pdf"))]
    chance = random.Random(0)
    return [invoices(*(chance.randint(1, 4) for _ in range(8))) for _ in range(20)]


def ranges_of(*lengths):
    return [list(pair) for pair in pairwise([0, *accumulate(lengths)])]


def encrypted(pdf, password):
    output = io.BytesIO()
    with pikepdf.open(io.BytesIO(pdf)) as source:
        source.save(output, encryption=pikepdf.Encryption(user=password, owner=password + "-owner"))
    return output.getvalue()


def mutated(pdf, seed):
    """`pdf` with a few bytes changed, removed, repeated or renumbered."""
    chance, data = random.Random(seed), bytearray(pdf)
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        at, size = chance.randrange(len(data)), chance.choice((1, 2, 8, 60))
        match chance.randrange(5):
            case 0:
                data[at : at + size] = chance.randbytes(size)
            case 1:
                del data[at : at + size]
            case 2:
                data[at:at] = data[(other := chance.randrange(len(data))) : other + size]
            case 3:
                data[at : at + 1] = chance.choice((b"-1", b"99999999999", b"[", b"<<", b" null ", b" 1 0 R "))
            case _:
                digits = [index for index in range(at, min(at + 400, len(data))) if data[index] in b"0123456789"]
                data[chance.choice(digits or [at])] = chance.choice(b"0123456789")
    return bytes(data)


def page_texts(pdf, password=None):
    with pdfium.PdfDocument(pdf, password=password) as document:
        return [page.get_textpage().get_text_range() for page in document]


def unzipped(content):
    """An archive's manifest, and its other files by name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(files.pop("manifest.json")), files


def archive_texts(content, password=None):
    """The text of every page in an archive, with the parts in the order of their names."""
    _, parts = unzipped(content)
    return [text for name in sorted(parts) for text in page_texts(parts[name], password)]
