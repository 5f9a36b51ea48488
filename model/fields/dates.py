"""Candidates for the date of issue, and for the order of day and month."""

import datetime
import re
from collections import Counter
from functools import lru_cache

from model.fields.candidates import Candidate, kind_group, label_meanings, labels_of, nothing, place, step
from model.fields.meanings import Meanings
from model.fields.paper import Paper
from model.fields.printed_dates import DateSpan
from model.values import DateOrder

_WANTED = frozenset(
    {"date", "issued", "revised", "due", "period", "printed", "created", "delivery", "birth", "adopted"}
)
_MOST_DATES = 24
_RANGE = re.compile(r" ?(?:[-–—~]|to|through|thru|bis|au|al?|tot|t/m|till?|do) ?", re.IGNORECASE)
_TIME = re.compile(r"[ ,T-]{0,3}(?:at )?\d\d?:\d\d")
_PLACE = re.compile(r"[^\W\d_][^\d:,]{1,25}, ?(?:\w{1,4} )?")
_STATED_ORDER = re.compile(r"\b(?:(mm)[./-]dd|(?:dd|tt|jj|gg)[./-]mm)[./-][yja]{2}")
_AMERICAN_ADDRESS = re.compile(
    r" (?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI"
    r"|S[CD]|T[NX]|UT|V[AT]|W[AIVY])"
    r"(?:[,.]? \d{5}\b|,?$)|United States",
    re.MULTILINE,
)
_AMERICAN_PHONE = re.compile(r"\d{3}(?:\) ?|[-.])\d{3}[-.]\d{4}\b")
_AMERICAN_TIME = re.compile(r":\d\d ?[AP]M")
_UNPADDED = re.compile(r"(?:\d\d/)?\d/")
_BRITISH_POSTCODE = re.compile(r" [A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
_ENGLISH = frozenset(
    {
        "the",
        "and",
        "of",
        "for",
        "your",
        "invoice",
        "amount",
        "number",
        "payment",
        "address",
        "name",
        "revised",
        "product",
        "due",
        "by",
        "with",
        "order",
    }
)
_DAY_FIRST_WORDS = frozenset(
    {"vat", "gst", "gstin", "abn", "iban", "pty", "pvt", "pte", "gmbh", "cheque", "eur", "gbp", "inr"}
)
_AMERICAN_WORDS = frozenset({"usa", "llc", "inc", "zip", "osha", "federal", "check"})


def date_candidates(paper: Paper, kind: str, order: DateOrder) -> list[Candidate]:
    """A date that can be read both ways is read in `order`."""
    dates, group = paper.dates[:_MOST_DATES], kind_group(kind)
    values = [reading(dated.date, order) for dated in dates]
    counts, in_turn = Counter(values), sorted(set(values))
    crowd = Counter((page, round(cell.left * 50)) for page, cell, _ in paper.dates)
    candidates, seen = [], set()
    for number, ((page, cell, date), value) in enumerate(zip(dates, values, strict=True)):
        layout = paper.layouts[page]
        label, other = labels_of(layout, cell, date.start, date.end, _WANTED)
        before, after = cell.text[: date.start], cell.text[date.end :]
        prose = "prose" if len(cell.words) > 8 else "phrase" if len(cell.words) > 4 else "alone"
        features = [
            *place(cell, page),
            *_label_features(label.side, tuple(label.words), label.means, other.means, kind),
            f"form {date.form}",
            prose,
            f"{prose} in {group}",
            f"nth {step(number, (1, 2, 3, 6))}",
            f"nth {step(number, (1, 2))} in {group}",
            f"dates {step(len(in_turn), (2, 3, 5, 9))}",
            f"column of {step(crowd[page, round(cell.left * 50)], (3, 5))}",
            f"years before the latest {step(int(in_turn[-1][:4]) - int(value[:4]), (1, 2, 5))}",
        ]
        neighbours = [one.date for one in dates[max(number - 1, 0) : number + 2] if one.cell is cell]
        flags = {
            "repeated": counts[value] > 1,
            "seen before": value in seen,
            "latest": value == in_turn[-1],
            f"latest in {group}": value == in_turn[-1],
            "earliest": value == in_turn[0],
            "whole cell": not before and len(after) < 3,
            "ends cell": len(after) < 3,
            "with time": _TIME.match(after),
            "after a place": _PLACE.fullmatch(before),
            "in a title": kind in cell.means,
            "cites a law": "law" in cell.means,
            "in a range": any(
                _RANGE.fullmatch(cell.text[min(date.end, one.end) : max(date.start, one.start)])
                for one in neighbours
                if one is not date
            ),
        }
        candidates.append(
            Candidate(value, value, features + [name for name, holds in flags.items() if holds], cell, label)
        )
        seen.add(value)
    return [nothing(f"in {group}", f"pages {step(paper.length, (2, 3, 6))}"), *candidates]


@lru_cache(maxsize=1 << 11)
def _label_features(side: str, words: tuple[str, ...], meant: Meanings, other: Meanings, kind: str) -> list[str]:
    """`other` is what the runner-up among its labels means."""
    means = label_meanings(meant, kind)
    telling = [meaning for meaning in means if meaning in _WANTED or "kind" in meaning]
    return [
        *[f"label {meaning}" for meaning in means],
        *[f"label {meaning} in {kind_group(kind)}" for meaning in telling],
        *[f"other label {meaning}" for meaning in other & _WANTED],
        *[f"label word {word}" for word in words[-2:]],
        f"label is {'+'.join(telling)}",
        f"label {side} {bool(telling)}",
        f"label words {min(len(words), 4)}",
    ]


def reading(date: DateSpan, order: DateOrder) -> str:
    readings = (date.month_first, date.day_first) if order is DateOrder.MDY else (date.day_first, date.month_first)
    return readings[0] or readings[1] or ""


def shown_order(paper: Paper) -> DateOrder | None:
    """The order that the document itself shows: by a date like 25/03/2026, one also spelt out, or a pattern."""
    dates = [dated.date for dated in paper.dates]
    marks = {date.form[0] for date in dates if date.is_ambiguous}
    certain = {date.day_first for date in dates if date.form[0].isalpha()}
    orders = set()
    for date in dates:
        if date.is_ambiguous:
            orders |= {order for order in (DateOrder.DMY, DateOrder.MDY) if reading(date, order) in certain}
        elif date.day_first != date.month_first and (date.form[0] in marks or not marks):
            orders.add(DateOrder.DMY if date.day_first else DateOrder.MDY)
    if not orders and marks:
        orders = {DateOrder.MDY if month else DateOrder.DMY for month in _STATED_ORDER.findall(paper.folded)}
    return orders.pop() if len(orders) == 1 else None


def order_candidates(paper: Paper) -> list[Candidate]:
    """The two orders, with the signs of where the document comes from."""
    text, forms = "\n".join([cell.text for cell in paper.first.cells]), {dated.date.form for dated in paper.dates}
    english = len(_ENGLISH & paper.words) > 1
    language = "english" if english else "not english"
    by_day, by_month = (_days_spanned(paper, order) for order in (DateOrder.DMY, DateOrder.MDY))
    flags = {
        "american address": english and _AMERICAN_ADDRESS.search(text),
        "american phone": english and _AMERICAN_PHONE.search(text),
        "american time": _AMERICAN_TIME.search(text),
        "closer by month first": 2 * by_month < by_day,
        "closer by day first": 2 * by_day < by_month,
        "no leading zero": any(
            one.date.is_ambiguous and _UNPADDED.match(one.cell.text, one.date.start) for one in paper.dates
        ),
        "american words": _AMERICAN_WORDS & paper.words,
        "american paper": abs(min(paper.profile.size) - 612) < 6,
        f"dollars, {language}": "$" in text,
        "british postcode": _BRITISH_POSTCODE.search(text),
        "day-first words": _DAY_FIRST_WORDS & paper.words,
        "day-first money": any(sign in text for sign in "€£₹"),
    }
    features = [
        language,
        *(f"form {form.split()[0]}" for form in sorted(forms)),
        *(name for name in flags if flags[name]),
    ]
    return [Candidate(DateOrder.DMY, DateOrder.DMY, []), Candidate(DateOrder.MDY, DateOrder.MDY, features)]


def _days_spanned(paper: Paper, order: DateOrder) -> int:
    """A document's dates tend to lie close together, as an invoice's and its due date do."""
    days = sorted(datetime.date.fromisoformat(reading(dated.date, order)) for dated in paper.dates[:4])
    return (days[-1] - days[0]).days
