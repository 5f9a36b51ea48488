"""The JSON that describes a bundle: in responses, in `manifest.json` and on the command line."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, WithJsonSchema

from model.continuity.pairs import MERGE_ABOVE

# Client generators have no type for a tuple's `prefixItems`.
RANGE_SCHEMA = WithJsonSchema(
    {"type": "array", "items": {"type": "integer", "minimum": 0}, "minItems": 2, "maxItems": 2}
)
PageRange = Annotated[tuple[int, int], RANGE_SCHEMA]
Page = Annotated[StrictInt, Field(ge=0)]


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Output(BaseModel):
    """A response body. Every field is always present, which the specification says."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Move(BaseModel):
    """A page that is in another place than its range gives it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    page: Page
    document: Page = Field(description="The index of the document whose file holds the page.")
    before: Page | None = Field(None, description="The page of that range whose place it precedes. Null is its end.")


class Turn(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    page: Page
    degrees: Literal[0, 90, 180, 270] = Field(description="Clockwise, from the way the bundle shows the page.")


class MarkResult(Output):
    page: int
    box: list[float] = Field(description="Left, top, right and bottom, as fractions of the upright page.")
    turn: int = Field(description="The degrees, clockwise, that make the page upright.")


class DoubtResult(Output):
    message: str = Field(description="In words for a clerk.")
    marks: list[MarkResult] = Field(description="Where the evidence stands, such as a key or a page number.")
    warns: bool = Field(description="It is among the bundle's `warnings` too.")
    before: int | None = Field(description="The page that follows the boundary in doubt, if it is about one.")


class DocumentResult(Output):
    range: PageRange = Field(description="0-based and half-open.")
    first_page: int = Field(description="1-based.")
    last_page: int = Field(description="1-based and inclusive.")
    filename: str
    confidence: float = Field(description="The probability that exactly these pages are one document.")
    needs_review: bool = Field(default=False, description="This document is in doubt.")
    doubts: list[DoubtResult] = Field(default=[], description="Why it is.")
    dropped_pages: list[int] = Field(description="Pages of the range that were left out of the file.")
    kind: str | None = Field(default=None, description="Such as `invoice`, or one that the office taught.")
    issuer: str | None = Field(default=None, description="Who issued it, as printed.")
    key: str | None = Field(default=None, description="The value that its pages share.")
    bookmark: str | None = Field(default=None, description="The top-level bookmark under which it starts.")
    title: str | None = None
    date: str | None = Field(default=None, description="Of issue, in ISO 8601.")
    reference: str | None = Field(default=None, description="The document's own number.")
    field_confidence: dict[str, float] = Field(
        default={},
        description="The probability that each of `kind`, `issuer`, `date`, `reference` and `title` is right. "
        "One that is unsure is null, and absent here.",
    )
    numbering_faults: list[str] = Field(default=[], description="Pages missing, doubled or out of order.")
    corrected: list[str] = Field(default=[], description="The fields that a person has set or confirmed.")
    url: str | None = None


class BoundaryResult(Output):
    before: int = Field(description="The page that follows this boundary.")
    probability: float = Field(description="The probability that a document starts at that page.")
    cut: bool
    forced: bool = Field(description="Only `max_pages` caused this cut.")
    reasons: list[str]


class ContinuityResult(Output):
    probability: float = Field(description="That the two fragments are one paragraph or table.")
    score: float = Field(description="2 x `probability` - 1.")
    merge: bool = Field(description="`probability` is above the threshold.")

    @classmethod
    def of(cls, probability: float, threshold: float = MERGE_ABOVE, **more: int) -> Self:
        return cls(probability=probability, score=2 * probability - 1, merge=probability > threshold, **more)


class GapResult(ContinuityResult):
    after: int = Field(description="The page whose text ends at this gap.")
    before: int = Field(description="The page whose text follows. Any pages between the two are blank or separators.")


class Progress(Output):
    pages_done: int
    pages: int


class Failure(Output):
    code: str
    detail: str


class FileResult(Output):
    name: str
    range: PageRange | None = Field(description="Its pages in the bundle, or null if it was not split.")
    error: Failure | None = Field(description="Why it was not split. It is then among the `attachments`.")


class BundleSummary(Output):
    id: str
    status: Status
    filename: str
    pages: int
    progress: Progress
    confidence: float | None = Field(default=None, description="The probability that every range is right.")
    needs_review: bool = False
    confirmed: bool = Field(default=False, description="A person has confirmed or corrected the ranges.")
    password_protected: bool = False
    revision: int = Field(default=0, description="Rises with each change. Send it back as `If-Match`.")
    error: Failure | None = Field(default=None, description="Why the job failed.")
    created_at: datetime
    expires_at: datetime | None = Field(default=None, description="When the bundle will be erased.")
    metadata: dict[str, Any] | None = Field(default=None, description="The `metadata` that came with the bundle.")


class BundleCounts(Output):
    all: int
    needs_review: int
    confirmed: int
    unfinished: int = Field(description="Queued or running.")
    failed: int


_ID = "3f9c1b7e5a2d4c68b0e1f7a9d3c5e8b2"
_EXAMPLE: dict[str, Any] = {
    "id": _ID,
    "status": "done",
    "filename": "scan.pdf",
    "pages": 2,
    "progress": {"pages_done": 2, "pages": 2},
    "confidence": 0.98,
    "needs_review": False,
    "confirmed": False,
    "password_protected": False,
    "revision": 1,
    "error": None,
    "created_at": "2026-03-02T09:30:00Z",
    "expires_at": "2026-03-05T09:30:00Z",
    "metadata": {"batch": 7},
    "ranges": [[0, 1], [1, 2]],
    "documents": [
        {
            "range": [page, page + 1],
            "first_page": page + 1,
            "last_page": page + 1,
            "filename": f"scan-00{page + 1}.pdf",
            "confidence": 0.98,
            "dropped_pages": [],
            "kind": "invoice",
            "issuer": "Alder Office Supply Ltd",
            "title": "Invoice",
            "date": "2026-02-27",
            "reference": f"INV-104{page}",
            "field_confidence": {"kind": 0.99, "issuer": 0.94, "date": 0.98, "reference": 0.99, "title": 0.97},
            "url": f"/bundles/{_ID}/documents/{page}",
        }
        for page in range(2)
    ],
    "boundaries": [
        {"before": 1, "probability": 0.98, "cut": True, "forced": False, "reasons": ["page_number_restarts"]}
    ],
    "continuity": [],
    "attachments": [],
    "archive_url": f"/bundles/{_ID}/archive",
    "model": "1",
    "warnings": [],
}


class BundleResult(BundleSummary):
    """A bundle and its split. The lists are empty until `status` is `done`."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    ranges: list[PageRange] = Field(default=[], description="They tile `[0, pages)`.")
    documents: list[DocumentResult] = []
    files: list[FileResult] = Field(default=[], description="The files of a mail or a portfolio, in order.")
    moves: list[Move] = Field(default=[], description="Pages that a person has moved. They stay in their ranges.")
    turns: list[Turn] = Field(default=[], description="Pages that are turned in their files.")
    text_added: list[int] = Field(default=[], description="Pages that have a text layer from OCR in their files.")
    empty_pages: list[int] = Field(default=[], description="Blank pages and separator sheets, dropped or not.")
    keys: list[str] = Field(default=[], description="Labels that could be given as `key`, the likeliest first.")
    boundaries: list[BoundaryResult] = Field(default=[], description="One for each position that was scored.")
    continuity: list[GapResult] = Field(default=[], description="If asked for, one for each gap inside a document.")
    attachments: list[str] = Field(default=[], description="Files in the archive that belong to no one document.")
    archive_url: str | None = None
    model: str | None = Field(default=None, description="The version of the checkpoint that scored the bundle.")
    warnings: list[str] = []
