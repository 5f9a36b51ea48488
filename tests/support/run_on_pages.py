"""Fragments and printed pages for the tests of continuity."""

from tests.support.printed_pages import printed

PROSE = (
    "The contractor shall keep the site clean and tidy during the works and shall remove all",
    "waste at the end of each working day. Any damage to the neighbouring property must be",
    "reported to the site manager at once, who will decide with the insurer whether the",
    "repair is carried out by the contractor or by another firm chosen for that purpose by the",
)
GOES_ON = (
    "owner of the building. The cost of such a repair is borne by the party that caused the",
    "damage, unless both parties have agreed otherwise in writing before the works began.",
)
NEW_SECTION = (
    "4. Payment",
    "Invoices are due within thirty days of their date. Interest is charged on late payments at",
    "the statutory rate, and the owner may withhold five per cent until the works are accepted.",
)
ITEMS = ("No.", "Description", "Quantity", "Amount")
GOODS = ("Copier paper", "Ring binder", "Desk lamp", "Toner cartridge", "Stapler", "Whiteboard marker", "Envelopes")


def items(first, last):
    return [
        (str(n), GOODS[n % len(GOODS)], str(n * 7 % 9 + 1), f"{n * 37 % 90 + 10}.50") for n in range(first, last + 1)
    ]


def table(rows, header=None, cell="<td>"):
    head = f"<tr>{''.join(f'<th>{title}</th>' for title in header)}</tr>" if header else ""
    body = "".join(f"<tr>{''.join(f'{cell}{value}</td>' for value in row)}</tr>" for row in rows)
    return f"<table>{head}{body}</table>"


def sheet(number, lines, note=None):
    """A page with a running header and footer, whose text ends near its foot."""

    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        canvas.drawString(70, 750, "Harbour Works Agreement")
        canvas.drawString(70, 110, f"Confidential, sheet ref HW-77 | Page {number} of 3")
        canvas.setFont("Helvetica", 11)
        for row, line in enumerate(lines):
            canvas.drawString(70, 700 - 14 * row - 30 * number, line)
        if note:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(70, 150, note)

    return draw


def agreement(blank_backs=False):
    """Three pages: a paragraph runs over the first gap, past a footnote, and a section starts after the second."""
    sheets = [sheet(1, PROSE, "1 As defined in the schedule."), sheet(2, GOES_ON), sheet(3, NEW_SECTION)]
    return printed(*(side for front in sheets for side in (front, lambda _: None)[: 1 + blank_backs]))
