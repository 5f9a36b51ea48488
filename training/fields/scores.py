"""Whether a field is right, and the figures for many."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import repeat
from typing import Any

from rich.table import Table

from model.fields.candidates import plain
from model.fields.finder import FIELDS
from model.fields.heads import Choice
from model.fields.legal_forms import is_same_start, name_key
from training.fields.labels import Truth

_ALIKE = 0.85


def is_right(name: str, given: str, true: str | None, *, strictly: bool = False) -> bool:
    """Case, punctuation and a legal form do not count. Nor, in a name or title, do a few misread letters; and unless
    `strictly`, one may start with the other, as "Acme" and "Acme Tools" do."""
    if true is None:
        return False
    if name in ("kind", "date"):
        return given == true
    if name == "reference":
        return plain(given).lstrip("0") == plain(true).lstrip("0")
    one, other = sorted(map(name_key if name == "issuer" else plain, (given, true)), key=len)
    if one == other or (not strictly and is_same_start(one, other)):
        return True
    return len(one) >= _ALIKE * len(other) - 1 and SequenceMatcher(None, one, other).ratio() >= _ALIKE


def field_figures(
    answers: Iterable[tuple[Mapping[str, Choice], Truth]], weights: Iterable[float] | None = None
) -> dict[str, dict[str, Any]]:
    """For each field that has labels. An answer is the fields that a document was given, and its true ones.

    `weights` apply to the shares, and not to the counts.
    """
    weighed, figures = list(zip(answers, weights or repeat(1.0), strict=False)), {}
    for name in FIELDS:
        known = [(given.get(name), truth[name], weight) for (given, truth), weight in weighed if name in truth]
        printed = [weight for _, true, weight in known if true is not None]
        judged = [
            (one.probability, is_right(name, one.value, true), weight)
            for one, true, weight in known
            if one and one.value
        ]
        given, right = sum(weight for *_, weight in judged), [weight for _, hit, weight in judged if hit]
        if known:
            figures[name] = {
                "labelled": len(known),
                "printed": len(printed),
                "given": len(judged),
                "right": len(right),
                "recall": sum(right) / sum(printed) if printed else None,
                "precision": sum(right) / given if judged else None,
                "mean_confidence": sum(chance * weight for chance, _, weight in judged) / given if judged else None,
            }
    return figures


def is_error(given: Choice | None, true: str | None) -> bool:
    """Whether a person who wants it spelt as `true` would have to change it."""
    value = given.value if given else None
    return plain(value) != plain(true) if value and true else value != true


def fields_table(title: str, figures: Mapping[str, Mapping[str, Any]]) -> Table:
    shares: Sequence[str] = ("recall", "precision", "mean_confidence")
    table = Table("field", "printed", "given right", "right, of those given", "mean confidence", title=title)
    for name, own in figures.items():
        table.add_row(name, str(own["printed"]), *("" if own[key] is None else f"{own[key]:.1%}" for key in shares))
    return table
