"""What the print around a name says of whose it is: the labels of the parties, and the lines of an address."""

import re
from collections.abc import Mapping

from model.fields.layout import PageCells, ReadCell
from model.fields.meanings import is_common, is_unspaced, read
from model.fields.names import POSTCODE, ROLES
from model.fields.printed_dates import MONTHS

_NUMBERED = re.compile(r"\(?\d\d?[.)]|§|Art|.*\d[./]\d\d?[./]\d")
_UNDER_A_NAME = frozenset({"street", "contact", "registration", "person", "account", "signature"})
_PARTIES = frozenset({"supplier", "customer"})
_NO_HEADING = frozenset({"number", "date", "contact", "reference", "registration", "item", "payment"})
_LONGEST_LABEL_WORDS, _LONGEST_UNSPACED_LABEL, _BLOCK_LINES, _ADDRESS_CELLS = 5, 7, 5, 25
# As shares of the page's width.
_FARTHEST_BESIDE, _ASIDE = 0.3, 0.09

Roles = Mapping[ReadCell, Mapping[str, str]]


def labelled_cells(layout: PageCells) -> dict[ReadCell, dict[str, str]]:
    """Each cell that a label gives a role, with that role and how it stands to the label: beside, next or further."""
    found: dict[ReadCell, dict[str, str]] = {}
    for label in [cell for cell in layout.cells if not cell.means.isdisjoint(ROLES) and _may_label(cell)]:
        roles = label.means & ROLES
        text, colon, value = label.text.partition(":")
        if value or not _is_heading(label):
            # A party's block may also start in the label's own cell, and a sentence may announce a supplier.
            if value:
                roles &= read(text).means & _PARTIES if text.count(" ") < 3 else frozenset()
            elif "supplier" not in roles or not ("datasheet" in label.means or (colon and len(label.words) < 12)):
                continue
            if not roles or (value and not read(text).means.isdisjoint(_NO_HEADING)):
                continue
        elif right := _beside(layout, label):
            found.setdefault(right, {}).update(dict.fromkeys(roles, "beside"))
            if colon and ":" not in right.text and right.means.isdisjoint(ROLES):
                label, value = right, right.text
        if roles & _PARTIES:
            roles &= _PARTIES
        cell = layout.below(label, 4) or layout.below(label, 3, (label.left - _ASIDE, label.right + _ASIDE))
        stands = "further" if value else "next"
        for _ in range(_BLOCK_LINES if roles & _PARTIES else 3 if "closing" in roles else 1):
            if not cell or (len(cell.words) < 4 and (cell.means & _PARTIES) - roles):
                break
            right = layout.right_of(cell) if ":" in cell.text[-1:] or "company" in cell.means else None
            if "company" in cell.means:
                stands = "next"
            found.setdefault(right or cell, {}).update(dict.fromkeys(roles, stands))
            if right:
                found.setdefault(cell, {}).update(dict.fromkeys(roles, stands))
            stands = "further" if cell.words and (right or ":" not in cell.text[-1:]) else stands
            cell = layout.below(cell, 5 if "closing" in roles else 2.2)
    return found


def _beside(layout: PageCells, label: ReadCell) -> ReadCell | None:
    """The next cell of the row, unless it is far off or heads the other party's block."""
    right = layout.right_of(label)
    if not right or right.left - label.right >= _FARTHEST_BESIDE:
        return None
    return right if right.means.isdisjoint(_PARTIES) or not right.text.endswith(":") else None


def _may_label(cell: ReadCell) -> bool:
    return len(cell.words) <= _LONGEST_LABEL_WORDS or ":" in cell.text or "datasheet" in cell.means


def _is_heading(cell: ReadCell) -> bool:
    """Whether it says no more than whose block follows."""
    if len(cell.words) > _LONGEST_LABEL_WORDS or cell.has_digit or not cell.means.isdisjoint(_NO_HEADING):
        return False
    if is_unspaced(cell.folded):
        return len(cell.text.replace(" ", "")) <= _LONGEST_UNSPACED_LABEL
    return cell.text[-1] == ":" or sum(len(word) > 3 and not is_common(word) for word in cell.words) < 2


def first_address(layout: PageCells) -> float:
    """How far down the page its first street, town or telephone number stands."""
    lines = (cell for cell in layout.cells[:_ADDRESS_CELLS] if cell.has_digit)
    return next((cell.bottom for cell in lines if "contact" in cell.means or _is_postal(cell)), 1.0)


def _is_postal(cell: ReadCell) -> bool:
    return _is_address(cell) and ("street" in cell.means or POSTCODE.search(cell.text) is not None)


def heads_an_address(layout: PageCells, cell: ReadCell) -> bool:
    below = layout.below(cell)
    return below is not None and (below.has_digit or "street" in below.means) and _is_address(below)


def surroundings(layout: PageCells, cell: ReadCell) -> list[str]:
    """Features of the row and the block that a cell is in."""
    features = []
    if left := layout.left_of(cell):
        if left.text[-1] == ":" and left.means.isdisjoint(ROLES) and cell.left - left.right < _FARTHEST_BESIDE:
            features.append("beside an account" if "account" in left.means else "beside another label")
        elif not left.words or "item" in left.means:
            features.append("beside a number or item")
    if (right := layout.right_of(cell)) and not right.words:
        features.append("before a number")
    over = layout.above(cell, 4)
    if over and over.has_digit and over.size < 0.9 * cell.size and len(over.words) > 3 and POSTCODE.search(over.text):
        features.append("under a sender line")
    elif not over or cell.top - over.bottom > 1.5 * (cell.bottom - cell.top):
        features.append("starts a block")
    else:
        features.append("under an address" if over.has_digit else "under prose" if over.words[7:] else "under words")
    said, addressed, under = set[str](), 0, layout.below(cell)
    for line in range(1, _BLOCK_LINES + 1):
        if not under or len(under.words) > 14 or (len(under.words) < 4 and not under.means.isdisjoint(_PARTIES)):
            break
        if under.has_digit or len(under.words) < 7:
            said |= under.means
        if not addressed and line < 4 and _is_address(under):
            addressed = line
        under = layout.below(under)
    else:
        line = 0
    if line == 1:
        features.append("over prose" if under else "ends a block")
    if addressed:
        features.append(f"address {min(addressed, 2)} below")
        if "contact" not in said and "registration" not in said:
            features.append("address alone")
    if not addressed:
        said.discard("street")
    return features + [f"over {meaning}" for meaning in said & _UNDER_A_NAME]


def _is_address(cell: ReadCell) -> bool:
    if "street" in cell.means:
        return len(cell.words) < (14 if cell.has_digit else 6)
    return cell.has_digit and 0 < len(cell.words) < 9 and cell.means <= {"place"} and _is_town(cell)


def _is_town(cell: ReadCell) -> bool:
    """Or a street that no list knows, with its number."""
    return ":" not in cell.text and MONTHS.keys().isdisjoint(cell.words) and not _NUMBERED.match(cell.text)
