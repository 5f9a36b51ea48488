"""Statements, reminders and payslips."""

from training.generator.author import Author
from training.generator.blocks import Block, Column, Draft, Facts, Heading, Paragraph, Section, Table, Totals
from training.generator.kinds.inserts import closing, customer_details, payment_slip, salutation, terms_pages


def statement(author: Author) -> Draft:
    habits, label, money = author.habits, author.label, author.issuer.money
    opening = balance = author.cents(5, 6.7)
    groups = habits.pick("transaction groups", (1, 1, 1, 2, 3))
    blocks: list[Block] = []
    for group in range(groups):
        table, balance = _transactions(author, max(2, int((author.job.pages - 0.4) * 34 / groups)), balance)
        if groups > 1:
            blocks.append(Heading(f"{label('transactions')} ({group + 1})", level=2))
        blocks.append(table)
    blocks.append(Totals(((label("closing_balance"), money(balance)),)))
    if habits.chance("notices", 0.6):
        blocks.append(Paragraph(author.boilerplate("notice", habits.pick("notices", (1, 2, 4)))))
    summary = Facts(((label("opening_balance"), money(opening)), (label("closing_balance"), money(balance))))
    if habits.chance("summary first", 0.2):
        slip = [payment_slip(author, abs(balance))] if habits.chance("slip", 0.5) else []
        front = Section((summary, Paragraph(author.boilerplate("payment", 2)), *slip))
        sections = [front, Section((Heading(label("transactions")), *blocks))]
    else:
        sections = [Section((Facts(summary.pairs[: habits.pick("summary lines", (1, 2))]), *blocks))]
    details = ((label("account"), author.job.recipient.account), (label("period"), _period(author)))
    return author.draft("business", sections + terms_pages(author, 0.15), *details)


def reminder(author: Author) -> Draft:
    label, issuer, rng = author.label, author.issuer, author.rng
    amounts = [author.cents(3.5, 5.7) for _ in range(max(1, int((author.job.pages - 0.5) * 25)))]
    rows = tuple(
        (
            issuer.identifier("invoice", rng.randint(100, 99999), author.job.day.year),
            author.date(-rng.randint(50, 120)),
            author.date(-rng.randint(5, 40)),
            issuer.money(amount),
        )
        for amount in amounts
    )
    columns = tuple(Column(label(key), 1, key == "amount") for key in ("invoice", "date", "due", "amount"))
    blocks: list[Block] = [
        salutation(author),
        Paragraph(author.boilerplate("dunning", 2)),
        Table(columns, rows),
        Totals(((label("total"), issuer.money(sum(amounts))),)),
        Paragraph(author.boilerplate("payment", 2)),
        closing(author),
    ]
    if author.habits.chance("slip", 0.3):
        blocks.append(payment_slip(author, sum(amounts)))
    return author.draft("business", [Section(tuple(blocks))], *customer_details(author)[:1])


def payslip(author: Author) -> Draft:
    label, money = author.label, author.issuer.money
    blocks: list[Block] = [Facts(tuple((name, author.fill("{code}")) for name in author.fixed_entries("payroll", 4)))]
    sums = []
    for side, digits in (("earnings", 5.3), ("deductions", 4.2)):
        names = author.fixed_entries(side, 2 + int(author.job.pages * 5))
        amounts = [author.cents(digits - 1, digits) for _ in names]
        columns = (Column(label(side), 3), Column(label("amount"), 1, True), Column(label("year_to_date"), 1, True))
        month = author.job.day.month
        rows = tuple((name, money(cents), money(cents * month)) for name, cents in zip(names, amounts, strict=True))
        blocks.append(Table(columns, rows))
        sums.append(sum(amounts))
    gross, deducted = sums
    totals = {"earnings": gross, "deductions": deducted, "net_pay": gross - deducted}
    blocks.append(Totals(tuple((label(key), money(cents)) for key, cents in totals.items())))
    if author.habits.chance("notices", 0.5):
        blocks.append(Paragraph(author.boilerplate("notice", 2)))
    return author.draft("business", [Section(tuple(blocks))], (label("period"), _period(author)))


def _period(author: Author) -> str:
    return f"{author.date(-30)} - {author.date()}"


def _transactions(author: Author, count: int, balance: int) -> tuple[Table, int]:
    rng, number = author.rng, author.issuer.number
    layouts = (("debit", "credit", "balance"), ("amount", "balance"), ("debit", "credit"), ("amount",))
    keys = author.habits.pick("statement columns", layouts)
    two_lines = author.habits.chance("two-line transactions", 0.3)
    rows, carried = [], []
    for row in range(count // 2 + 1 if two_lines else count):
        change = author.cents(2.5, 5.2) * rng.choice((-1, -1, 1))
        balance += change
        cells = {
            "debit": number(-change) if change < 0 else "",
            "credit": number(change) if change > 0 else "",
            "amount": number(change),
            "balance": number(balance),
        }
        text = author.entry("transactions") + (author.fill("\n{code}/{code} {city}") if two_lines else "")
        text = text.upper() if author.habits.chance("capital rows", 0.3) else text
        rows.append((author.date(30 * row // count - 30), text, *(cells[key] for key in keys)))
        carried.append(number(balance))
    amounts = (Column(author.label(key), 1.5, numeric=True) for key in keys)
    columns = (Column(author.label("date"), 2), Column(author.label("description"), 5), *amounts)
    return Table(columns, tuple(rows), tuple(carried)), balance
