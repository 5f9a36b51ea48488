"""Candidates for the document's own number."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from model.fields.candidates import (
    Candidate,
    Label,
    kind_group,
    label_ending,
    label_meanings,
    labels_of,
    nothing,
    place,
    plain,
    shape_of,
    step,
)
from model.fields.layout import PageCells, ReadCell
from model.fields.meanings import JOINING, KIND_NAMES, Meanings, read, word_meanings
from model.fields.paper import Paper
from model.fields.printed_dates import MONTHS

_ANNOUNCING = frozenset({"number", "reference", "document", "case"}) | KIND_NAMES
_WANTED = _ANNOUNCING | {"account", "registration", "contact", "customer", "item", "payment"}
_SOMETHING_ELSE = (_WANTED - _ANNOUNCING) | {
    "supplier",
    "edition",
    "law",
    "street",
    "person",
    "third_party",
    "yours",
    "earlier",
}
_NEVER_ALONE = frozenset({"contact", "street", "registration", "account", "edition", "law"})
# The number after "Form" or "Data sheet" is that of a blank or a product.
_NUMBERED_BY_MODEL = frozenset({"form", "datasheet", "other"})
_TOKEN = re.compile(r"[A-Za-zÀ-ӿ\d]+(?:(?:[-/_.+]|(?<=\d) ?[/-] ?(?=\d))[A-Za-zÀ-ӿ\d]+)*")
_GLUED_LABEL = re.compile(r"(?:N[or]\.?|N[O°]\.|n[or]\.|č\.|Ref\.|[A-Za-zÀ-ž][a-zà-ž]{4,}\.?)(?=\d|(?<=\.)[A-Z])")
_NO_NUMBER = re.compile(r"\D+|\d+\.\d\d?|\d+(?:st|nd|rd|th|k?g|[cm]?m|x|ml|h)|Q[1-4]|\d{26,}")
_CODE = re.compile(r"(?=.{5})[A-Z\d][\w./ -]*\d\d[\w./-]*")
_SERIES = re.compile(r"(?<![^\s:#.])[A-Z]{1,4} $")
_MORE_GROUPS = re.compile(r"(?: \d{2,6}){1,3}")
_TELEPHONE = re.compile(r"(?:\d-)?(?:\d{3}[-.])?\d{3}[-.]\d{4}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERIOD = re.compile(r"(?:19|20)\d\d[-/](?:19|20)\d\d")
_MISREAD_ZERO = re.compile(r"(?<=\d\d)o(?![a-z])|(?<=\d)[oO](?=\d)")
_RUNS = re.compile(r"(.)(?=\1)")
_MOST_CANDIDATES, _MOST_IN_FULL, _LONGEST, _MOST_WORDS = 12, 40, 45, 5
# How many cells before its number a label can stand, in reading order.
_LABEL_REACH = 13
# As shares of the page's height. Lower down, a number needs a label, or a word that announces it in its own cell.
_LOWEST_UNLABELLED, _LOWEST_BESIDE = 0.3, 0.6
_SAME_ROW, _NEAR_A_DATE, _NEAR_THE_TITLE = 0.012, 0.035, 0.07


class Number(NamedTuple):
    """A span of a cell, with its label and the runner-up."""

    page: int
    cell: ReadCell
    start: int
    end: int
    label: Label
    other: Label


def reference_candidates(paper: Paper, kind: str, title: str) -> list[Candidate]:
    group, found = kind_group(kind), _labelled_numbers(paper)
    unread = ["scanned"] if paper.profile.scanned else []
    candidates = [nothing(f"in {group}", f"pages {step(paper.length, (2, 3, 6))}", *unread)]
    if not found:
        return candidates
    roles = {value.value: value.role for value in paper.profile.values}
    years = {dated.date.day_first[:4] for dated in paper.dates if dated.date.day_first}
    short_years = tuple(year[2:] for year in years)
    heading, title_words = paper.cell_of(title), {word for word in read(title).words if len(word) > 3}
    values = [one.cell.text[one.start : one.end] for one in found]
    values = list(map(_as_printed, values)) if unread else values
    keys = list(map(plain, values))
    counts, announced = Counter(keys), 0
    for number, ((page, cell, start, end, label, other), value, key) in enumerate(
        zip(found, values, keys, strict=True)
    ):
        layout, text = paper.layouts[page], cell.text
        stands = "whole cell" if end - start > len(text) - 3 else "ends cell" if end > len(text) - 2 else "in a phrase"
        if not start and text[end : end + 3] == " / ":
            stands = "whole cell"
        if start > 3 and label.side not in ("before", "none") and "number" not in cell.means:
            stands = "in a phrase"
        said, is_own = _label_features(label.side, tuple(label.words), label.means, kind, stands)
        role = roles.get(value, roles.get(value.rpartition(" ")[2]))
        features = [
            *place(cell, page),
            *said,
            *[f"other label {meaning}" for meaning in label_meanings(other.means, kind)],
            *_form_features(shape_of(value)),
            "no role" if role is None else f"role {role.name.lower()}",
            f"cell words {step(len(cell.words), (1, 4, 8))}",
        ]
        under, over = layout.below(cell), layout.above(cell, 3)
        from_title = abs(heading.bottom - cell.bottom) if heading and not page else 1
        flags = {
            f"announced {min(announced, 2)}": is_own,
            "after an announced number": announced and not is_own,
            "repeated": counts[key] > 1,
            "seen before": keys.index(key) < number,
            "holds the year": len(value) > 4 and any(map(value.__contains__, years)),
            "starts with the year": value.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ-/").startswith(short_years),
            "a year": _YEAR.fullmatch(value) or _PERIOD.fullmatch(value) or key.rstrip("0123456789") in MONTHS,
            "label as in the title": len(title_words.intersection(label.words)) > (kind in label.means),
            "in the title": cell is heading,
            "in the title's row": from_title < _SAME_ROW,
            "near the title": from_title < _NEAR_THE_TITLE,
            "code alone at the top": cell.top < 0.25 and stands == "whole cell" and value[0].isupper(),
            "starts with a kind": value[0].isalpha() and kind in read(value).means,
            "before a word": text[end + 1 : end + 2].isalpha(),
            "among numbers": text[end + 1 : end + 2].isdigit() or text[max(start - 2, 0) : start][:1].isdigit(),
            "in an address": "street" in cell.means,
            "cites a law": "law" in cell.means,
            "heads a column": under and shape_of(under.text) == shape_of(text),
            "under a title": over and kind in over.means and len(over.words) < 4 and not over.has_digit,
            "by a date": any(
                abs(one.cell.top - cell.top) < _NEAR_A_DATE for one in paper.dates[:3] if one.page == page
            ),
        }
        features += [name for name, holds in flags.items() if holds]
        candidates.append(Candidate(value, key, features, cell, label))
        announced += is_own
    return candidates


@lru_cache(maxsize=1 << 11)
def _label_features(
    side: str, words: tuple[str, ...], meant: Meanings, kind: str, stands: str
) -> tuple[list[str], bool]:
    """What a label says of its number, and whether that can only be the document's own."""
    means, is_announced = label_meanings(meant, kind), not meant.isdisjoint(_ANNOUNCING)
    if kind in _NUMBERED_BY_MODEL or (side != "before" and stands == "in a phrase"):
        means = ["a model or heading" if meaning == "own kind" else meaning for meaning in means]
    telling = [meaning for meaning in means if "kind" in meaning or meaning in _ANNOUNCING]
    # "Licence plate no." is not the document's number, though no list says what it is.
    unknown = sum(len(word) > 1 and word not in JOINING and not word_meanings(word) for word in words[-3:])
    is_own = bool(telling) and len(means) == len(telling) and "another kind" not in means
    features = [
        *[f"label {meaning}" for meaning in means],
        *[f"label {meaning} in {kind_group(kind)}" for meaning in telling],
        *[f"label word {word}" for word in words[-2:]],
        f"label is {'+'.join(means)}",
        f"label {side} {is_announced}",
        f"label words {min(len(words), 4)}",
        stands,
    ]
    if is_announced and words and words[-1].isascii():
        features.append(
            f"{'unknown' if unknown else 'known'} words {'with' if 'own kind' in means else 'without'} kind"
        )
    flags = {
        "not announced": not is_announced,
        "label for something else": not meant.isdisjoint(_SOMETHING_ELSE),
        "label apart from a phrase": side not in ("before", "none") and stands == "in a phrase",
        "only number and kind": is_own and not unknown,
    }
    return features + [name for name, holds in flags.items() if holds], is_own


