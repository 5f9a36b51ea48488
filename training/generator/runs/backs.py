"""What is printed on the back of a sheet."""

from dataclasses import replace

from training.generator.author import Author
from training.generator.marks import CENTRE, Pen, Placed, Strip, beside, lines, stack
from training.generator.pages import PrintedPage
from training.generator.style import Style, attachment_style


def printed_back(author: Author, style: Style) -> PrintedPage:
    """Terms, advertising or a repeated logo: the same on every sheet, with nothing of the document on it."""
    issuer, style = style.issuer, attachment_style(style)
    habits, width = issuer.habits, style.paper[0] - style.left - style.right
    subject = habits.weighted("back", {"terms": 6, "advertising": 2, "logo": 1})
    if subject == "terms":
        columns = habits.pick("back columns", (1, 2)) if width > 300 else 1
        headings = author.fixed_entries("clauses", habits.pick("clauses", (4, 7, 10)))
        texts = [f"{n}. {heading}. {author.text('legal', 4)}" for n, heading in enumerate(headings, 1)]
        share = -(-len(texts) // columns)
        blocks = [
            (n * width / columns, lines(texts[n * share :][:share], style.small, width / columns - 10))
            for n in range(columns)
        ]
        name = [issuer.party.name] * habits.chance("back names issuer", 0.5)
        content = stack(
            lines([*name, issuer.label("terms")], habits.pick("back title", (style.bold, style.display)), width),
            Strip(10),
            beside(*blocks),
        )
    elif subject == "advertising":
        large = Pen(style.display.font, style.body.size * 2.2, style.accent)
        words = [author.boilerplate("trade", 2), issuer.party.website, issuer.party.phone]
        content = stack(
            Strip(60),
            lines([issuer.topic.name], large, width, CENTRE),
            Strip(30),
            lines(words, style.body, width, CENTRE),
        )
    else:
        logo = lines(
            [issuer.party.name, issuer.party.website], replace(style.display, colour=(0.6, 0.6, 0.6)), width, CENTRE
        )
        content = stack(*[logo, Strip(80)] * int(style.paper[1] // 140))
    return PrintedPage(style.paper, (Placed(style.left, style.top, content),), "back")
