"""The names in a document's web and mail addresses, which often spell its issuer."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from model.fields.candidates import plain
from model.fields.layout import PageCells, ReadCell
from model.fields.meanings import JOINING, listed
from model.fields.names import Mention, Name, mention
from model.fields.paper import Paper

_HOST = re.compile(r"[@./](?:(?<=@)|(?<=www\.)|(?<=//)(?!www))([a-z\d.-]+)\.[a-z]{2}")
_BARE_HOST = re.compile(r"([a-z\d-]+)\.(?:com|org|net|io|gov|edu)\b")
_SHARED = frozenset(listed("in_names", "shared_domains"))
_MOST_DOMAINS, _MOST_WORDS = 3, 5


def domains_of(paper: Paper) -> dict[str, str]:
    """Each with "web" if a web address has it, and else "mail"."""
    text, found = paper.folded, dict[str, str]()
    for host in _HOST.finditer(text) if "@" in text or "www" in text or "//" in text else ():
        for part in host[1].replace("-", "").split(".")[-2:]:
            if len(part) > 2 and part not in _SHARED and (len(found) < _MOST_DOMAINS or part in found):
                found[part] = found.get(part, "mail") if host[0][0] == "@" else "web"
    if not found and (".com" in text or ".org" in text or ".gov" in text):
        names = (host[1].replace("-", "") for host in _BARE_HOST.finditer(text))
        return {name: "web" for name in islice(names, _MOST_DOMAINS) if len(name) > 2 and name not in _SHARED}
    return found


def likeness(name: Name, domain: str) -> str | None:
    key = name.key
    if domain in key:
        return "is" if key == domain else "holds" if len(key) < 3 * len(domain) else "far exceeds"
    if len(key) > 3 and key in domain:
        return "in"
    if len(name.own_word) > 3 and name.own_word in domain:
        return "like"
    if key[0] == domain[0] and len(name.words) > 1:
        initials = "".join([word[0] for word in name.words if word not in JOINING])
        if domain.startswith(initials[:3]) or (len(name.words[0]) > 3 and domain.startswith(name.words[0])):
            return "like"
    return None


def spelt_out(layout: PageCells, domain: str) -> Iterator[tuple[int, ReadCell, Mention]]:
    """The first words on the page that a domain is made of, if any, with their page and cell."""
    for cell in [cell for cell in layout.cells if domain[:3] in cell.folded and domain in "".join(cell.words)]:
        tokens = cell.text.split(" ")
        starts = [0, *accumulate(len(token) + 1 for token in tokens)]
        for first in [first for first, token in enumerate(tokens) if domain.startswith(plain(token) or " ")]:
            for last in range(first + 1, first + _MOST_WORDS + 1):
                spelt = " ".join(tokens[first:last]).rstrip(".,;:!?)")
                if plain(spelt) == domain:
                    if one := mention(cell.text, starts[first], starts[first] + len(spelt), "a domain"):
                        yield 0, cell, one
                    return
