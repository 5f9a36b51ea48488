"""The `fields` of a labels file."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from model.fields.finder import FIELDS
from training.errors import DataError

# A field that is absent is not known, and one that is None is not printed.
Truth = Mapping[str, str | None]


def true_fields(stated: Any, ranges: int, labels: Path) -> tuple[Truth, ...]:
    if not isinstance(stated, list) or len(stated) != ranges or not all(isinstance(one, dict) for one in stated):
        raise DataError(f"{labels}: `fields` must hold one object for each of its {ranges} ranges.")
    for name, value in (item for one in stated for item in one.items()):
        if name not in FIELDS:
            raise DataError(f"{labels}: `fields` has {name!r}, which is not one of {', '.join(FIELDS)}.")
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise DataError(f"{labels}: each `{name}` must be some text, or null.")
        if name == "date" and value and not _is_date(value):
            raise DataError(f"{labels}: each `date` must be of the form 2026-03-14.")
    return tuple(stated)


def _is_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
