"""Candidates for the name of whoever issued the document."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from model.fields.candidates import Candidate, kind_group, label_ending, nothing, place, plain, step
from model.fields.layout import Cell, Layout
from model.fields.meanings import KINDS, is_common, is_unspaced, meanings, words_of
from model.fields.names import has_legal_form, name_key, names_in, trimmed
from model.fields.paper import Paper
from model.page.lexicon import fold

_KINDS = frozenset(KINDS)
_ROLES = frozenset({"supplier", "customer", "closing", "account", "copyright"})
_SURROUNDINGS = frozenset({"street", "contact", "registration", "person", "account", "place"})
_NO_NAME = frozenset({"column", "date", "number", "contact", "customer", "supplier", "edition"})
_DOMAIN = re.compile(r"(?:@|www\.|//)([a-z\d.-]+)\.[a-z]{2}")
_SHARED_DOMAINS = frozenset(
    {"gmail", "yahoo", "hotmail", "outlook", "example", "www", "com", "org", "gov", "mail", "web"}
)
_POSTCODE = re.compile(r"\b\d{4,6}\b|\b\d{3}[ -]\d{2,4}\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")
_ADDRESSED = re.compile(r"御中|様|殿|귀하|귀중")
_CAPITALISED = re.compile(r"(?<![\w-])[A-ZÀ-Þ][^\W\d]{2,}(?: (?:of |& )?[A-ZÀ-Þ][^\W\d]+){0,4}")
_NO_LETTER = re.compile(r"[^\w\n]+")
_TOP_CELLS, _BOTTOM_CELLS, _MOST_CELLS = 12, 3, 34


class _Name(NamedTuple):
    """A stretch of a cell that may be a name. `how` says what marks it as one, and `more` is its next line."""

    page: int
    cell: Cell
    start: int
    end: int
    how: str
    legal: bool
    more: str = ""


def issuer_candidates(paper: Paper, kind: str, title: str) -> list[Candidate]:
    group, squeezed, plain_title = kind_group(kind), _NO_LETTER.sub("", paper.folded), plain(title)
    domains = {part.replace("-", "") for host in _DOMAIN.findall(paper.folded) for part in host.split(".")}
    domains = {domain for domain in domains - _SHARED_DOMAINS if len(domain) > 2}
    # The buyer issues an order, though not its confirmation, so the labels of the two parties change places.
    side = "order " if kind == "order" and "confirmation" not in meanings(fold(title)) else ""
    upper = [cell.size for cell in paper.first.cells[:30] if cell.words and cell.means.isdisjoint(_KINDS)]
    largest, named = max(max(upper, default=1) * 0.97, 1.1), 0
    dated = {one.cell.index for one in paper.dates if not one.page and len(one.cell.words) < 5}
    addressed = _address_of_a_letter(paper)
    candidates: list[Candidate] = []
    roles: dict[str, set[str]] = {}
    blocks: dict[tuple[int, int], tuple[set[str], list[str]]] = {}
    for page, cell, start, end, how, legal, more in _names(paper, domains):
        name = trimmed(f"{cell.text[start:end]} {more}")
        whole = not more and len(name) > len(cell.text) - 3
        folded = cell.folded if whole else fold(name)
        words = cell.words if whole else words_of(folded)
        if not name or sum(map(len, words)) < max(2, len(name) // 2) or "@" in name or "www" in words:
            continue
        means = cell.means if whole else meanings(folded, words)
        has_form = legal and (how.startswith("legal") or has_legal_form(name, words))
        is_body, common = has_form or "organisation" in means, all(map(is_common, words))
        if not is_body and ((start > 40 and "piece" in how) or (common and means & _NO_NAME)):
            continue
        key = name_key(name) if has_form or folded.startswith("the ") else plain(folded)
        if (page, cell.index) not in blocks:
            blocks[page, cell.index] = _surroundings(paper.layouts[page], cell)
        role, neighbours = blocks[page, cell.index]
        role, rest, body = _role_within(cell, start, end) or role, cell.text[end:], "body" if is_body else "plain"
        features = [
            *place(cell, page),
            *neighbours,
            *(f"{side}{one}" for one in role),
            *{"names a kind" if one in _KINDS else f"means {one}" for one in means if not one.startswith("about")},
            f"found as {how}",
            f"{body} in {group}",
            f"{body} nth {step(named if is_body else len(candidates), (1, 2, 3, 6))}",
            f"words {step(len(name) / 3 if is_unspaced(folded) else len(words), (2, 3, 5, 7))} {body}",
            f"cell words {step(len(cell.words) - len(words), (1, 4, 8))}",
            f"printed {step(squeezed.count(key), (2, 3, 5)) if len(key) > 3 else 0} {body}",
            f"case {_case(name)}",
        ]
        address = len(rest) > 8 and _POSTCODE.search(rest)
        flags = {
            "legal form": has_form,
            "only common words": common,
            "before the greeting": not page and cell.index in addressed,
            "in a date": not page and cell.index in dated and not is_body,
            "in a sentence": len(words) > 3 and not is_body and 2 * sum(map(str.islower, name.split())) > len(words),
            "is the title": key == plain_title,
            "in the title": key != plain_title and key in plain_title,
            "whole cell": whole,
            "starts cell": not start,
            "has a digit": not name.replace(" ", "").isalpha() and any(map(str.isdigit, name)),
            "bold": cell.bold,
            "largest": not page and cell.size > largest,
            "first cell": not page and not cell.index and not start,
            f"top in {group}": not page and cell.top < 0.13,
            "is the domain": key in domains,
            "like the domain": domains and _is_like(key, words, domains),
            "address follows": address,
            "address follows in small print": address and cell.size < 0.9,
            "on both pages": len(paper.layouts) > 1 and folded in paper.layouts[1 - page].folded,
            "after a colon": ":" in cell.text[max(start - 2, 0) : start],
            "ends a sentence": name[-1] in ".!?" and not has_form,
        }
        roles.setdefault(key, set()).update(one.split()[0] for one in role if "far" not in one)
        candidates.append(Candidate(name, key, features + [flag for flag, holds in flags.items() if holds], cell))
        named += is_body
    keys = "\n".join(roles)
    for candidate in candidates:
        candidate.features.extend(f"{side}somewhere {role}" for role in roles[candidate.key])
        if len(candidate.key) > 3 and keys.count(candidate.key) > 1:
            candidate.features.append("part of another")
    candidates += _unnamed_domains(paper, domains, roles)
    return [nothing(f"in {group}", f"bodies {min(named, 2)}"), *candidates]


def _names(paper: Paper, domains: set[str]) -> Iterator[_Name]:
    seen = set()
    for page, cell, legal in islice(_cells(paper, domains), _MOST_CELLS):
        for start, end, how in names_in(cell.text, legal=legal, organisation="organisation" in cell.means):
            seen.add(cell.text[start:end])
            yield _Name(page, cell, start, end, how, legal)
        if not page and cell.top < 0.3 and (more := _next_line(paper.first, cell)):
            yield _Name(page, cell, 0, len(cell.text), "two lines", True, more.text)
    # Where only a logo gives the name, the running text may repeat it, or a web address spell it.
    repeated = Counter(_CAPITALISED.findall(paper.first.text))
    for name, count in repeated.most_common(12):
        if name not in seen and (
            (count > 1 and " " in name) or (count > 2 and not is_common(name.lower())) or plain(name) in domains
        ):
            cell = next(cell for cell in paper.first.cells if name in cell.text)
            yield _Name(0, cell, start := cell.text.index(name), start + len(name), "repeated", False)


def _address_of_a_letter(paper: Paper) -> range:
    """The cells between a letter's date and its greeting."""
    greeting = next((cell.index for cell in paper.first.cells[:45] if "greeting" in cell.means), 0)
    dates = [one.cell.index for one in paper.dates if not one.page and one.cell.index < greeting]
    return range(dates[0] + 1, greeting) if dates else range(0)


