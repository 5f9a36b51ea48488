"""Cues from a first pass over the bundle: how each page compares with the pages and documents found there."""

from functools import cached_property

import numpy as np

from model.arrays import Floats
from model.cues.evidence import Columns, Evidence, named
from model.cues.similarity import WINDOW, Likeness, local_mean, shifted

PICTURES = ("upper", "page")
_PLAIN, _RARE = ("placed_rows", "upper_words", "footer_words", "header_words"), ("words", "identifiers", "typefaces")
_HEADINGS = ("heading_style", "heading_place", "first_rows", "heading_rank")
COMPARISONS = (*_PLAIN, *PICTURES, *_RARE, *_HEADINGS, "header_meaning")
_OF_FIRST_PAGES = (*_PLAIN, *PICTURES, *_HEADINGS[:3], "header_meaning")
_SHARPNESS = 12


def comparisons(bundle: Evidence) -> Floats:
    """Comparisons x pages x window: all that the second pass needs of the pages."""
    plain = [bundle.overlap[name].plain.ahead for name in _PLAIN]
    pictures = [bundle.pictures[name].ahead.clip(0) for name in PICTURES]
    rare = [np.sqrt(bundle.overlap[name].rare.ahead) for name in _RARE]
    headings = [bundle.headings[name].ahead for name in _HEADINGS]
    return np.stack([*plain, *pictures, *rare, *headings, bundle.meanings["header"].ahead.clip(0) ** 2])


class FirstPass:
    """Arrays over pages x neighbours hold the WINDOW pages behind, nearest first, and then the WINDOW ahead."""

    def __init__(self, compared: Floats, logits: Floats) -> None:
        self.cuts = (1 / (1 + np.exp(-logits.clip(-20, 20)))).astype(np.float32)
        self.opens, self.closes = np.insert(self.cuts, 0, 1), np.append(self.cuts, np.float32(1))
        self.alike = {
            name: np.hstack([Likeness(ahead).behind, ahead]) for name, ahead in zip(COMPARISONS, compared, strict=True)
        }
        steps = np.arange(1, WINDOW + 1)
        self._neighbours = np.arange(len(self.opens))[:, None] + np.concatenate([-steps, steps])
        self.present = (self._neighbours >= 0) & (self._neighbours < len(self.opens))

    def around(self, values: Floats) -> Floats:
        return values[self._neighbours.clip(0, len(values) - 1)] * self.present

    @cached_property
    def in_left_document(self) -> Floats:
        """For each boundary: the chance that each page behind its right page is in its left page's document."""
        return _unbroken(self.around(self.opens)[1:, :WINDOW])

    @cached_property
    def in_right_document(self) -> Floats:
        return _unbroken(self.around(self.closes)[:-1, WINDOW:])


def _unbroken(ends: Floats) -> Floats:
    return np.cumprod(np.hstack([np.ones_like(ends[:, :1]), 1 - ends[:, :-1]]), axis=1)


def _resemblance(first: FirstPass, role: Floats, pages: slice, names: tuple[str, ...]) -> dict[str, Floats]:
    """How far pages resemble those that have a role, against those that do not."""
    has_role, present = first.around(role)[pages], first.present[pages]
    columns: dict[str, Floats] = {}
    for name in names:
        alike = first.alike[name][pages]
        attention = np.exp(_SHARPNESS * alike) * present
        best, other = (alike * has_role).max(axis=1), (alike * (1 - has_role)).max(axis=1)
        voted = (attention * (has_role - 0.5)).sum(axis=1) / (attention.sum(axis=1) + np.exp(_SHARPNESS * 0.3))
        columns |= named(name, {"best": best, "other": other, "lead": best - other, "voted": voted})
    return columns


def resembles_a_first_page(first: FirstPass) -> Columns:
    """The page resembles another document's first page."""
    columns = _resemblance(first, first.opens, slice(1, None), _OF_FIRST_PAGES)
    return {"claim": 0.4 + np.maximum(columns["placed_rows_lead"], columns["upper_words_lead"]), **columns}


def resembles_a_last_page(first: FirstPass) -> Columns:
    """The page before resembles another document's last page."""
    columns = _resemblance(first, first.closes, slice(-1), ("placed_rows", "footer_words", "page"))
    return {"claim": 0.4 + columns["placed_rows_lead"], **columns}


def documents_differ(first: FirstPass) -> Columns:
    """The page has little in common with the whole document before it."""
    starts_left_document = first.in_left_document * first.around(first.opens)[1:, :WINDOW]
    columns = {}
    for name, alike in first.alike.items():
        behind, ahead = alike[1:, :WINDOW], alike[:-1, WINDOW:]
        columns[f"{name}_to_left_document"] = (behind * first.in_left_document).max(axis=1)
        columns[f"{name}_to_its_first_page"] = (behind * starts_left_document).sum(axis=1)
        columns[f"{name}_to_right_document"] = (ahead * first.in_right_document).max(axis=1)
    return {"claim": 0.9 - columns["words_to_left_document"], **columns}


def fits_the_cuts_nearby(first: FirstPass) -> Columns:
    """A cut here fits the lengths of the documents around it."""
    left, right = np.log(first.in_left_document.sum(axis=1)), np.log(first.in_right_document.sum(axis=1))
    rate = local_mean(first.cuts)
    return {
        "claim": rate,
        "left_opens": first.opens[:-1],
        "right_closes": first.closes[1:],
        "two_before": shifted(first.opens, 1)[:-1],
        "two_after": shifted(first.closes, -1)[1:],
        "left_length": left,
        "right_length": right,
        "above_usual": first.cuts - rate,
    }
