"""Which documents a bundle holds: a print run, a mix of issuers, or one long document."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from training.generator.author import Job
from training.generator.issuer import draw_issuer
from training.generator.kinds import KINDS
from training.generator.language import Language
from training.generator.parties import Party, draw_party

_LONG_KINDS = ("report", "report", "contract", "contract", "statement", "invoice", "minutes", "letter")
_SALES_KINDS = ("invoice", "invoice", "credit_note", "delivery_note", "quote", "reminder")
_FORM_LETTER_KINDS = ("invoice", "credit_note", "order", "delivery_note", "reminder", "payslip", "letter", "contract")


def draw_jobs(language: Language, rng: Random) -> list[Job]:
    shape = rng.random()
    if shape < 0.08:
        return [replace(new_job(language, rng.choice(_LONG_KINDS), rng), pages=rng.uniform(4, 16))]
    count = rng.randint(2, 8)
    if shape < 0.56:
        return _print_run(new_job(language, _kind(rng), rng), count, rng)
    jobs = [new_job(language, _kind(rng), rng) for _ in range(count)]
    if rng.random() < 0.4:
        # One office's incoming post: every document names the same recipient.
        return [replace(job, recipient=jobs[0].recipient) if job.kind != "payslip" else job for job in jobs]
    return jobs


def _print_run(first: Job, count: int, rng: Random) -> list[Job]:
    one_recipient = rng.random() < 0.3
    same_wording = first.kind in _FORM_LETTER_KINDS and rng.random() < 0.3
    if same_wording and rng.random() < 0.6:
        first = replace(first, pages=0.45)
    fixed_length = same_wording or first.kind == "form" or rng.random() < 0.15
    days_apart = rng.choice((7, 30, 31)) if one_recipient else rng.choice((0, 0, 1, 9))
    serial_step = rng.choice((1, 1, 40))
    kinds = _SALES_KINDS if first.kind in _SALES_KINDS and rng.random() < 0.2 else (first.kind,)
    jobs = [first]
    for _ in range(count - 1):
        last = jobs[-1]
        jobs.append(
            replace(
                last,
                kind=rng.choice(kinds),
                recipient=last.recipient if one_recipient else _recipient(first.issuer.locale, first.kind, rng),
                serial=last.serial + rng.randint(1, serial_step),
                day=last.day + timedelta(days_apart),
                pages=last.pages if fixed_length else _length(first.kind, rng),
                seed=last.seed if same_wording else rng.getrandbits(64),
            )
        )
    return jobs


def new_job(language: Language, kind: str, rng: Random) -> Job:
    issuer = draw_issuer(language, rng)
    return Job(
        issuer=issuer,
        kind=kind,
        recipient=_recipient(issuer.locale, kind, rng),
        serial=int(10 ** rng.uniform(1, 6)),
        day=date(2004, 1, 1) + timedelta(rng.randrange(8000)),
        pages=_length(kind, rng),
        seed=rng.getrandbits(64),
    )


def _kind(rng: Random) -> str:
    return rng.choices(list(KINDS), [kind.share for kind in KINDS.values()])[0]


def _length(kind: str, rng: Random) -> float:
    return KINDS[kind].pages * min(3, rng.lognormvariate(-0.2, 0.6))


def _recipient(locale: str, kind: str, rng: Random) -> Party:
    return draw_party(locale, rng, company=kind != "payslip" and rng.random() < 0.6)
