"""What a caller asks for, and the split that comes back."""

from dataclasses import dataclass, field
from enum import StrEnum

Range = tuple[int, int]


class Method(StrEnum):
    DYNAMIC = "dynamic"
    THRESHOLD = "threshold"
    PAGE_NUMBER = "page-number"
    EVERY = "every"
    BOOKMARKS = "bookmarks"


class DateOrder(StrEnum):
    AUTO = "auto"
    DMY = "dmy"
    MDY = "mdy"


@dataclass(frozen=True)
class SplitOptions:
    method: Method = Method.DYNAMIC
    max_pages: int | None = None
    threshold: float | None = None
    every: int | None = None
    document_count: int | None = None
    cut_before: tuple[int, ...] = ()
    join_before: tuple[int, ...] = ()
    ranges: tuple[Range, ...] | None = None
    drop_blank_pages: bool = False
    drop_separators: bool = False
    continuity: bool = False
    key: str | None = None
    key_pattern: str | None = None
    review_below: float | None = None
    date_order: DateOrder = DateOrder.AUTO

    @property
    def names_key(self) -> bool:
        return self.key is not None or self.key_pattern is not None

    @property
    def uses_model(self) -> bool:
        return self.ranges is None and self.method in (Method.DYNAMIC, Method.THRESHOLD)


@dataclass(frozen=True)
class Boundary:
    """The position before page `before`. `probability` is the posterior that a document starts there."""

    before: int
    probability: float
    cut: bool
    forced: bool
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Gap:
    """That the text runs on from page `after` to page `before`. Any pages between them are blank or separators."""

    after: int
    before: int
    probability: float


@dataclass(frozen=True)
class Mark:
    """A place on a page: left, top, right and bottom, as fractions of the page once `turn` has made it upright."""

    page: int
    box: tuple[float, float, float, float]
    turn: int = 0


@dataclass(frozen=True)
class Doubt:
    """A reason for review, with where its evidence stands. One that `warns` is among the bundle's warnings too.

    `before` is the boundary in doubt, where it is about one.
    """

    message: str
    marks: tuple[Mark, ...] = ()
    warns: bool = False
    before: int | None = None


@dataclass(frozen=True)
class Document:
    """Pages `start` to `end`, half-open. `date` is ISO 8601.

    `kind`, `issuer`, `date`, `reference` and `title` are None where unsure; `field_confidence` has the others.
    """

    start: int
    end: int
    confidence: float
    dropped_pages: tuple[int, ...] = ()
    title: str | None = None
    date: str | None = None
    reference: str | None = None
    numbering_faults: tuple[str, ...] = ()
    kind: str | None = None
    issuer: str | None = None
    key: str | None = None
    bookmark: str | None = None
    needs_review: bool = False
    doubts: tuple[Doubt, ...] = ()
    field_confidence: dict[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Split:
    documents: tuple[Document, ...]
    boundaries: tuple[Boundary, ...]
    confidence: float
    needs_review: bool
    empty_pages: tuple[int, ...] = ()
    keys: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"Document {number}, from page {document.start + 1}: {fault}"
            for number, document in enumerate(self.documents, 1)
            for fault in (
                *(f"its printed numbering shows {fault}." for fault in document.numbering_faults),
                *(doubt.message[0].lower() + doubt.message[1:] for doubt in document.doubts if doubt.warns),
            )
        )

    @property
    def ranges(self) -> list[Range]:
        return [(document.start, document.end) for document in self.documents]