@lru_cache(maxsize=1 << 10)
def _form_features(shape: str) -> list[str]:
    digits = shape.count("9")
    flags = {
        "starts with letters": shape[0].isalpha(),
        "has small letters": "a" in shape,
        "like a telephone number": _TELEPHONE.fullmatch(shape),
    }
    return [
        f"shape {_RUNS.sub('', shape)[:8]}",
        f"length {step(digits + shape.count('A') + shape.count('a'), (2, 3, 4, 6, 9, 13, 18))}",
        f"digits {step(digits, (2, 3))} {shape[0].isalpha()}",
        *[name for name, holds in flags.items() if holds],
    ]


def _as_printed(read: str) -> str:
    """OCR takes a capital I among capitals for a small l, and a zero among digits for an O."""
    return _MISREAD_ZERO.sub("0", read.replace("l", "I") if read.replace("l", "").isupper() else read)


def _labelled_numbers(paper: Paper) -> list[Number]:
    """Those that a label announces, and codes that stand alone near the top."""
    found = []
    for page, cell, start, end in _numbers(paper):
        layout, text = paper.layouts[page], cell.text
        short = end - start < 4 or _YEAR.fullmatch(text, start, end)
        if short and len(text) - end > 12 and "number" not in cell.means:
            continue
        if start > 1 and not _YEAR.fullmatch(text, start, end):
            start = _with_series(layout, cell, start, end)
        label, other = labels_of(layout, cell, start, end, _WANTED)
        if not label.means.isdisjoint(_ANNOUNCING):
            end = len(text) if _MORE_GROUPS.fullmatch(text, end) else end
        elif short or page or not (paper.is_full or _is_a_lone_code(cell, start, end, label)):
            continue
        found.append(Number(page, cell, start, end, label, other))
        if len(found) == (_MOST_IN_FULL if paper.is_full else _MOST_CANDIDATES):
            break
    return found


