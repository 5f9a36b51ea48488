"""The JSON with which a person corrects a bundle."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt

from app.schemas.bundles import RANGE_SCHEMA, Move, Page, Turn


def _one_line(text: str) -> str | None:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split()) or None


def _kind(text: str) -> str | None:
    return "_".join(re.findall(r"[^\W_]+", text.lower())) or None


def _iso_date(text: str) -> str:
    return date.fromisoformat(text).isoformat()


Text = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Kind = Annotated[str, Field(max_length=40), AfterValidator(_kind)]
IsoDate = Annotated[str, Field(json_schema_extra={"format": "date"}), AfterValidator(_iso_date)]


class DocumentFields(BaseModel):
    """What a person says of one document. Null says that it has no such value; a field that is absent says nothing."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = Field(default=None, description="A known kind or a new one. `Time sheet` becomes `time_sheet`.")
    issuer: Text | None = None
    date: IsoDate | None = None
    reference: Text | None = None
    title: Text | None = None


class DocumentCorrection(DocumentFields):
    """Null says that the document has no such value. A field that is absent stays as it is."""

    key: Text | None = None
    filename: Text | None = Field(default=None, description="Null gives the name from the template again.")


class Correction(BaseModel):
    """Whatever is absent stays as it is. A list replaces the one before it."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"ranges": [[0, 2], [2, 3]]}]})

    ranges: list[Annotated[tuple[StrictInt, StrictInt], RANGE_SCHEMA]] = Field(description="They must tile the bundle.")
    documents: list[DocumentCorrection] | None = Field(None, description="One for each range.")
    dropped_pages: list[Page] | None = Field(None, description="Every page that is to be in no file.")
    turns: list[Turn] | None = None
    moves: list[Move] | None = Field(None, description="Pages that go to one place arrive in this order.")
