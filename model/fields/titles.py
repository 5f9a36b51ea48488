"""Candidates for the title."""

import re
from functools import lru_cache

from model.fields.candidates import Candidate, nothing, place, plain, step
from model.fields.layout import PageCells, ReadCell
from model.fields.legal_forms import has_legal_form
from model.fields.meanings import KIND_NAMES, Meanings, read
from model.fields.paper import Paper

# "Invoice No. 123 of 1 May" is titled "Invoice".
_NUMBER_WORD = r"(?:(?i:\b(?:n[or°]?|nro|num|number|nummer|numéro|č|číslo)(?![^\W\d]))[\s.:°]*|#\s*)"
_NUMBER_ON = re.compile(
    rf"[\s:(-]{{0,3}}(?:{_NUMBER_WORD}{{0,2}}(?<![\w/-])(?:[A-Z]{{1,5}}[-/_ ]?)?[A-Z/-]{{0,9}}\d.*|{_NUMBER_WORD}$)"
)
_SUBJECT = re.compile(r"[^\W\d]+ ?: ?(?=\w)")
_NO_TITLE = frozenset({"street", "contact", "greeting"})
_FIRST_CELLS, _TOP_CELLS, _MOST_CANDIDATES, _LONGEST = 4, 10, 10, 120
# Against the usual type of the page.
_LARGE = 1.2


def title_candidates(paper: Paper) -> list[Candidate]:
    layout = paper.first
    worded = [cell for cell in layout.cells if cell.top < 0.7 and cell.words and len(cell.text) <= _LONGEST]
    sizes = sorted({int(cell.size * 10 + 0.5) for cell in worded}, reverse=True)
    candidates, continued, kinds_named = [], set(), 0
    for number, cell in enumerate(worded):
        names_kind = not cell.means.isdisjoint(KIND_NAMES)
        if names_kind:
            possible = number < _TOP_CELLS or cell.size > _LARGE or len(cell.words) < 9
        else:
            stands_out = (
                number < _FIRST_CELLS or cell.size > _LARGE or (number < _TOP_CELLS and (cell.bold or paper.is_full))
            )
            possible = stands_out and cell.means.isdisjoint(_NO_TITLE)
        if not (possible or "subject" in cell.means) or cell.index in continued or _is_running_text(layout, cell):
            continue
        text, subject = cell.text, _SUBJECT.match(cell.text) if "subject" in cell.means else None
        following = _continuation(layout, cell)
        if subject:
            text = text[subject.end() :]
        elif following:
            text = " ".join([text, *(other.text for other in following)])
            continued |= {other.index for other in following}
        numbered = _NUMBER_ON.search(text) if names_kind and (cell.has_digit or "number" in cell.means) else None
        if numbered and text.count(" ", 0, numbered.start()) < 4 and read(text[: numbered.start()]).means & KIND_NAMES:
            text = text[: numbered.start()]
        else:
            numbered = None
        folded, words, means = (cell.folded, cell.words, cell.means) if text is cell.text else read(text)
        if sum(map(len, words)) < 2:
            continue
        named = "names a kind" if means & KIND_NAMES else "names no kind"
        right = layout.right_of(cell)
        features = [
            *place(cell, 0),
            *_said(means),
            named,
            f"{named}, words {step(len(words), (2, 4, 7, 11))}",
            f"size rank {min(sizes.index(int(cell.size * 10 + 0.5)), 3)}",
            f"nth {step(number, (1, 2, 4, 8, 16))}",
        ]
        flags = {
            f"kinds before {min(kinds_named, 2)}": means & KIND_NAMES,
            "subject": subject,
            "only labels": len(words) < 3 and not numbered and means & {"number", "date"},
            "names a body": "organisation" in means and means.isdisjoint(KIND_NAMES),
            "before a number": numbered and cell.has_digit,
            "labels a number": numbered and not cell.has_digit,
            "labels a number in small type": numbered and not cell.has_digit and cell.size < 1.15,
            "several lines": following,
            "bold": cell.bold,
            "capitals": text.isupper(),
            "starts small": text[0].islower(),
            "starts with a digit": text[0].isdigit(),
            "has a digit": cell.has_digit and not numbered,
            "a label": text.endswith(":"),
            "has a colon": ":" in text[:-1],
            "ends a clause": text[-1] in ".,;",
            "legal form": has_legal_form(text, words),
            "alone in its row": not right and not layout.left_of(cell),
            "space above": not layout.above(cell, 0.8),
            "space below": not layout.below(following[-1] if following else cell, 0.8),
        }
        kinds_named += bool(means & KIND_NAMES)
        title = text.strip(" :-–_*")[:_LONGEST]
        candidates.append(
            Candidate(title, plain(folded), features + [name for name, holds in flags.items() if holds], cell)
        )
        if len(candidates) == _MOST_CANDIDATES * (1 + paper.is_full):
            break
    greets = any("about letter" in cell.means and len(cell.words) < 6 for cell in worded)
    return [nothing(f"greeting {greets}"), *candidates]


@lru_cache(maxsize=1 << 10)
def _said(means: Meanings) -> list[str]:
    return [f"means {meaning}" for meaning in means - KIND_NAMES if not meaning.startswith("about")]


def _is_running_text(layout: PageCells, cell: ReadCell) -> bool:
    if len(cell.words) < 9 or cell.size > 1.1 or cell.bold or cell.text.isupper() or "subject" in cell.means:
        return False
    near = layout.above(cell, 1.2), layout.below(cell, 1.2)
    return any(other and len(other.words) > 8 and not other.bold for other in near)


def _continuation(layout: PageCells, cell: ReadCell) -> list[ReadCell]:
    """The further lines of a heading: close under it, in the same type, and aligned with it."""
    lines: list[ReadCell] = []
    last = cell
    while (
        len(lines) < 2 and (cell.size > 1.15 or cell.bold or cell.text.isupper()) and (other := layout.below(last, 0.7))
    ):
        aligned = abs(other.left - cell.left) < 0.01 or abs(other.left + other.right - cell.left - cell.right) < 0.03
        alike = abs(other.size - cell.size) < 0.04 * cell.size and (other.bold, other.text.isupper()) == (
            cell.bold,
            cell.text.isupper(),
        )
        # A line that leaves most of the page's width unused was ended on purpose.
        if not (aligned and alike and other.words and last.right - last.left > 0.4) or ":" in other.text:
            break
        lines.append(last := other)
    return lines
