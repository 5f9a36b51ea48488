"""The key that a caller names, by its label or by a pattern: its value on each page, and what that settles."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from model.errors import ModelError
from model.keys.tracks import Sighting, Track, add_sighting
from model.page.label_roles import Role, plain_label
from model.page.labelled import Labelled, beside, leading_number, stacked
from model.page.lexicon import fold
from model.page.profile import Profile
from model.page.rows import rows_of
from model.values import SplitOptions
from pdfio.page import Line

_LONGEST_LABEL, _LONGEST_PATTERN = 100, 1000
_LONGEST_VALUE = 100
_AFTER_LABEL = " \t:.#°º-–=\ufe13"
_VALUE_END = re.compile(r"\s*[|·•;(),]|\s+[-–]\s|\s+\S+:|\s{2}")
_DIGIT = re.compile(r"\d")
# How alike a label must be to what OCR made of it.
_MISREAD_LABEL = 0.82


def check_key(options: SplitOptions) -> None:
    if options.key is not None and options.key_pattern is not None:
        raise ModelError("invalid_option", "Give key or key_pattern, not both.")
    if options.key is not None and (len(options.key) > _LONGEST_LABEL or not any(map(str.isalnum, options.key))):
        raise ModelError(
            "invalid_option", f"key is a label as printed, such as 'Employee No', of up to {_LONGEST_LABEL} characters."
        )
    if options.key_pattern is not None:
        if len(options.key_pattern) > _LONGEST_PATTERN:
            raise ModelError("invalid_option", f"key_pattern has at most {_LONGEST_PATTERN} characters.")
        _compiled(options.key_pattern)


def _compiled(pattern: str) -> Any:
    """RE2 matches in linear time, whatever the pattern."""
    import re2

    settings = re2.Options()
    settings.log_errors = False
    try:
        expression = re2.compile(pattern, settings)
    except (re2.error, UnicodeEncodeError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else "it is not valid text"
        raise ModelError("invalid_option", f"key_pattern is no RE2 regular expression: {cause}.") from None
    if expression.groups != 1:
        raise ModelError("invalid_option", r"key_pattern needs one group around the value, as in 'Account (\d+)'.")
    return expression


def given_track(pages: Sequence[Profile], options: SplitOptions) -> Track:
    """`pages` are a bundle's content pages. The track is empty if none of them has the key."""
    found = _by_label(pages, options.key) if options.key else _by_pattern(pages, options.key_pattern or "")
    track = Track(given=True)
    for page in sorted(found):
        add_sighting(track, Sighting(page, found[page]), pages)
    return track


def not_found(options: SplitOptions, labels: Sequence[str]) -> ModelError:
    cause = "No page has a value with the label in `key`." if options.key else "`key_pattern` matches on no page."
    hint = f" These labels look like keys: {', '.join(map(repr, labels))}." if labels else " No label looks like a key."
    return ModelError("key_not_found", cause + hint)


def _value(value: str, cell: Line, label: str = "") -> Labelled:
    return Labelled(plain_label(label), label, value[:_LONGEST_VALUE], Role.RECIPIENT, *cell[1:5])


def _by_pattern(pages: Sequence[Profile], pattern: str) -> dict[int, Labelled]:
    expression, found = _compiled(pattern), {}
    for index, page in enumerate(pages):
        text = "\n".join(row.text.replace("\t", " ") for row in rows_of(page.cells))
        matches = (expression.search(one.encode(errors="replace").decode()) for one in (*page.barcodes, text))
        if value := next((match[1].strip() for match in matches if match and match[1]), None):
            found[index] = _value(
                value, next((cell for cell in page.cells if value in cell.text), Line("", 0, 0, 0, 0))
            )
    return found


def _by_label(pages: Sequence[Profile], label: str) -> dict[int, Labelled]:
    """A label that stands alone has its value beside or under it: on the side that changes through the bundle."""
    letters = re.findall(r"[^\W_]", _folded(label))
    start, end = (r"(?<![a-z])", r"(?![a-z])") if "".join(letters).isascii() else ("", "")
    expression = re.compile(start + r"[\W_]{0,3}".join(map(re.escape, letters)) + end)
    found: dict[int, Labelled] = {}
    apart: dict[int, list[tuple[int, Line | None, Line | None]]] = defaultdict(list)
    for index, page in enumerate(pages):
        if not page.scanned and not any(expression.search(_folded(cell.text)) for cell in page.cells):
            continue
        rows, choices = rows_of(page.cells), []
        for number, row in enumerate(rows):
            for place, cell in enumerate(row.cells):
                if span := _label_in(cell.text, expression, label, page.scanned):
                    choices.append((span, number, place, cell))
        # A label that opens its cell is a field; elsewhere it may be a mention in a sentence.
        for (start_at, end_at), number, place, cell in sorted(choices, key=lambda choice: choice[0][0] > 0):
            rest = unicodedata.normalize("NFKC", cell.text[end_at:])
            if value := _value_in(rest, may_be_prose=":" not in rest[:3]):
                found[index] = _value(value, cell, label)
                break
            near = beside(rows, number, place), stacked(rows, number, cell, 1)
            if not start_at and not rest.strip(_AFTER_LABEL) and any(near):
                apart[round(cell.left * 20)].append((index, *near))
                break
    for group in apart.values():
        sides = [{index: one for index, *near in group if (one := near[side]) and _is_value(one)} for side in (0, 1)]
        for index, cell in max(sides, key=_variety).items():
            found[index] = _value(_value_in(cell.text, may_be_prose=False) or cell.text, cell, label)
    return found


def _is_value(cell: Line) -> bool:
    return bool(cell.text.strip(_AFTER_LABEL)) and ":" not in cell.text.lstrip(":")


def _variety(cells: dict[int, Line]) -> tuple[int, int, int]:
    texts = [cell.text for cell in cells.values()]
    return (
        sum(a != b for a, b in pairwise(texts)) > 0,
        len(texts),
        sum(_DIGIT.search(text) is not None for text in texts),
    )


def _folded(text: str) -> str:
    """Folded character by character, so that offsets still fit the text."""
    return text.lower() if text.isascii() else "".join(fold(character)[:1] or " " for character in text)


def _label_in(text: str, expression: re.Pattern[str], label: str, scanned: bool) -> tuple[int, int] | None:
    if match := expression.search(folded := _folded(text)):
        return match.span()
    if not scanned:
        return None
    end = next((found.start() for found in re.finditer(r":|(?<= )\S*\d\d", folded)), len(folded))
    likeness = SequenceMatcher(None, folded[:end].strip(_AFTER_LABEL), _folded(label).strip(_AFTER_LABEL))
    return (0, end) if likeness.quick_ratio() > _MISREAD_LABEL and likeness.ratio() > _MISREAD_LABEL else None


def _value_in(text: str, may_be_prose: bool) -> str | None:
    text = text.lstrip(_AFTER_LABEL)
    if number := leading_number(text):
        return number
    words = _VALUE_END.split(text, 1)[0].strip()
    is_prose = words[:1].islower() and not _DIGIT.search(words.split()[0])
    return None if may_be_prose and is_prose else words
