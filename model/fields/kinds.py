"""The evidence for a document's kind."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from model.fields.candidates import step
from model.fields.heads import Choice
from model.fields.meanings import KINDS, is_unspaced, meanings, words_of
from model.fields.paper import Paper
from model.page.lexicon import fold

_KINDS = frozenset(KINDS)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d./])")
_BLANK = re.compile(r"_{4,}|\.{6,}|(?:_ ){4,}|(?:\. ){5,}|[☐□❑]")
_CLAUSE = re.compile(r"^(?:§|art\w*\.? ?\d|\(?\d\d?[.)]|第.{1,3}条)", re.MULTILINE)
_STEM_LETTERS, _TOP_CELLS = 6, 12
# Signs that exist for each kind, as "SIGN KIND". They share one weight, so that a rare kind learns from the others.
SIGNS = (
    "title names",
    "title starts with",
    "top names",
    "largest names",
    "page names",
    "label names",
    "wording of",
    "some wording of",
)


def kind_features(paper: Paper, titles: Sequence[Choice]) -> dict[str, float]:
    features: dict[str, float] = {}

    def add(name: str, value: float = 1.0) -> None:
        features[name] = features.get(name, 0.0) + value

    for title, chance in titles:
        if title and chance > 0.03:
            words = words_of(folded := fold(title))
            named = meanings(folded, words) & _KINDS
            for kind in named or ("no kind",):
                add(f"title names {kind}", chance / max(len(named), 1))
            for kind in named & meanings(" ".join(words[:2])):
                add(f"title starts with {kind}", chance)
            for word in _stems(words[:8]):
                add(f"title word {word}", chance)
    cells = [cell for layout in paper.layouts for cell in layout.cells]
    counts = Counter(meaning for cell in cells for meaning in cell.means)
    for meaning, count in counts.items():
        if meaning.startswith("about "):
            add(f"wording of {meaning[6:]}", math.log1p(count) / 2)
            add(f"some wording of {meaning[6:]}", 0.5 * (count > 2))
        else:
            add(f"page names {meaning}" if meaning in _KINDS else f"says {meaning}", math.log1p(count) / 3)
    naming = [cell for cell in paper.first.cells if not cell.means.isdisjoint(_KINDS) and len(cell.words) < 9]
    for number, cell in enumerate(naming[:6]):
        for kind in cell.means & _KINDS:
            if "number" in cell.means or "date" in cell.means:
                features[f"label names {kind}"] = max(features.get(f"label names {kind}", 0), 1 / (1 + number / 2))
            if cell.top < 0.4:
                features.setdefault(f"top names {kind}", 1 / (1 + number))
    if naming and (largest := max(naming, key=lambda cell: cell.size)).size > 1.15:
        features |= {f"largest names {kind}": 1.0 for kind in largest.means & _KINDS}
    text, count = paper.first.folded, len(paper.first.cells) or 1
    for name in (
        f"pages {step(paper.length, (2, 3, 5, 10))}",
        f"cells {step(count, (8, 25, 50, 100))}",
        f"amounts {step(len(_AMOUNT.findall(text)), (1, 4, 12, 30))}",
        f"blanks {step(len(_BLANK.findall(text)), (1, 4))}",
        f"clauses {step(len(_CLAUSE.findall(text)), (1, 4))}",
        f"dates {step(len(paper.dates), (1, 2, 5, 10))}",
        f"prose {step(sum(len(cell.text) > 60 for cell in paper.first.cells) / count, (0.05, 0.2, 0.5))}",
        f"colons {step(text.count(':'), (1, 5, 15))}",
        f"landscape {paper.profile.size[0] > paper.profile.size[1]}",
    ):
        add(name, 0.5)
    add("always")
    for zone, stems in (
        ("word", _stems(paper.words)),
        ("top word", _stems([word for cell in cells[:_TOP_CELLS] for word in cell.words])),
    ):
        weight = 2 / math.sqrt(len(stems) + 10)
        features |= {f"{zone} {stem}": weight for stem in stems}
    return features


def _stems(words: list[str] | set[str]) -> set[str]:
    """The starts of words, which related languages often share; or pairs of characters, where words are not spaced."""
    stems = {word[:_STEM_LETTERS] for word in words if len(word) > 2}
    for word in words:
        if not word.isascii() and is_unspaced(word):
            stems |= {word[place : place + 2] for place in range(min(len(word) - 1, 12))}
    return stems
