"""A whole run: its documents' pages, with backs, page numbers and stamps."""

from dataclasses import replace
from datetime import date
from random import Random

from training.generator.author import Author, Job
from training.generator.issuer import Issuer, draw_issuer
from training.generator.language import Language
from training.generator.marks import CENTRE, LEFT, RIGHT, Text
from training.generator.pages import PrintedPage
from training.generator.parties import Party
from training.generator.runs.backs import printed_back
from training.generator.runs.form import form_pages
from training.generator.runs.lookalikes import record_list
from training.generator.runs.plan import fill_run, run_label
from training.generator.stamps import Documents, bates_numbers
from training.generator.style import Style, draw_style

_KINDS = {
    "payslip": 6,
    "invoice": 6,
    "statement": 4,
    "letter": 2,
    "form": 4,
    "notice": 1,
    "reminder": 1,
    "credit_note": 1,
}
_TILL_ROLL = (250.0, 640.0)


def print_run(language: Language, rng: Random) -> tuple[Documents, list[str]]:
    """The documents and their kinds. One bundle in five is a single document, or a few from different issuers."""
    if (shape := rng.random()) < 0.8:
        return _one_issuer(draw_issuer(language, rng), rng.choice((2, 3, 4, 5, 6, 8, 12)), rng)
    if shape < 0.92:
        issuer = draw_issuer(language, rng)
        style = draw_style(issuer, tabular=True)
        pages = record_list(_author(issuer, "report", issuer.party, rng.getrandbits(32)), style, rng)
        return _numbered([pages], style, issuer.habits.pick("numbering", ("none", "none", "own"))), ["report"]
    runs = [_one_issuer(draw_issuer(language, rng), 1, rng) for _ in range(rng.choice((1, 3, 4, 5)))]
    return [documents[0] for documents, _ in runs], [kinds[0] for _, kinds in runs]


def _author(issuer: Issuer, kind: str, recipient: Party, seed: int) -> Author:
    return Author(Job(issuer, kind, recipient, 1000 + seed % 9000, date(2021, 3, 30), 1, seed))


def _one_issuer(issuer: Issuer, count: int, rng: Random) -> tuple[Documents, list[str]]:
    habits = issuer.habits
    kind, style = habits.weighted("run kind", _KINDS), draw_style(issuer, tabular=True)
    backs = habits.weighted("backs", {"none": 15, "every sheet": 3, "last sheet": 2})
    till = kind == "invoice" and habits.chance("till roll", 0.15)
    if till:
        pen = replace(style.small, size=6.5)
        style = replace(
            style,
            paper=_TILL_ROLL,
            left=10,
            right=10,
            body=pen,
            small=pen,
            bold=replace(style.bold, size=6.5),
            display=replace(style.bold, size=10),
        )
        backs = habits.pick("till backs", ("none", "every sheet"))
    documents = []
    # One long document that repeats its heading on every page looks just like a run.
    is_long = count > 1 and habits.chance("one long document", 0.12)
    for filled in fill_run(issuer, kind, count := 1 if is_long else count, rng):
        if is_long:
            filled = replace(filled, pages=rng.randint(2, 4))
        if kind == "notice":
            filled = replace(filled, keys=(), details=(), seed=rng.getrandbits(32))
        author = _author(issuer, kind, filled.recipient, filled.seed)
        documents.append(form_pages(author, replace(filled, pages=1) if till or kind == "notice" else filled, style))
    documents = _numbered(
        documents, style, habits.weighted("numbering", {"none": 7, "own": 5, "through": 5, "always one": 2})
    )
    if backs != "none":
        back = printed_back(_author(issuer, kind, issuer.party, 0), style)
        documents = [
            [side for page in pages for side in (page, back)] if backs == "every sheet" else [*pages, back]
            for pages in documents
        ]
    if (stamp := rng.random()) < 0.1:
        documents = bates_numbers(documents, rng)
    elif stamp < 0.2:
        label, serial = run_label(issuer, "sheet"), iter(range(rng.randrange(100, 10**6), 10**7))
        documents = [
            [_with_text(page, f"{label} {next(serial)}", style, LEFT, at_top=True) for page in pages]
            for pages in documents
        ]
    return documents, [kind] * count


def _numbered(documents: Documents, style: Style, numbering: str) -> Documents:
    if numbering == "none":
        return documents
    issuer = style.issuer
    page, of = issuer.label("page"), issuer.label("of")
    pattern = issuer.habits.pick(
        "pattern", (*[f"{page} {{0}} {of} {{1}}"] * 3, f"{page} {{0}}/{{1}}", f"{page} {{0}}", "{0} / {1}", "{0}")
    )
    align, at_top = (
        issuer.habits.pick("number side", (CENTRE, RIGHT, RIGHT)),
        issuer.habits.chance("number on top", 0.25),
    )
    total, through = sum(map(len, documents)), iter(range(1, 10**6))

    def printed(number: int, length: int) -> str:
        return pattern.format(
            *{"own": (number, length), "through": (next(through), total), "always one": (1, 1)}[numbering]
        )

    return [
        [
            _with_text(one, printed(number, len(pages)), style, align, at_top=at_top)
            for number, one in enumerate(pages, 1)
        ]
        for pages in documents
    ]


def _with_text(page: PrintedPage, words: str, style: Style, align: float, *, at_top: bool) -> PrintedPage:
    x = style.left + (page.size[0] - style.left - style.right) * align
    y = max(style.top - 10, 18) if at_top else page.size[1] - style.bottom + 10
    return replace(page, marks=(*page.marks, Text(x, y, words, style.small, align)))
