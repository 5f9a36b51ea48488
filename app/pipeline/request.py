"""What a caller asks to have done with one bundle."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from app.errors import ServiceError
from app.options import DEFAULT_TEMPLATE, PAGE_LISTS, Keeping, NameIndex, Rotate, TextLayer, split_options
from app.pipeline.members import check_file_cuts
from app.pipeline.metadata import Metadata, parse_metadata
from app.pipeline.naming import check_template, quotes_text
from model.option_checks import check_options
from model.values import SplitOptions
from pdfio.bundle import Bundle

_FORMAT = 1
_OPTIONS = TypeAdapter(SplitOptions)
_RANGES = TypeAdapter(tuple[tuple[int, int], ...])
_FILING = {"name_index": NameIndex, "rotate": Rotate, "text_layer": TextLayer}


@dataclass(frozen=True)
class SplitRequest:
    options: SplitOptions = field(default_factory=SplitOptions)
    name: str = DEFAULT_TEMPLATE
    password: str | None = field(default=None, repr=False)
    metadata: Metadata | None = field(default=None, repr=False)
    name_index: NameIndex = NameIndex.ADD
    rotate: Rotate = Rotate.KEEP
    text_layer: TextLayer = TextLayer.KEEP

    @classmethod
    def from_fields(cls, given: Mapping[str, Any]) -> "SplitRequest":
        """From a form's fields or a command's options, which have the same names."""
        ranges = None if given.get("ranges") is None else parse_ranges(given["ranges"])
        pages = {name: parse_pages(given.get(name) or ()) for name in PAGE_LISTS}
        return cls(
            split_options({**given, **pages, "ranges": ranges}),
            given["name"],
            given.get("password"),
            metadata=None if given.get("metadata") is None else parse_metadata(given["metadata"]),
            **_filing(given),
        )

    def to_fields(self) -> dict[str, Any]:
        """What `from_fields` would make this of."""
        options = self.options
        return (
            vars(self)
            | vars(options)
            | {
                "ranges": options.ranges and json.dumps(options.ranges),
                "metadata": None if self.metadata is None else to_json(self.metadata).decode(),
                "blank_pages": Keeping.DROP if options.drop_blank_pages else Keeping.KEEP,
                "separators": Keeping.DROP if options.drop_separators else Keeping.KEEP,
            }
        )

    def with_fields(self, changed: Mapping[str, Any]) -> "SplitRequest":
        return self.from_fields({**self.to_fields(), **changed})

    def check(self, bundle: Bundle | None = None) -> None:
        """Refuse what is wrong in itself or, once the file is open, wrong for `bundle`."""
        check_template(self.name)
        check_options(self.options, bundle.pages if bundle else None)
        if bundle and bundle.member_starts:
            check_file_cuts(self.options, bundle)
        if bundle and bundle.needs_password and quotes_text(self.name):
            raise ServiceError(
                "invalid_option",
                "File names are not encrypted, so `name` cannot use a value from the pages, such as {title} or {key}, "
                "for a file that needs a password.",
            )

    def to_json(self) -> str:
        """Everything but the password."""
        options = _OPTIONS.dump_python(self.options, mode="json")
        more = {name: getattr(self, name) for name in ("name", "metadata", *_FILING)}
        return json.dumps({"format": _FORMAT, "options": options, **more})

    @classmethod
    def from_json(cls, text: str) -> "SplitRequest":
        stored = json.loads(text)
        options = _OPTIONS.validate_python(stored["options"])
        return cls(options, stored["name"], metadata=stored.get("metadata"), **_filing(stored))


def _filing(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: choice(given[name]) for name, choice in _FILING.items() if given.get(name)}


def parse_ranges(text: str) -> tuple[tuple[int, int], ...]:
    """Read the `ranges` field. Whether they tile the bundle is judged once its length is known."""
    try:
        return _RANGES.validate_json(text, strict=True)
    except ValueError:
        raise ServiceError("invalid_ranges", "`ranges` must be a JSON list of pairs, such as [[0,2],[2,3]].") from None


def parse_pages(values: Iterable[object]) -> list[int]:
    """Read `cut_before` or `join_before`, each of whose values is a page or a list of them."""
    try:
        return [int(page) for value in values for page in re.findall(r"[^\s,\[\]]+", str(value))]
    except ValueError:
        raise ServiceError(
            "invalid_option", "`cut_before` and `join_before` take 0-based page indices, such as 2,5."
        ) from None
