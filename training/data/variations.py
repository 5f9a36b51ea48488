"""Changes to composed bundles that turn ordinary documents into the hard cases of real paper."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from model.page.label_roles import Role
from model.page.numbering import PageNumber
from model.page.profile import Profile
from training.data.documents import DocumentPages


class _Style(NamedTuple):
    has_total: bool
    labelled: bool
    top: float


_STAMPS = (_Style(True, True, 0.02),)
_FOOTERS = (_Style(True, True, 0.95), _Style(False, True, 0.95), _Style(False, False, 0.94))
_KNOWN_ROLES = (Role.DOCUMENT, Role.RECIPIENT, Role.REFERENCE)


def varied(papers: list[DocumentPages], rng: random.Random) -> list[DocumentPages]:
    draw = rng.random()
    if draw < 0.2:
        papers = _unnumbered(_first_pages(papers, rng))
    elif draw < 0.33:
        papers = _unnumbered(papers)
    elif draw < 0.43:
        # Only a fax or a stamp numbers the paper of several issuers through.
        styles = _STAMPS + _FOOTERS * (len({paper.source.issuer for paper in papers}) == 1)
        papers = _numbered_through(_first_pages(papers, rng) if rng.random() < 0.4 else papers, rng.choice(styles))
    return _with_unknown_labels(papers) if rng.random() < 0.15 else papers


def _first_pages(papers: list[DocumentPages], rng: random.Random) -> list[DocumentPages]:
    """Keeping only most documents' first page makes a run of one-page documents from any template."""
    lengths = [1 if rng.random() < 0.7 else len(paper.profiles) for paper in papers]
    return [
        replace(paper, profiles=paper.profiles[:n], vectors=paper.vectors[:n])
        for paper, n in zip(papers, lengths, strict=True)
    ]


def _unnumbered(papers: list[DocumentPages]) -> list[DocumentPages]:
    return [replace(paper, profiles=[replace(page, page_numbers=()) for page in paper.profiles]) for paper in papers]


def _numbered_through(papers: Sequence[DocumentPages], style: _Style) -> list[DocumentPages]:
    """Page numbers that run through all the documents, as those of a mail merge, a print run or a fax do."""
    count = sum(len(paper.profiles) for paper in papers)
    total, labelled, top = count * style.has_total, style.labelled, style.top
    numbers = iter(range(1, count + 1))

    def numbered(page: Profile) -> Profile:
        # A stamp is added to the page's own numbers; a footer replaces them.
        own = page.page_numbers if top < 0.1 else ()
        return replace(page, page_numbers=(PageNumber(next(numbers), total, labelled, top), *own))

    return [replace(paper, profiles=list(map(numbered, paper.profiles))) for paper in papers]


def _with_unknown_labels(papers: list[DocumentPages]) -> list[DocumentPages]:
    """As in a language for which there is no word list."""

    def unknown(page: Profile) -> Profile:
        values = (found._replace(role=Role.UNKNOWN) if found.role in _KNOWN_ROLES else found for found in page.values)
        return replace(page, values=tuple(values))

    return [replace(paper, profiles=list(map(unknown, paper.profiles))) for paper in papers]


def enclosing(papers: Sequence[DocumentPages], rng: random.Random) -> DocumentPages:
    """One document made of several, held together by page numbers alone, as a filing is with its enclosures."""
    pages = [page for paper in _numbered_through(papers, rng.choice(_STAMPS + _FOOTERS)) for page in paper.profiles]
    return replace(papers[0], profiles=pages, vectors=np.concatenate([paper.vectors for paper in papers]))


def with_backs(papers: list[DocumentPages], prose: DocumentPages, rng: random.Random) -> list[DocumentPages]:
    """One page of `prose` on the back of every sheet, or of each document's last."""
    index, every_sheet = rng.randrange(len(prose.profiles)), rng.random() < 0.6
    back = replace(prose.profiles[index], page_numbers=(), size=papers[0].profiles[0].size)
    backed = []
    for paper in papers:
        count = len(paper.profiles)
        order = [n for front in range(count) for n in (front, count)] if every_sheet else range(count + 1)
        pages, vectors = [*paper.profiles, back], np.concatenate([paper.vectors, prose.vectors[index : index + 1]])
        backed.append(replace(paper, profiles=[pages[n] for n in order], vectors=vectors[list(order)]))
    return backed