def _unnamed_domains(paper: Paper, domains: set[str], keys: Collection[str]) -> Iterator[Candidate]:
    """A web address may be all that spells the name in a logo."""
    for domain in sorted(domains):
        cell = next((cell for cell in paper.first.cells if f"{domain}." in cell.folded), None)
        if cell and not any(key[:5] in domain or domain in key for key in keys if len(key) > 3):
            where = f"domain top {step(cell.top, (0.2, 0.85))}", f"domain www {'www' in cell.words}"
            yield Candidate(domain.capitalize(), domain, ["domain", *where, f"domains {min(len(domains), 3)}"])


def _next_line(layout: Layout, cell: Cell) -> Cell | None:
    """The rest of a name that is set on two lines."""
    if cell.has_digit or ":" in cell.text or len(cell.words) > 6 or cell.means - {"organisation", "place"}:
        return None
    below = layout.below(cell, 0.6)
    if (
        not below
        or below.has_digit
        or ":" in below.text
        or len(below.words) > 6
        or abs(below.size - cell.size) > 0.08 * cell.size
    ):
        return None
    is_body = "organisation" in cell.means | below.means or has_legal_form(f"x {below.text}", below.words)
    return below if (is_body or cell.size > 1.3) and below.means.isdisjoint(_KINDS | {"street"}) else None