def _is_a_lone_code(cell: ReadCell, start: int, end: int, label: Label) -> bool:
    is_placed = cell.top <= _LOWEST_UNLABELLED and end >= len(cell.text) - 1
    return is_placed and label.means.isdisjoint(_NEVER_ALONE) and _CODE.fullmatch(cell.text, start, end) is not None


def _with_series(layout: PageCells, cell: ReadCell, start: int, end: int) -> int:
    """A few capitals between a label and the digits belong to the number, as in "No. AB 1234"."""
    series = _SERIES.search(cell.text, max(start - 5, 0), start) if cell.text[start - 2].isupper() else None
    if not series or not read(series[0]).means <= {"invoice", "order", "customer"}:
        return start
    label = labels_of(layout, cell, series.start(), end, _WANTED)[0]
    belongs = label.means & _ANNOUNCING and (label.side == "before" or series[0] != "PO ")
    return series.start() if belongs else start


def _numbers(paper: Paper) -> Iterator[tuple[int, ReadCell, int, int]]:
    """Each run of letters and digits that is no date, time or amount, with its page, cell and span."""
    dates: dict[ReadCell, list[tuple[int, int]]] = {}
    for _, cell, date in paper.dates:
        # "No. 2016/3/7" only looks like a date.
        said = label_ending("before", cell.text[: date.start]).means if "number" in cell.means else frozenset()
        if "number" not in said or not said <= _ANNOUNCING:
            dates.setdefault(cell, []).append((date.start, date.end))
    for page, layout in enumerate(paper.layouts):
        announced = -_LABEL_REACH
        for cell in layout.cells:
            if not cell.means.isdisjoint(_ANNOUNCING):
                announced = cell.index
            after = cell.index - announced
            if not cell.has_digit or (after and not paper.is_full and not _may_be_alone(cell, after, page)):
                continue
            for start, end in _tokens(cell.text):
                for first, last in dates.get(cell, ()):
                    if start < first - 3 < end and cell.text[first - 3 : first] in (" / ", " - "):
                        end = first - 3
                    elif (
                        first < end <= last + 1 and start < last and (first <= start or end - start < last - first + 2)
                    ):
                        break
                else:
                    yield page, cell, start, end


def _may_be_alone(cell: ReadCell, after_a_label: int, page: int) -> bool:
    """Whether a cell that announces no number may hold the document's, so many cells after one that does."""
    if len(cell.words) > _MOST_WORDS or (" " in cell.text and not cell.means.isdisjoint(_NEVER_ALONE)):
        return False
    if cell.top > _LOWEST_BESIDE:
        return after_a_label == 1
    return after_a_label < _LABEL_REACH or (not page and cell.top < _LOWEST_UNLABELLED)


@lru_cache(maxsize=1 << 11)
def _tokens(text: str) -> list[tuple[int, int]]:
    spans = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if end - start > _LONGEST or _NO_NUMBER.fullmatch(match[0]):
            continue
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        if (after[:1] in ",:'’" and after[1:].isdigit()) or (before[-1:] in ",:'’" and before[:-1].isdigit()):
            continue
        if not ("%" in after or "$" in before or "€" in before + after or "@" in before + after):
            glued = _GLUED_LABEL.match(match[0])
            spans.append((start + (glued.end() if glued else 0), end))
    return spans
