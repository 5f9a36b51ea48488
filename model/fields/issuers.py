"""Candidates for the name of whoever issued the document."""

from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import islice

from model.fields.candidates import Candidate, height, kind_group, nothing, plain, step
from model.fields.domains import domains_of, likeness, spelt_out
from model.fields.layout import PageCells, ReadCell
from model.fields.legal_forms import has_legal_form
from model.fields.meanings import JOINING, KIND_NAMES, read
from model.fields.names import BODIES, ROLES, Mention, Name, capitalised_runs, mention, mentions_in
from model.fields.paper import Paper
from model.fields.parties import Roles, first_address, heads_an_address, labelled_cells, surroundings
from model.fields.vocabulary import is_own_word

_MARKS = BODIES | {"author", "naming", "copyright"}
_PARTIES = frozenset({"supplier", "customer", "company", "author", "naming", "closing"})
_NO_NAME = frozenset({"column", "date", "number", "edition", "item", "payment", "account", "topic", "greeting"})
_OF_AN_ADDRESS = frozenset({"street", "contact", "registration"})
_ADDRESSED = frozenset({"trade", "statement", "payslip"})
# In cells. The very first ones may hold a name of ordinary words.
_FIRST_CELLS, _TOP_CELLS, _BOTTOM_CELLS, _MOST_CELLS, _MOST_SENTENCES, _MOST_PROSE = 3, 8, 3, 12, 3, 8
_LONGEST_PHRASE_WORDS = 8
# Against the usual type of the page.
_LARGE = 1.3
_ZONES = ("head", "window", "body", "foot")
_ZONE_EDGES = (0.13, 0.33, 0.85)

Place = tuple[int, ReadCell, Mention]


def issuer_candidates(paper: Paper, kind: str, title: str) -> list[Candidate]:
    group, plain_title, heading = kind_group(kind), plain(title), paper.cell_of(title)
    sort_of_paper = "bills" if group in _ADDRESSED else "texts"
    # The buyer issues an order, though not its confirmation, so the labels of the two parties change places.
    side = "order " if kind == "order" and "confirmation" not in read(title).means else ""
    upper = [cell.size for cell in paper.first.cells[:30] if cell.words and cell.means.isdisjoint(KIND_NAMES)]
    largest, domains = max(max(upper, default=1) * 0.97, 1.1), domains_of(paper)
    labelled = labelled_cells(paper.first)
    for layout in paper.layouts[1:]:
        labelled |= labelled_cells(layout)
    addressed = _address_of_a_letter(paper) if group == "letter" else range(0)
    letterhead = first_address(paper.first)
    candidates: list[Candidate] = []
    names, evidence, parties, around = (
        dict[str, Name](),
        dict[str, set[str]](),
        dict[str, int](),
        dict[ReadCell, list[str]](),
    )
    for page, cell, (name, start, _, cues, own) in _mentions(paper, labelled, domains, in_prose=group != "trade"):
        zone = "later" if page else _ZONES[bisect(_ZONE_EDGES, cell.top)]
        if cell not in around:
            around[cell] = _cell_features(paper.layouts[page], cell, page, zone)
            if not page:
                around[cell].append(f"name {min(len(around) - 1, 4)} in {sort_of_paper}")
                around[cell] += ("largest", f"largest in {sort_of_paper}") if cell.size > largest else ()
                around[cell] += () if cell.index else ("first cell", f"first cell in {sort_of_paper}")
                if "address 1 below" in around[cell] or "address 2 below" in around[cell]:
                    # The sender's address mostly comes first, even where only a logo names it.
                    around[cell].append(f"{'later' if cell.top > letterhead else 'first'} address in {sort_of_paper}")
                around[cell] += ("before the greeting",) if cell.index in addressed else ()
        marked = name.sort in ("firm", "body")
        features = [*own, *around[cell], f"{name.sort} in {group}", f"{zone} in {sort_of_paper} {marked}"]
        if marked or "address 1 below" in around[cell]:
            features.append(f"party {min(parties.setdefault(name.key, len(parties)), 3)}")
        names.setdefault(name.key, name)
        seen = evidence.setdefault(name.key, set())
        seen.add(zone)
        for role, stands in (dict.fromkeys(cues - {"company"}, "before") or labelled.get(cell, {})).items():
            features.append(f"{side if role in ('supplier', 'customer') else ''}{role} {stands}")
            seen.update(() if stands == "further" else (role,))
        if "company" in cues or "company beside" in features:
            features.append(f"company in {group}")
        if "means bank" in own:
            features.append(f"bank in {group}")
        if not start and "address follows" in own:
            features.append("sender line" if cell.size < 0.9 else f"name and address in {zone}")
        if not page and cell.size > _LARGE and zone == "head":
            features.append(f"large {name.sort} in the head of {sort_of_paper}")
        if "closing" in labelled.get(cell, ()):
            features.append(f"signed {marked}")
        if cell is heading:
            features.append(f"from the title {name.sort} {bool(name.own_word)}")
        if name.key in plain_title:
            features.append(f"{'is' if name.key == plain_title else 'in'} the title {marked}")
        candidates.append(Candidate(name.value, name.key, features, cell))
    shown = {key: _of_every_mention(name, evidence[key], side, domains) for key, name in names.items()}
    for candidate in candidates:
        candidate.features.extend(shown[candidate.key])
    unread = ["scanned"] if paper.profile.scanned else []
    return [nothing(f"in {group}", f"parties {step(len(parties), (1, 2, 6))}", *unread), *candidates]