def _role_within(cell: Cell, start: int, end: int) -> set[str]:
    """The role that the rest of its own cell gives a name."""
    if not cell.text.isascii() and _ADDRESSED.search(cell.text, end - 2):
        return {"customer beside"}
    if "©" in cell.text[:start]:
        return {"copyright beside"}
    return (
        {f"{meaning} beside" for meaning in label_ending("before", cell.text[:start]).means & _ROLES}
        if start
        else set()
    )


def _cells(paper: Paper, domains: set[str]) -> Iterator[tuple[int, Cell, bool]]:
    """The cells that may name the issuer, each with its page and whether it has a legal form."""
    for page, layout in enumerate(paper.layouts):
        announced = set()
        for cell in layout.cells:
            if not cell.words:
                continue
            legal, short = has_legal_form(cell.text, cell.words), len(cell.words) < 7
            if short and ("supplier" in cell.means or "closing" in cell.means):
                following = (cell, layout.right_of(cell), layout.below(cell, 5))
                announced |= {other.index for other in following if other}
            at_edge = not page and not _TOP_CELLS <= cell.index < len(layout.cells) - _BOTTOM_CELLS
            if (
                legal
                or "organisation" in cell.means
                or cell.index in announced
                or "©" in cell.text
                or (at_edge and (len(cell.words) < 10 or cell.has_digit))
                or (short and not page and (cell.size > 1.3 or (cell.top < 0.35 and _heads_an_address(layout, cell))))
                or (short and any(domain.startswith(cell.words[0]) for domain in domains) and len(cell.words[0]) > 2)
            ):
                yield page, cell, legal


def _heads_an_address(layout: Layout, cell: Cell) -> bool:
    return (
        not cell.has_digit and not cell.means and (below := layout.below(cell)) is not None and "street" in below.means
    )


def _surroundings(layout: Layout, cell: Cell) -> tuple[set[str], list[str]]:
    """The roles that labels give a cell, and what its block holds."""
    role, features = set(), []
    left = layout.left_of(cell)
    if left and len(left.words) < 5 and cell.left - left.right < 0.25:
        role = {f"{meaning} beside" for meaning in left.means & _ROLES}
        if left.text.endswith(":") and not role:
            features.append("beside another label")
    over = list(layout.column(cell, 3, upwards=True))
    for distance, other in enumerate(over or filter(None, [layout.above(cell, 5)])):
        if len(other.words) < 7 and (found := other.means & _ROLES) and "number" not in other.means:
            role |= {f"{meaning} {'far ' if distance else ''}above" for meaning in found}
            break
    features.append("starts a block" if not over else "under an address" if over[0].has_digit else "under words")
    if (
        (sender := layout.above(cell, 4))
        and sender.size < cell.size
        and len(sender.words) > 3
        and _POSTCODE.search(sender.text)
    ):
        features.append("under a sender line")
    under = list(layout.column(cell, 5, upwards=False))
    features += {
        f"over {meaning}" for other in under[:4] if len(other.words) < 12 for meaning in other.means & _SURROUNDINGS
    }
    if any(other.has_digit and _POSTCODE.search(other.text) for other in under[:3]):
        features.append("over a postcode")
    if under and under[0].has_digit and len(under[0].words) < 9:
        features.append("right over a number")
    return role, features


def _is_like(key: str, words: list[str], domains: set[str]) -> bool:
    initials = "".join(word[0] for word in words if len(word) > 3)
    return any(
        domain in key
        or (len(key) > 3 and key in domain)
        or (len(words[0]) > 3 and words[0] in domain)
        or domain == initials
        for domain in domains
    )


def _case(name: str) -> str:
    if name.isupper():
        return "capitals"
    if name[0].islower():
        return "lower"
    return "sentence" if any(len(word) > 3 and word.islower() and word.isalpha() for word in name.split()) else "title"
