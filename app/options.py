"""The options that the form and the command line share. `unbundle --help` imports this, so it imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import fields
from enum import StrEnum
from typing import Any

from model.values import SplitOptions

DEFAULT_TEMPLATE = "{source}-{index}"
PAGE_LISTS = ("cut_before", "join_before")


class Keeping(StrEnum):
    KEEP = "keep"
    DROP = "drop"


class NameIndex(StrEnum):
    ADD = "add"
    OMIT = "omit"


class Rotate(StrEnum):
    KEEP = "keep"
    UPRIGHT = "upright"


class TextLayer(StrEnum):
    KEEP = "keep"
    ADD = "add"


def split_options(given: Mapping[str, Any]) -> SplitOptions:
    """`given` has the names of the form's fields. One that is absent or None keeps its default."""
    values = {field.name: given.get(field.name) for field in fields(SplitOptions)}
    values["drop_blank_pages"] = given.get("blank_pages") == Keeping.DROP
    values["drop_separators"] = given.get("separators") == Keeping.DROP
    chosen: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in values.items() if value is not None
    }
    return SplitOptions(**chosen)
