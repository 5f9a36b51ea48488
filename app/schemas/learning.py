"""The JSON that describes examples, retrainings and models."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field, computed_field

from app.schemas.bundles import Failure, Output, PageRange, Status
from training.fit.comparison import Comparison, FieldComparison


class Origin(StrEnum):
    UPLOAD = "upload"
    REVIEW = "review"


class Example(Output):
    """A labelled bundle. One that comes from review has its bundle's id."""

    id: str
    origin: Origin
    filename: str
    ranges: list[PageRange]
    fields: list[dict[str, str | None]] | None = Field(
        default=None, description="For each range, the values that a person set or confirmed. Null if there are none."
    )
    page_order: list[int] | None = Field(
        default=None, description="If pages were moved or left out, those that remain, along which `ranges` count."
    )
    labelled_at: datetime
    expires_at: datetime | None = Field(default=None, description="When it goes with its bundle, unless it is kept.")

    @computed_field(description="It stays until it is deleted.")  # type: ignore[prop-decorator]
    @property
    def kept(self) -> bool:
        return self.expires_at is None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pages(self) -> int:
        return self.ranges[-1][1]


class Verdict(Output):
    """What `unbundle train --report` writes, and more of it as it goes."""

    progress: float = Field(default=0, description="From 0 to 1.")
    promoted: bool = Field(default=False, description="The candidate was put into service.")
    reason: str | None = Field(default=None, description="Why it was, or was not.")
    version: str | None = Field(default=None, description="The candidate's.")
    examples: Comparison | None = Field(default=None, description="On examples that it was not trained on.")
    general: Comparison | None = Field(default=None, description="On the general check, which finds forgetting.")
    fields: FieldComparison | None = Field(default=None, description="On corrected fields, if there were enough.")


class Retraining(Verdict):
    """A retraining job. The verdict is filled in when `status` is `done`."""

    id: str
    status: Status
    created_at: datetime
    against: str | None = Field(default=None, description="The version that the candidate was judged against.")
    example_count: int | None = Field(default=None, description="How many distinct examples it was given.")
    error: Failure | None = None


class ModelVersion(Output):
    version: str
    active: bool = Field(description="It scores the next bundle.")
    base: bool = Field(description="It is UNBUNDLE_CHECKPOINT, from which every retraining starts.")
    usable: bool = Field(description="False for one that was trained on another release's features.")
    created_at: datetime | None = None
    retraining_id: str | None = Field(default=None, description="The job that made it, which has its figures.")
