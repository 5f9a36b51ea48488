"""Invoices, credit notes, orders, quotes, delivery notes and price lists."""

from dataclasses import replace
from itertools import accumulate

from training.generator.author import Author
from training.generator.blocks import Block, Column, Draft, Heading, Paragraph, Section, Signatures, Table, Totals
from training.generator.kinds.inserts import closing, customer_details, payment_slip, salutation, terms_pages

_COLUMN_WIDTHS = {
    "position": 0.7,
    "code": 1.5,
    "date": 1.9,
    "description": 5,
    "quantity": 1.1,
    "unit": 1,
    "price": 1.6,
    "tax": 1,
    "amount": 1.8,
}
_OPTIONAL_COLUMNS = {"position": 0.5, "code": 0.5, "date": 0.15, "unit": 0.4, "tax": 0.3, "price": 0.9}


def priced_document(author: Author) -> Draft:
    habits, label, money = author.habits, author.label, author.issuer.money
    rate = habits.pick("tax rate", (5, 7, 8, 10, 19, 20, 21, 22, 23))
    items, net = _items(author, rate, priced=True)
    tax = net * rate // 100
    totals = Totals(
        (
            (label("subtotal"), money(net)),
            (f"{label('tax')} {rate}%", money(tax)),
            (label("total"), money(net + tax)),
        )
    )
    is_invoice = author.job.kind == "invoice"
    lead: list[Block] = []
    if habits.chance("covering words", 0.35):
        lead = [salutation(author), Paragraph(author.boilerplate("trade", 1))]
    end: list[Block] = []
    if habits.chance("notes", 0.75):
        end.append(Paragraph(author.boilerplate("payment" if is_invoice else "trade", habits.pick("notes", (1, 2, 3)))))
    if habits.chance("signed", 0.25):
        end.append(closing(author))
    if is_invoice and habits.chance("slip", 0.18):
        end.append(payment_slip(author, net + tax))
    if is_invoice and habits.chance("summary first", 0.15):
        itemised = Section((Heading(f"{label('itemised')} {author.reference}"), *items, Totals(totals.pairs[:1])))
        sections = [Section((*lead, totals, *end)), itemised]
    else:
        sections = [Section((*lead, *items, totals, *end))]
    return author.draft("business", sections + terms_pages(author, 0.14), *customer_details(author))


def delivery_note(author: Author) -> Draft:
    items, _ = _items(author, 0, priced=False)
    receipt = Signatures(author.label("received"), ((author.label("date"),), (author.label("signature"),)))
    section = Section((*items, Paragraph(author.boilerplate("trade", 1)), receipt))
    return author.draft("business", [section, *terms_pages(author, 0.08)], *customer_details(author))


def price_list(author: Author) -> Draft:
    """One table that simply stops, with no total to mark its end."""
    keys = ("code", "description", "unit", "price")
    columns = tuple(Column(author.label(key), _COLUMN_WIDTHS[key], key == "price") for key in keys)
    first = author.rng.randint(1000, 90000)
    rows = tuple(
        (str(first + n), _description(author), author.entry("units"), author.issuer.money(author.cents(2.3, 4.8)))
        for n in range(4 + int(author.job.pages * 35))
    )
    return author.draft("title", [Section((Table(columns, rows),))], subject=author.issuer.party.name)


def _description(author: Author) -> str:
    description = author.fill("{good}[| {code}|, {city}| ({thing})]")
    return description.upper() if author.habits.chance("capital rows", 0.15) else description


def _items(author: Author, rate: int, *, priced: bool) -> tuple[list[Block], int]:
    habits, rng, issuer = author.habits, author.rng, author.issuer
    keys = [key for key in _COLUMN_WIDTHS if habits.chance(f"column {key}", _OPTIONAL_COLUMNS.get(key, 1))]
    keys = [key for key in keys if priced or key not in ("price", "tax", "amount")]
    numeric = ("quantity", "price", "tax", "amount")
    columns = tuple(Column(author.label(key), _COLUMN_WIDTHS[key], key in numeric) for key in keys)
    wordy = habits.pick("long descriptions", (0, 0, 0.2, 0.8))
    figure = issuer.money if habits.chance("currency in rows", 0.4) else issuer.number
    article = habits.pick("article code", ("{code}", "A-{code}", "{n}.{code}", "{code}-{n}"))
    rows, amounts = [], []
    for position in range(1, max(1, int((author.job.pages - 0.4) * 30 / (1 + 2 * wordy))) + rng.randint(1, 3)):
        quantity, price = rng.choice((1, 1, 2, 3, rng.randint(1, 60))), author.cents(2.3, 4.8)
        description = _description(author)
        cells = {
            "position": str(position),
            "code": author.fill(article),
            "date": author.date(-rng.randint(0, 30)) if "date" in keys else "",
            "description": f"{description}\n{author.sentence('technical')}" if rng.random() < wordy else description,
            "quantity": str(quantity),
            "unit": author.entry("units"),
            "price": figure(price),
            "tax": f"{rate}%",
            "amount": figure(quantity * price),
        }
        rows.append(tuple(cells[key] for key in keys))
        amounts.append(quantity * price)
    table = Table(columns, tuple(rows), tuple(map(issuer.money, accumulate(amounts))) if priced else ())
    return _grouped(author, table) if habits.chance("grouped items", 0.18) else [table], sum(amounts)


def _grouped(author: Author, table: Table) -> list[Block]:
    blocks: list[Block] = []
    start = 0
    while start < len(table.rows):
        end = start + author.rng.randint(3, 16)
        heading = Heading(author.fill(f"{author.label('your_order')} {{code}} - {{city}}"), level=2)
        blocks += [heading, replace(table, rows=table.rows[start:end], carried=table.carried[start:end])]
        start = end
    return blocks
