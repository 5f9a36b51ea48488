"""What is added to pages after printing, mostly without regard to where documents start."""

from dataclasses import replace
from datetime import date
from random import Random

from training.generator.issuer import Issuer
from training.generator.marks import CENTRE, LEFT, RIGHT, THIS_PAGE, Pen, Text
from training.generator.numbering import Numbering, page_numbers
from training.generator.pages import PrintedPage

Documents = list[list[PrintedPage]]


def bates_numbers(documents: Documents, rng: Random) -> Documents:
    prefix = "".join(rng.choices("ABCDEFGHKLMPRSTW", k=rng.choice((0, 3, 4)))) + rng.choice(("", "-", "_"))
    start, digits = int(10 ** rng.uniform(0, 6)), rng.randint(6, 9)
    texts = [f"{prefix.lstrip('-_')}{start + n:0{digits}}" for n in range(sum(map(len, documents)))]
    pen = Pen(rng.choice(("Helvetica-Bold", "Courier", "Times-Roman")), rng.randint(8, 12))
    return _stamped(documents, texts, pen, rng.choice((RIGHT, RIGHT, CENTRE)), at_top=False)


def running_numbers(documents: Documents, issuer: Issuer, rng: Random) -> Documents:
    """Page numbers that run through the whole bundle."""
    total = sum(map(len, documents))
    page, of = issuer.label("page"), issuer.label("of")
    pattern = rng.choice(("{0}", f"{page} {{0}}", f"{page} {{0}} {of} {{1}}", "{0}/{1}"))
    skipped = rng.choice((0, 0, rng.randint(1, 200)))
    texts = [pattern.format(skipped + n + 1, skipped + total) for n in range(total)]
    return _stamped(documents, texts, Pen("Helvetica", 9), rng.choice((CENTRE, RIGHT)), at_top=rng.random() < 0.25)


def continued_numbers(documents: Documents, numbering: Numbering) -> Documents:
    """A print run whose template counts pages through the whole run."""
    parts = ["body"] * sum(map(len, documents))
    printed = (text for _, text in page_numbers(replace(numbering, skips_first=False), parts))
    return [
        [replace(sheet, numbers={**sheet.numbers, THIS_PAGE: next(printed)}) for sheet in sheets]
        for sheets in documents
    ]


def fax_headers(documents: Documents, issuer: Issuer, day: date, rng: Random) -> Documents:
    """The bundle goes as one transmission, or each document as its own."""
    lengths = [len(sheets) for sheets in documents]
    pattern = rng.choice(("P.{0:03}/{1:03}", "P.{0:02}", "PAGE {0:02}/{1:02}", "{0}/{1}", "p.{0}"))
    sender = f"{issuer.party.name.upper()[:24]}    FAX {issuer.party.phone}"
    texts = []
    for length in lengths if rng.random() < 0.3 else [sum(lengths)]:
        start = rng.randint(8 * 60, 18 * 60)
        for n in range(length):
            hour, minute = divmod(start + n // 2, 60)
            texts.append(f"{issuer.date(day)} {hour:02}:{minute:02}    {sender}    {pattern.format(n + 1, length)}")
    return _stamped(documents, texts, Pen(rng.choice(("Courier", "Helvetica")), 8), LEFT, at_top=True)


def office_stamp(sheets: list[PrintedPage], issuer: Issuer, rng: Random) -> list[PrintedPage]:
    """A rubber stamp on the first page, or a watermark across all."""
    word = issuer.label("stamp").upper()
    width, height = sheets[0].size
    if rng.random() < 0.5:
        pen = Pen("Helvetica-Bold", rng.randint(12, 20), rng.choice(((0.7, 0.1, 0.1), (0.1, 0.1, 0.6))))
        stamp = Text(
            width * rng.uniform(0.5, 0.7), height * rng.uniform(0.1, 0.3), word, pen, angle=rng.uniform(-15, 15)
        )
        return [replace(sheets[0], marks=(*sheets[0].marks, stamp)), *sheets[1:]]
    watermark = Text(width * 0.25, height * 0.65, word, Pen("Helvetica-Bold", 56, (0.88, 0.88, 0.88)), angle=40)
    return [replace(sheet, marks=(watermark, *sheet.marks)) for sheet in sheets]


def _stamped(documents: Documents, texts: list[str], pen: Pen, align: float, *, at_top: bool) -> Documents:
    remaining = iter(texts)

    def stamp(sheet: PrintedPage) -> PrintedPage:
        width, height = sheet.size
        text = Text(24 + (width - 48) * align, 17 if at_top else height - 12, next(remaining), pen, align)
        return replace(sheet, marks=(*sheet.marks, text))

    return [[stamp(sheet) for sheet in sheets] for sheets in documents]
