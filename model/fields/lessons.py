"""What an office's corrections add to the shipped heads. It is kept as JSON in a retrained checkpoint."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np

from model.errors import ModelError
from model.fields.heads import KindHead, Weights
from model.fields.layout import ReadCell
from model.fields.meanings import is_common
from model.fields.paper import Paper

FORMAT_VERSION = 1
# The share of a template's marks that a page must have to be of that template.
SAME_TEMPLATE = 0.6
_LEAST_MARKS = 5
# The share of a template's identity that a page needs, to be given what was typed for that template.
_SAME_IDENTITY = 0.85


@dataclass(frozen=True)
class Template:
    """One layout of the office's paper, known by the `marks` that its examples share.

    `weights` are added to those of the rankers. `values` are what people typed for every example though no candidate
    says it, such as an issuer that only a logo names; they are given where the page also has the `identity`.
    """

    marks: Sequence[int]
    weights: Mapping[str, Weights]
    values: Mapping[str, str] = field(default_factory=dict)
    identity: Sequence[int] = ()

    def values_for(self, paper: Paper) -> Mapping[str, str]:
        shared = set(map(_checksum, paper.in_full.first.cells)).intersection(self.identity) if self.values else set()
        return self.values if len(shared) >= _SAME_IDENTITY * len(self.identity) else {}


@dataclass(frozen=True)
class Lessons:
    """`kinds` holds, for each kind, what is added to the weights of features. A kind that is new starts from none."""

    kinds: Mapping[str, Weights] = field(default_factory=dict)
    templates: Sequence[Template] = ()

    def template_of(self, paper: Paper) -> Template | None:
        if not self.templates:
            return None
        shared = Counter(index for mark in marks_of(paper) for index in self._templates_with.get(mark, ()))
        fitting = [
            (count**2 / len(self.templates[index].marks), index)
            for index, count in shared.items()
            if count >= max(_LEAST_MARKS, SAME_TEMPLATE * len(self.templates[index].marks))
        ]
        return self.templates[max(fitting)[1]] if fitting else None

    @cached_property
    def _templates_with(self) -> dict[int, list[int]]:
        holders = defaultdict(list)
        for index, template in enumerate(self.templates):
            for mark in template.marks:
                holders[mark].append(index)
        return holders

    def applied_to(self, base: KindHead) -> KindHead:
        if not self.kinds:
            return base
        kinds = tuple(dict.fromkeys([*base.kinds, *self.kinds]))
        features = tuple(dict.fromkeys([*base.features, *(name for one in self.kinds.values() for name in one)]))
        head = KindHead(kinds, features, np.zeros((len(features), len(kinds)), np.float32))
        head.weights[: len(base.features), : len(base.kinds)] = base.weights
        for kind, added in self.kinds.items():
            head.weights[[head.rows[name] for name in added], kinds.index(kind)] += np.fromiter(
                added.values(), np.float32
            )
        return head

    def to_record(self) -> dict[str, Any]:
        """Empty where nothing was taught."""
        if not self.kinds and not self.templates:
            return {}
        return {"format_version": FORMAT_VERSION, "kinds": self.kinds, "templates": list(map(vars, self.templates))}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Lessons":
        if not record:
            return cls()
        if (version := record.get("format_version")) != FORMAT_VERSION:
            raise ModelError(
                "checkpoint_mismatch",
                f"The checkpoint's fields have format version {version}, and this release reads {FORMAT_VERSION}. "
                "Use the shipped model, or retrain.",
            )
        return cls(record["kinds"], [Template(**template) for template in record["templates"]])


def marks_of(paper: Paper) -> set[int]:
    """The first word of each cell with the column that it starts in, which a template keeps whatever is filled in."""
    return {crc32(f"{cell.words[0]} {cell.left * 12:.0f}".encode()) for cell in paper.in_full.first.cells if cell.words}


def identity_of(paper: Paper) -> set[int]:
    """Whole cells that are more than labels. Two firms that print from the same program differ in these."""
    own = (
        cell for cell in paper.in_full.first.cells if len(cell.text) > 5 and not all(map(is_common, cell.words or "-"))
    )
    return set(map(_checksum, own))


def _checksum(cell: ReadCell) -> int:
    return crc32(cell.folded.replace(" ", "").encode())