def _cell_features(layout: PageCells, cell: ReadCell, page: int, zone: str) -> list[str]:
    if len(cell.words) > _LONGEST_PHRASE_WORDS + 1 and not cell.has_digit:
        return [*height(cell, page), "in prose"]
    features = height(cell, page) + surroundings(layout, cell)
    if cell.bold:
        features.append("bold")
    if "address alone" in features:
        features.append(f"address alone in {zone}")
    return features


def _of_every_mention(name: Name, seen: set[str], side: str, domains: Mapping[str, str]) -> list[str]:
    """`seen` holds the zones that the name stands in, and the roles that it is given."""
    features = [f"{side}somewhere {role}" for role in seen & ROLES]
    if "head" in seen or "window" in seen:
        features += ("at head and foot",) if "foot" in seen else ()
        features += ("on both pages",) if "later" in seen else ()
    for domain, used in domains.items():
        if alike := likeness(name, domain):
            whose = "a customer's" if "customer" in seen and not side else "the"
            return [*features, f"{alike} {whose} domain", f"domain for {used}"]
    return [*features, "unlike the domain" if "web" in domains.values() else "no domain"]


def _mentions(paper: Paper, labelled: Roles, domains: Mapping[str, str], *, in_prose: bool) -> Iterator[Place]:
    names = []
    for page, cell, prominent in _cells(paper, labelled):
        found = mentions_in(cell.text, prominent=prominent)
        if not page and (prominent or (found and found[-1].end == len(cell.text))):
            found += _on_two_lines(paper.first, cell, prominent)
        for one in found:
            if one.name.sort != "ordinary" or paper.is_full or _stands_out(cell, labelled):
                names.append(one.name)
                yield page, cell, one
    # Where only a logo gives the name, a web address may spell it, or the running text repeat it.
    for domain in domains:
        if not any(likeness(name, domain) in ("is", "holds") for name in names):
            yield from spelt_out(paper.first, domain)
    if in_prose:
        yield from _repeated(paper)


def _stands_out(cell: ReadCell, labelled: Roles) -> bool:
    return cell.index < _FIRST_CELLS or cell.size > _LARGE or "supplier" in labelled.get(cell, ())


