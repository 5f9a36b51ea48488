"""The fields of a bundle's documents: the one path that serving and evaluation both take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from model.content_pages import is_content
from model.fields.dates import shown_order
from model.fields.finder import FIELDS, NOTHING, FieldFinder, Guesses, sure
from model.fields.heads import Choice
from model.fields.paper import Paper
from model.page.profile import Profile
from model.second_look import first_page_needs_reading
from model.values import DateOrder, Document

Profiles = Sequence[Profile] | Mapping[int, Profile]


class Found(NamedTuple):
    """`read_again` is a scanned page that, read in full, would tell more."""

    guesses: Guesses
    read_again: int | None = None


def find_fields(
    profiles: Profiles, parts: Sequence[Sequence[int]], finder: FieldFinder, date_order: DateOrder = DateOrder.AUTO
) -> list[Found]:
    """`parts` lists the pages of each document."""
    found, open_orders, orders = [], {}, dict[str | None, set[DateOrder]]()
    for index, part in enumerate(parts):
        paper, first = paper_of(profiles, part)
        guesses = finder.guess(paper, date_order)
        unread = first_page_needs_reading(profiles[first], _given(guesses, "kind"), sure(guesses))
        found.append(Found(guesses, first if unread else None))
        if shown := shown_order(paper):
            orders.setdefault(_given(guesses, "issuer"), set()).add(shown)
        elif any(dated.date.is_ambiguous for dated in paper.dates):
            open_orders[index] = paper
    # One issuer writes all its dates alike, so its 25/03 settles its 04/03.
    for index, paper in open_orders.items() if date_order is DateOrder.AUTO else ():
        guesses = found[index].guesses
        if (issuer := _given(guesses, "issuer")) and len(orders.get(issuer, ())) == 1:
            guesses["date"] = finder.date(paper, guesses["kind"].value or "", *orders[issuer])
    return found


def paper_of(profiles: Profiles, part: Sequence[int]) -> tuple[Paper, int]:
    """What is looked at of a document, and the index of its first page that is neither blank nor a separator."""
    content = [page for page in part if is_content(profiles[page])]
    if not content:
        return Paper([replace(profiles[part[0]], cells=())], 1), part[0]
    return Paper([profiles[page] for page in content[:2]], len(content)), content[0]


def with_stated(guesses: Guesses, stated: Mapping[str, str]) -> Guesses:
    """An electronic invoice's own word is certain."""
    return guesses | {name: Choice(value, 1.0) for name, value in stated.items()}


def with_fields(document: Document, guesses: Guesses) -> Document:
    given = sure(guesses)
    values = {name: given[name].value if name in given else None for name in FIELDS}
    confidences = {name: round(guess.probability, 4) for name, guess in given.items()}
    return replace(document, field_confidence=confidences, **values)  # type: ignore[arg-type]


def _given(guesses: Guesses, name: str) -> str | None:
    return sure(guesses).get(name, NOTHING).value
