"""Generated documents with their true fields, each from an issuer of its own."""

from dataclasses import replace
from random import Random

from training.fields.labels import Truth
from training.generator.author import Author, Job
from training.generator.jobs import draw_jobs
from training.generator.kinds import KINDS
from training.generator.language import LANGUAGE_SHARES, load_language
from training.generator.numbering import draw_numbering
from training.generator.pages import PrintedPage, lay_out
from training.generator.stamps import office_stamp
from training.generator.style import draw_style

# Only the first pages are looked at, so longer documents would be made in vain.
_LONGEST_PAGES = 1.2
_KINDS = {"reminder": "letter", "email": "letter", "memo": "letter", "price_list": "other", "notice": None}
_STAMPED = 0.2


def draw_job(rng: Random) -> Job:
    """Every kind and language is as likely as another."""
    job = draw_jobs(load_language(rng.choice(list(LANGUAGE_SHARES))), rng)[0]
    return replace(job, kind=rng.choice(["invoice", *KINDS]), pages=rng.uniform(0.5, _LONGEST_PAGES))


def generated_document(job: Job, rng: Random) -> tuple[list[PrintedPage], Truth]:
    """Some templates do not print every field that is given here."""
    author = Author(job)
    draft = KINDS[job.kind].write(author)
    style = draw_style(job.issuer, tabular=draft.opening == "business")
    pages = lay_out(draft, style, draw_numbering(job.issuer))
    truth = {
        "issuer": job.issuer.party.name,
        "date": job.day.isoformat(),
        "reference": author.reference.lstrip("#"),
        "title": draft.subject if draft.opening == "letter" else draft.title,
    }
    if kind := _KINDS.get(job.kind, job.kind):
        truth["kind"] = kind
    return office_stamp(pages, job.issuer, rng) if rng.random() < _STAMPED else pages, truth