def _cells(paper: Paper, labelled: Roles) -> list[tuple[int, ReadCell, bool]]:
    """The cells that may name the issuer, each with its page and whether it is prominent."""
    likely, possible, sentences = list[tuple[int, ReadCell, bool]](), list[tuple[int, ReadCell, bool]](), 0
    for page, layout in enumerate(paper.layouts):
        worded = [cell for cell in layout.cells if cell.words]
        foot = len(worded) - _BOTTOM_CELLS
        for number, cell in enumerate(worded):
            short, at_edge = len(cell.words) <= _LONGEST_PHRASE_WORDS, not _TOP_CELLS <= number < foot
            is_firm = has_legal_form(cell.text, cell.words) or "©" in cell.text
            roles = labelled.get(cell)
            if roles and roles.get("supplier", "further") != "further" and (is_firm or not _is_of_an_address(cell)):
                likely.append((page, cell, True))
            elif is_firm or not cell.means.isdisjoint(_MARKS):
                prominent = short or (at_edge and cell.has_digit and cell.size < 1.05)
                sentences += not prominent
                if prominent or (not page and sentences <= _MOST_SENTENCES * (1 + is_firm)):
                    (likely if is_firm or at_edge else possible).append((page, cell, prominent))
            elif short and (_has_a_role(roles) if roles else ":" in cell.text[:-1] and cell.means & _PARTIES):
                if not _is_of_an_address(cell):
                    possible.append((page, cell, True))
            elif page or not (short or cell.has_digit):
                continue
            elif number < _FIRST_CELLS or cell.size > _LARGE:
                (likely if at_edge else possible).append((page, cell, True))
            elif (
                (at_edge or not cell.has_digit) and _may_be_a_name(cell) and (at_edge or heads_an_address(layout, cell))
            ):
                possible.append((page, cell, True))
    return sorted(
        (likely + possible)[: _MOST_CELLS * (1 + paper.is_full)], key=lambda found: (found[0], found[1].index)
    )


def _has_a_role(roles: Mapping[str, str]) -> bool:
    return "closing" in roles or any(role in _PARTIES and stands != "further" for role, stands in roles.items())


def _is_of_an_address(cell: ReadCell) -> bool:
    return cell.has_digit and len(cell.words) < 6 and not cell.means.isdisjoint(_OF_AN_ADDRESS)


def _may_be_a_name(cell: ReadCell) -> bool:
    """Of a cell that nothing marks as one."""
    if cell.has_digit and len(cell.words) < 4:
        return False
    return cell.means.isdisjoint(_NO_NAME) and ":" not in cell.text[:15] and any(map(is_own_word, cell.words[:3]))


def _on_two_lines(layout: PageCells, cell: ReadCell, prominent: bool) -> tuple[Mention, ...]:
    more = layout.below(cell, 0.9) if len(cell.text) > 2 and cell.text[-1].isalpha() else None
    if not more or not more.words or abs(more.size - cell.size) > 0.1 * cell.size:
        return ()
    broken = cell.words[-1] in JOINING or more.words[0] in JOINING or more.text[0].islower() or len(more.words) < 2
    if prominent:
        if cell.has_digit or more.has_digit or ":" in more.text or "street" in more.means:
            return ()
        is_body = not BODIES.isdisjoint(cell.means | more.means) or has_legal_form(f"x {more.text}", more.words)
        if not (cell.size > _LARGE or (is_body and (broken or len(cell.words) < 2))) or not cell.means.isdisjoint(
            ROLES
        ):
            return ()
    return tuple(
        one._replace(features=(*one.features, "line runs on" if broken else "two lines"))
        for one in mentions_in(f"{cell.text} {more.text}", prominent=prominent)
        if one.start < len(cell.text) < one.end
    )


def _address_of_a_letter(paper: Paper) -> range:
    """The cells between a letter's date and its greeting."""
    greeting = next((cell.index for cell in paper.first.cells[:45] if "greeting" in cell.means), 0)
    dates = [one.cell.index for one in paper.dates if not one.page and one.cell.index < greeting]
    return range(dates[0] + 1, greeting) if dates else range(0)


def _repeated(paper: Paper) -> Iterator[Place]:
    """The name that the running text uses most."""
    prose = [cell for cell in paper.first.cells if len(cell.words) > _LONGEST_PHRASE_WORDS][:_MOST_PROSE]
    runs = dict.fromkeys(capitalised_runs("\n".join([cell.text for cell in prose])))
    named = [run for run in runs if len(run) > 3 and (" " in run or is_own_word(read(run).folded))]
    counts = {run: count for run in named if (count := paper.folded.count(read(run).folded)) > 1}
    for run in islice(sorted(counts, key=lambda run: -counts[run] - run.count(" ")), 1):
        cell = next(cell for cell in prose if run in cell.text)
        if one := mention(
            cell.text, start := cell.text.index(run), start + len(run), f"repeated {min(counts[run], 3)}"
        ):
            yield 0, cell, one
