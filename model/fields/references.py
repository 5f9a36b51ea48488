"""Candidates for the document's own number."""

import re
from collections import Counter
from collections.abc import Iterator

from model.fields.candidates import (
    Candidate,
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
from model.fields.layout import Cell
from model.fields.meanings import KINDS, meanings
from model.fields.paper import Paper

_KINDS = frozenset(KINDS)
_ANNOUNCING = frozenset({"number", "reference", "document", "case"}) | _KINDS
_WANTED = _ANNOUNCING | {"account", "registration", "contact", "customer", "item", "payment"}
_TOKEN = re.compile(r"[A-Za-zÀ-ӿ\d]+(?:(?:[-/_.+]|(?<=\d) ?[/-] ?(?=\d))[A-Za-zÀ-ӿ\d]+)*")
_DIGIT = re.compile(r"\d")
_GLUED_LABEL = re.compile(r"(?:N[or]\.?|N[O°]\.|n[or]\.|č\.|Ref\.|[A-Za-zÀ-ž][a-zà-ž]{4,}\.?)(?=\d|(?<=\.)[A-Z])")
_QUANTITY = re.compile(r"\d+\.\d\d?|\d+(?:st|nd|rd|th|k?g|[cm]?m|x|ml|h)")
_SERIES = re.compile(r"(?<![^\s:#.])[A-Z]{1,5} $")
_MORE_GROUPS = re.compile(r"(?: \d{2,6}){1,3}")
_TELEPHONE = re.compile(r"(?:\d-)?(?:\d{3}[-.])?\d{3}[-.]\d{4}")
_SOMETHING_ELSE = frozenset(
    {
        "account",
        "registration",
        "contact",
        "customer",
        "supplier",
        "item",
        "payment",
        "edition",
        "law",
        "street",
        "revised",
    }
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_MISREAD_ZERO = re.compile(r"(?<=\d\d)o(?![a-z])|(?<=\d)[oO](?=\d)")
_RUNS = re.compile(r"(.)\1+")
_MOST_CANDIDATES, _LONGEST = 30, 45


def reference_candidates(paper: Paper, kind: str, title: str) -> list[Candidate]:
    group, found = kind_group(kind), []
    roles = {value.value: value.role.name.lower() for value in paper.profile.values}
    for page, cell, start, end in _numbers(paper):
        layout, value = paper.layouts[page], cell.text[start:end]
        short = len(value) < 4 or bool(_YEAR.fullmatch(value))
        if short and len(cell.text) - end > 12 and "number" not in cell.means:
            continue
        series = _SERIES.search(cell.text, 0, start)
        if series and value[0].isdigit() and meanings(series[0].lower()) <= {"invoice", "order"}:
            with_series = labels_of(layout, cell, series.start(), end, _WANTED)
            # A few capitals between a label and the digits belong to the number, as in "No. AB 1234".
            if with_series[0].means & _ANNOUNCING and (with_series[0].side == "before" or series[0][:-1] != "PO"):
                start, value = series.start(), cell.text[series.start() : end]
        label, other = labels_of(layout, cell, start, end, _WANTED)
        if not label.means.isdisjoint(_ANNOUNCING) and (groups := _MORE_GROUPS.fullmatch(cell.text, end)):
            end, value = groups.end(), cell.text[start:]
        if (short or page) and label.means.isdisjoint(_ANNOUNCING):
            continue
        found.append((page, cell, start, end, value, label, other))
        if len(found) == _MOST_CANDIDATES:
            break
    counts = Counter(plain(one[4]) for one in found)
    years = {dated.date.day_first[:4] for dated in paper.dates if dated.date.day_first}
    heading = next((cell for cell in paper.first.cells if title and cell.text.startswith(title[:20])), None)
    candidates, announced, seen = [], 0, set()
    for page, cell, start, end, value, label, other in found:
        value = _as_printed(value) if paper.profile.scanned else value
        layout, key = paper.layouts[page], plain(value)
        means, shape = label_meanings(label, kind), shape_of(value)
        is_announced = not label.means.isdisjoint(_ANNOUNCING)
        telling = [meaning for meaning in means if "kind" in meaning or meaning in _ANNOUNCING]
        under, over = layout.below(cell), layout.above(cell, 3)
        features = [
            *place(cell, page),
            *(f"label {meaning}" for meaning in means),
            *(f"label {meaning} in {group}" for meaning in telling),
            *(f"other label {meaning}" for meaning in label_meanings(other, kind)),
            *(f"label word {word}" for word in label.words[-2:]),
            f"label is {'+'.join(means)}",
            f"label {label.side} {is_announced}",
            f"label words {min(len(label.words), 4)}",
            f"role {roles.get(value)}",
            f"shape {_RUNS.sub(_first, shape)[:8]}",
            f"length {step(len(key), (2, 3, 4, 6, 9, 13, 18))}",
            f"digits {step(shape.count('9'), (2, 3))} {value[0].isalpha()}",
            f"cell words {step(len(cell.words), (1, 4, 8))}",
            f"announced {min(announced, 3)}" if is_announced else "not announced",
        ]
        flags = {
            "repeated": counts[key] > 1,
            "seen before": key in seen,
            "holds the year": len(value) > 4 and any(year in value for year in years),
            "starts with the year": any(
                value.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ-/").startswith(year[2:]) for year in years
            ),
            "label for something else": label.means & _SOMETHING_ELSE,
            "like a telephone number": _TELEPHONE.fullmatch(value),
            "in the title's row": not page and heading and abs(heading.bottom - cell.bottom) < 0.012,
            "near the title": not page and heading and abs(heading.bottom - cell.bottom) < 0.07,
            "code alone at the top": cell.top < 0.25
            and end - start == len(cell.text)
            and shape[0] == "A"
            and "99" in shape,
            "a year": _YEAR.fullmatch(value),
            "starts with a kind": value[0].isalpha() and kind in meanings(value.lower()),
            "starts with letters": value[0].isalpha(),
            "whole cell": end - start > len(cell.text) - 3,
            "ends cell": end > len(cell.text) - 2,
            "before a word": cell.text[end + 1 : end + 2].isalpha(),
            "among numbers": cell.text[end + 1 : end + 2].isdigit()
            or cell.text[max(start - 2, 0) : start][:1].isdigit(),
            "in an address": "street" in cell.means,
            "heads a column": under and shape_of(under.text) == shape_of(cell.text),
            "under a title": over and kind in over.means and len(over.words) < 4 and not over.has_digit,
            "by a date": any(abs(dated.cell.top - cell.top) < 0.035 for dated in paper.dates[:3] if dated.page == page),
            "only number and kind": is_announced and len(means) == len(telling),
        }
        candidates.append(
            Candidate(value, key, features + [name for name, holds in flags.items() if holds], cell, label)
        )
        announced += is_announced and len(means) == len(telling)
        seen.add(key)
    return [nothing(f"in {group}", f"pages {step(paper.length, (2, 3, 6))}"), *candidates]


def _as_printed(read: str) -> str:
    """OCR takes a capital I among capitals for a small l, and a zero among digits for an O."""
    return _MISREAD_ZERO.sub("0", read.replace("l", "I") if read.replace("l", "").isupper() else read)


def _first(run: re.Match[str]) -> str:
    return run[1]


def _numbers(paper: Paper) -> Iterator[tuple[int, Cell, int, int]]:
    """Each run of letters and digits that is no date, time or amount, with its page, cell and span."""
    dates: dict[int, list[tuple[int, int]]] = {}
    for dated in paper.dates:
        # "No. 2016/3/7" only looks like a date.
        if label_ending("before", dated.cell.text[: dated.date.start]).means != {"number"}:
            dates.setdefault(id(dated.cell), []).append((dated.date.start, dated.date.end))
    for page, layout in enumerate(paper.layouts):
        for cell in layout.cells:
            # Low on the page or in running text, only a number that says whose it is can be the document's.
            if not cell.has_digit or (
                (cell.top > 0.6 or len(cell.words) > 9) and cell.means.isdisjoint(_ANNOUNCING) and cell.words
            ):
                continue
            text = cell.text
            for match in _TOKEN.finditer(text):
                start, end = match.span()
                if end - start > _LONGEST or not _DIGIT.search(match[0]) or _QUANTITY.fullmatch(match[0]):
                    continue
                before, after = text[max(start - 2, 0) : start], text[end : end + 2]
                if (after[:1] in ",:'’" and after[1:].isdigit()) or (before[-1:] in ",:'’" and before[:-1].isdigit()):
                    continue
                if "%" in after or "$" in before or "€" in before + after or "@" in before + after:
                    continue
                if any(
                    first < end
                    and start < last
                    and (first <= start or end - start < last - first + 2)
                    and end <= last + 1
                    for first, last in dates.get(id(cell), ())
                ):
                    continue
                glued = _GLUED_LABEL.match(match[0])
                yield page, cell, start + (glued.end() if glued else 0), end
