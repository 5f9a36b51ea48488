"""A whole bundle, with its labels."""

import json
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from pathlib import Path
from random import Random

from training.generator.author import Author, Job
from training.generator.jobs import draw_jobs
from training.generator.kinds import KINDS
from training.generator.language import LANGUAGE_SHARES, Language, load_language
from training.generator.numbering import Numbering, draw_numbering
from training.generator.pages import PrintedPage, lay_out
from training.generator.plain_papers import plain_papers
from training.generator.render import render
from training.generator.runs.printing import print_run
from training.generator.stamps import (
    Documents,
    bates_numbers,
    continued_numbers,
    fax_headers,
    office_stamp,
    running_numbers,
)
from training.generator.style import draw_style

_RUN_SHARE, _PLAIN_SHARE = 0.5, 0.1


@dataclass(frozen=True)
class GeneratedBundle:
    """`ranges` are half-open and tile the pages; `kinds` has one entry for each."""

    pdf: bytes
    ranges: tuple[tuple[int, int], ...]
    kinds: tuple[str, ...]
    language: str


def generate_bundle(seed: int, index: int) -> GeneratedBundle:
    """The same bytes for the same arguments, and new issuers and layouts for any others.

    Faker and the embedded fonts keep state within a process: run this in parallel with processes, not threads.
    """
    rng = Random(f"{seed}/{index}")
    code = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))[0]
    is_run = Random(f"{seed}/{index}/run").random() < _RUN_SHARE
    is_plain = Random(f"{seed}/{index}/plain").random() < _PLAIN_SHARE
    documents, kinds = (plain_papers if is_plain else print_run if is_run else _print_jobs)(load_language(code), rng)
    ranges = tuple(pairwise(accumulate(map(len, documents), initial=0)))
    return GeneratedBundle(render(chain.from_iterable(documents)), ranges, tuple(kinds), code)


def _print_jobs(language: Language, rng: Random) -> tuple[Documents, list[str]]:
    jobs = draw_jobs(language, rng)
    stamp = rng.choices(("none", "bates", "fax", "running numbers"), (82, 7, 6, 5))[0]
    own_numbers = stamp != "running numbers" or rng.random() < 0.3
    documents = [_print(job, rng, numbered=own_numbers) for job in jobs]
    if stamp == "bates":
        documents = bates_numbers(documents, rng)
    elif stamp == "fax":
        documents = fax_headers(documents, jobs[0].issuer, max(job.day for job in jobs), rng)
    elif stamp == "running numbers":
        documents = running_numbers(documents, jobs[0].issuer, rng)
    elif jobs[0].issuer is jobs[-1].issuer and len(jobs) > 1 and rng.random() < 0.08:
        documents = continued_numbers(documents, draw_numbering(jobs[0].issuer))
    return documents, [job.kind for job in jobs]


def write_bundle(folder: Path, seed: int, index: int) -> None:
    """Add `SEED-INDEX.pdf` and `SEED-INDEX.json` to a labelled folder."""
    bundle = generate_bundle(seed, index)
    name = f"{seed}-{index:05}"
    labels = {"ranges": bundle.ranges, "kinds": bundle.kinds, "issuer": f"generated-{name}"}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.pdf").write_bytes(bundle.pdf)
    (folder / f"{name}.json").write_text(json.dumps(labels) + "\n", encoding="utf-8")


def _print(job: Job, rng: Random, *, numbered: bool) -> list[PrintedPage]:
    draft = KINDS[job.kind].write(Author(job))
    style = draw_style(job.issuer, tabular=draft.opening == "business")
    sheets = lay_out(draft, style, draw_numbering(job.issuer) if numbered else Numbering())
    return office_stamp(sheets, job.issuer, rng) if rng.random() < 0.05 else sheets
