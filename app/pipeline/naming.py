"""File names that sort in page order, never collide, and are safe on Windows and in a ZIP."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from pathvalidate import sanitize_filename

from app.errors import ServiceError
from model.values import Document

_ORDERED = ("index", "pages", "first_page", "last_page")
_FIELDS = ("source", *_ORDERED, "title", "date", "reference")
_FOUND_IN_TEXT = ("title", "date", "reference")
_FIELD = re.compile(r"\{(\w+)(?::0?(\d)d?)?\}", re.ASCII)
_RESERVED = re.compile(r"^(con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?= *(\.|$))", re.IGNORECASE)
_MAX_TEMPLATE = 200
_PIECE_BYTES = 100


def check_template(template: str) -> None:
    unknown = [field for field, _ in _FIELD.findall(template) if field not in _FIELDS]
    if unknown or re.search("[{}]", _FIELD.sub("", template)) or len(template) > _MAX_TEMPLATE:
        fields = ", ".join(f"{{{field}}}" for field in _FIELDS)
        raise ServiceError("invalid_option", f"`name` holds up to {_MAX_TEMPLATE} characters and the fields {fields}.")


def quotes_text(template: str) -> bool:
    return any(field in _FOUND_IN_TEXT for field, _ in _FIELD.findall(template))


def upload_name(given: str | None) -> str:
    """A safe form of the name that a client gave its upload, without any folder."""
    path = PurePosixPath(re.split(r"[/\\]", given or "")[-1])
    suffix = path.suffix if re.fullmatch(r"\.[A-Za-z]\w{0,7}", path.suffix, re.ASCII) else ""
    return _finish(_shorten(_safe(path.name.removesuffix(suffix))), "bundle") + suffix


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
        head, tail = (
            _shorten(_fill(side, values)) for side in (template[: leading.start()], template[leading.end() :])
        )
        names.append(_finish(head + _fill(leading[0], values) + tail, "document") + ".pdf")
    return names


def attachment_names(originals: Sequence[str]) -> list[str]:
    width = len(str(len(originals)))
    return [f"attachments/{index:0{width}}-{upload_name(name)}" for index, name in enumerate(originals, 1)]


def free_names(names: Sequence[str], folder: Path) -> list[str]:
    """`names`, all with the same " (2)", " (3)" and so on if the folder already holds any of them."""
    paths = [PurePosixPath(name) for name in names]
    attempts = ([f"{path.stem} ({number}){path.suffix}" for path in paths] for number in count(2))
    candidates = list(names)
    while any((folder / name).exists() for name in candidates):
        candidates = next(attempts)
    return candidates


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
        **{field: _shorten(getattr(document, field) or "", 60) for field in _FOUND_IN_TEXT},
    }


def _fill(template: str, values: dict[str, str]) -> str:
    return _safe(
        _FIELD.sub(lambda field: values[field[1]].zfill(int(field[2] or 0) * (field[1] in _ORDERED)), template)
    )


def _safe(text: str) -> str:
    # Format characters go too: a right-to-left override makes a name read as another.
    visible = "".join(char for char in re.sub(r"\s+", " ", text) if unicodedata.category(char)[0] != "C")
    # pathvalidate expects a whole name. Underscores around this piece stop it from trimming or renaming it.
    framed = f"_{unicodedata.normalize('NFC', visible)}_"
    return sanitize_filename(_shorten(framed[:-1], 250) + "_", replacement_text="_")[1:-1]


def _shorten(text: str, size: int = _PIECE_BYTES) -> str:
    return text.encode(errors="ignore")[:size].decode(errors="ignore")


def _finish(stem: str, fallback: str) -> str:
    return _RESERVED.sub(r"\1_", stem.lstrip(" .-").rstrip(" .-_")) or fallback
