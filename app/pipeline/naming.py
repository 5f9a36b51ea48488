"""File names that sort in page order, never collide, and are safe on Windows and in a ZIP."""

import re
from collections.abc import Sequence

from app.errors import ServiceError
from app.pipeline.safe_names import finish, safe, shorten
from app.pipeline.upload_names import upload_name
from model.values import Document

_ORDERED = ("index", "pages", "first_page", "last_page")
_FIELDS = ("source", *_ORDERED, "title", "date", "reference")
_FOUND_IN_TEXT = ("title", "date", "reference")
_FIELD = re.compile(r"\{(\w+)(?::0?(\d)d?)?\}", re.ASCII)
_MAX_TEMPLATE = 200


def check_template(template: str) -> None:
    unknown = [field for field, _ in _FIELD.findall(template) if field not in _FIELDS]
    if unknown or re.search("[{}]", _FIELD.sub("", template)) or len(template) > _MAX_TEMPLATE:
        fields = ", ".join(f"{{{field}}}" for field in _FIELDS)
        raise ServiceError("invalid_option", f"`name` holds up to {_MAX_TEMPLATE} characters and the fields {fields}.")


def quotes_text(template: str) -> bool:
    return any(field in _FOUND_IN_TEXT for field, _ in _FIELD.findall(template))


def source_name(filename: str) -> str:
    return re.sub(r"(?<=.)\.(pdf|tiff?)$", "", filename, flags=re.IGNORECASE)


def part_names(template: str, filename: str, documents: Sequence[Document]) -> list[str]:
    """Name each document. The index is put first where the template would not order the names by itself."""
    template = re.sub(r"\.pdf$", "", template, flags=re.IGNORECASE)
    leading = next((field for field in _FIELD.finditer(template) if field[1] != "source"), None)
    if leading is None:
        return part_names(template + "-{index}", filename, documents)
    if leading[1] not in _ORDERED:
        return part_names("{index}-" + template, filename, documents)
    names = []
    for index in range(len(documents)):
        values = _values(filename, documents, index)
        # Each side is shortened apart, so that the number between them is never cut off.
        head, tail = (shorten(_fill(side, values)) for side in (template[: leading.start()], template[leading.end() :]))
        names.append(finish(head + _fill(leading[0], values) + tail, "document") + ".pdf")
    return names


def chosen_name(given: str) -> str:
    """A safe form of the name that a person gave a part."""
    return finish(shorten(safe(re.sub(r"\.pdf$", "", given, flags=re.IGNORECASE)), 200), "document") + ".pdf"


def attachment_names(originals: Sequence[str]) -> list[str]:
    width = len(str(len(originals)))
    return [f"attachments/{index:0{width}}-{upload_name(name)}" for index, name in enumerate(originals, 1)]


def _values(filename: str, documents: Sequence[Document], index: int) -> dict[str, str]:
    document = documents[index]
    digits = max(3, len(str(documents[-1].end)))
    first, last = f"{document.start + 1:0{digits}}", f"{document.end:0{digits}}"
    return {
        "source": source_name(filename),
        "index": f"{index + 1:0{max(3, len(str(len(documents))))}}",
        "pages": f"{first}-{last}",
        "first_page": first,
        "last_page": last,
        **{field: shorten(getattr(document, field) or "", 60) for field in _FOUND_IN_TEXT},
    }


def _fill(template: str, values: dict[str, str]) -> str:
    return safe(_FIELD.sub(lambda field: values[field[1]].zfill(int(field[2] or 0) * (field[1] in _ORDERED)), template))
