"""The names of parts, and of their folders. They never collide, and are safe on Windows and in a ZIP."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from app.errors import ServiceError
from app.pipeline.safe_names import finish, safe, shorten
from app.pipeline.upload_names import upload_name
from model.bookmark_cuts import without_extension
from model.values import Document

FOUND_IN_TEXT = ("title", "date", "reference", "kind", "issuer", "key", "bookmark")
_ORDERED = ("index", "pages", "first_page", "last_page")
_FIELDS = ("source", *_ORDERED, *FOUND_IN_TEXT)
_FIELD = re.compile(r"\{(\w+)(?::0?(\d)d?)?\}", re.ASCII)
_MAX_TEMPLATE, _MOST_FOLDERS = 200, 6
_VALUE_BYTES, _NAME_BYTES = 60, 200
_NUMBERED = "{source}-{index}"
_UNKNOWN = "unknown"
# What else an archive holds at its top.
_TAKEN_FOLDERS = ("attachments", "manifest.json")


def check_template(template: str) -> None:
    unknown = [field for field, _ in _FIELD.findall(template) if field not in _FIELDS]
    if unknown or re.search("[{}]", _FIELD.sub("", template)) or len(template) > _MAX_TEMPLATE:
        fields = ", ".join(f"{{{field}}}" for field in _FIELDS)
        raise ServiceError("invalid_option", f"`name` holds up to {_MAX_TEMPLATE} characters and the fields {fields}.")


def quotes_text(template: str) -> bool:
    return any(field in FOUND_IN_TEXT for field, _ in _FIELD.findall(template))


def source_name(filename: str) -> str:
    return re.sub(r"(?<=.)\.(pdf|tiff?|jpe?g|png|eml)$", "", filename, flags=re.IGNORECASE)


def part_names(template: str, filename: str, documents: Sequence[Document], add_index: bool = True) -> list[str]:
    """A relative path for each document. Only a slash in the template itself makes a folder.

    With `add_index`, the names in each folder sort in page order, whatever the template.
    """
    folders, name = _divided(re.sub(r"\.pdf$", "", template, flags=re.IGNORECASE))
    paths = []
    for index in range(len(documents)):
        values = _values(filename, documents, index)
        stem = _ordered_stem(name, values) if add_index else _bare_stem(name, values)
        above = [_folder(_fill(folder, _or_unknown(values)), depth) for depth, folder in enumerate(folders)]
        paths.append("/".join([*above, stem]))
    return _distinct([f"{path}.pdf" for path in paths])


def chosen_name(given: str) -> str:
    """A safe form of the name that a person typed for a part. It may have folders, but cannot lead upwards."""
    *folders, name = re.sub(r"\.pdf$", "", given, flags=re.IGNORECASE).split("/")
    folders = [folder for folder in folders if folder.strip(" .")][:_MOST_FOLDERS]
    stem = finish(shorten(safe(name), _NAME_BYTES), "document")
    return "/".join([*(_folder(safe(folder), depth) for depth, folder in enumerate(folders)), f"{stem}.pdf"])


def _distinct(paths: Sequence[str]) -> list[str]:
    """The same PDFs' paths, so that they can lie side by side on a disk that ignores case.

    A folder keeps its first spelling, and a name that is taken gets " (2)", " (3)" and so on.
    """
    spellings, copies, names = dict[str, str](), Counter[str](), []
    wanted, given = {path.casefold() for path in paths}, set[str]()
    for path in paths:
        *folders, name = path.split("/")
        above = ""
        for folder in folders:
            above = spellings.setdefault(f"{above}{folder}/".casefold(), f"{above}{folder}/")
        key, chosen = path.casefold(), above + name
        while chosen.casefold() in given or (copies[key] and chosen.casefold() in wanted):
            copies[key] += 1
            chosen = f"{above}{name.removesuffix('.pdf')} ({copies[key] + 1}).pdf"
        given.add(chosen.casefold())
        names.append(chosen)
    return names


def attachment_names(originals: Sequence[str]) -> list[str]:
    width = len(str(len(originals)))
    return [f"attachments/{index:0{width}}-{upload_name(name)}" for index, name in enumerate(originals, 1)]


def _divided(template: str) -> tuple[list[str], str]:
    """The templates of the folders and of the name. A path that would lead elsewhere, such as "../a", is all name."""
    *folders, name = template.split("/")
    if len(folders) > _MOST_FOLDERS or not all(folder.strip(" .") for folder in folders):
        return [], template
    return folders, name or (_NUMBERED if folders else "")


def _ordered_stem(template: str, values: Mapping[str, str]) -> str:
    leading = next((field for field in _FIELD.finditer(template) if field[1] != "source"), None)
    if leading is None:
        return _ordered_stem(template + "-{index}", values)
    if leading[1] not in _ORDERED:
        return _ordered_stem("{index}-" + template, values)
    # Each side is shortened apart, so that the number between them is never cut off.
    head, tail = (shorten(_fill(side, values)) for side in (template[: leading.start()], template[leading.end() :]))
    return finish(head + _fill(leading[0], values) + tail, "document")


def _bare_stem(template: str, values: Mapping[str, str]) -> str:
    """A document of which the template knows nothing is named for its place in the bundle, so that it can be traced."""
    stem = shorten(_fill(template, _or_unknown(values)), _NAME_BYTES)
    fields = [field for field, _ in _FIELD.findall(template) if field != "source"]
    if fields and not any(_says_something(values[field]) for field in fields):
        place = "-{index}" if "{source}" in template else f"-{_NUMBERED}"
        stem = shorten(stem) + _fill(place, values)
    return finish(stem, _UNKNOWN)


def _folder(text: str, depth: int) -> str:
    name = finish(shorten(text), _UNKNOWN)
    # It must not take the place of a file, in this bundle or in a later one.
    is_taken = name.casefold().endswith(".pdf") or (not depth and name.casefold() in _TAKEN_FOLDERS)
    return name + "_" * is_taken


def _or_unknown(values: Mapping[str, str]) -> dict[str, str]:
    return {field: value if _says_something(value) else _UNKNOWN for field, value in values.items()}


def _says_something(value: str) -> bool:
    return bool(safe(value).strip(" .-_"))


def _values(filename: str, documents: Sequence[Document], index: int) -> dict[str, str]:
    document = documents[index]
    digits = max(3, len(str(documents[-1].end)))
    first, last = f"{document.start + 1:0{digits}}", f"{document.end:0{digits}}"
    found = {field: getattr(document, field) or "" for field in FOUND_IN_TEXT}
    found["bookmark"] = without_extension(found["bookmark"])
    return {
        "source": source_name(filename),
        "index": f"{index + 1:0{max(3, len(str(len(documents))))}}",
        "pages": f"{first}-{last}",
        "first_page": first,
        "last_page": last,
        **{field: shorten(value, _VALUE_BYTES) for field, value in found.items()},
    }


def _fill(template: str, values: Mapping[str, str]) -> str:
    return safe(_FIELD.sub(lambda field: values[field[1]].zfill(int(field[2] or 0) * (field[1] in _ORDERED)), template))
