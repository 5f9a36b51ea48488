"""The evidence for a document's kind."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain, islice

from model.fields.candidates import step
from model.fields.heads import Choice
from model.fields.meanings import KIND_NAMES, is_unspaced, read
from model.fields.paper import Paper

_AMOUNT = re.compile(r"[.,](?<=\d.)\d\d(?![\d./])")
_BLANK = re.compile(r"[_.☐□❑](?:(?<=[☐□❑])|_{3,}|\.{5,}|(?: [_.]){4,})")
_CLAUSE = re.compile(r"\n(?:§|art\w*\.? ?\d|\(?\d\d?[.)]|第.{1,3}条)")
_STEM_LETTERS, _TOP_CELLS, _MOST_WORDS = 6, 12, 100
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
            _, words, means = read(title)
            named = means & KIND_NAMES
            for kind in named or ("no kind",):
                add(f"title names {kind}", chance / max(len(named), 1))
            for kind in named & read(" ".join(words[:2])).means:
                add(f"title starts with {kind}", chance)
            for name in _stems("title word", words[:8]):
                add(name, chance)
    cells = [cell for layout in paper.layouts for cell in layout.cells]
    for meaning, count in Counter(chain.from_iterable([cell.means for cell in cells])).items():
        features.update(_of_a_meaning(meaning, count))
    naming = [cell for cell in paper.first.cells if not cell.means.isdisjoint(KIND_NAMES) and len(cell.words) < 9]
    for number, cell in enumerate(naming[:6]):
        for kind in cell.means & KIND_NAMES:
            if "number" in cell.means or "date" in cell.means:
                features[f"label names {kind}"] = max(features.get(f"label names {kind}", 0), 1 / (1 + number / 2))
            if cell.top < 0.4:
                features.setdefault(f"top names {kind}", 1 / (1 + number))
    if naming and (largest := max(naming, key=lambda cell: cell.size)).size > 1.15:
        features |= {f"largest names {kind}": 1.0 for kind in largest.means & KIND_NAMES}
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
    words = list(islice(chain.from_iterable([cell.words for cell in cells]), _MOST_WORDS))
    for zone, own in (("word", words), ("top word", words[: sum([len(cell.words) for cell in cells[:_TOP_CELLS]])])):
        stems = _stems(zone, own)
        features |= dict.fromkeys(stems, 2 / math.sqrt(len(stems) + 10))
    return features


@lru_cache(maxsize=1 << 11)
def _of_a_meaning(meaning: str, cells: int) -> dict[str, float]:
    if meaning.startswith("about "):
        return {f"wording of {meaning[6:]}": math.log1p(cells) / 2, f"some wording of {meaning[6:]}": 0.5 * (cells > 2)}
    return {f"page names {meaning}" if meaning in KIND_NAMES else f"says {meaning}": math.log1p(cells) / 3}


def _stems(zone: str, words: Collection[str]) -> set[str]:
    """The starts of words, which related languages often share; or pairs of characters, where words are not spaced."""
    stems = {f"{zone} {word[:_STEM_LETTERS]}" for word in words if len(word) > 2}
    for word in filter(is_unspaced, words) if is_unspaced("".join(words)) else ():
        stems |= {f"{zone} {word[place : place + 2]}" for place in range(min(len(word) - 1, 12))}
    return stems
