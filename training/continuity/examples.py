"""Labelled pairs, and the JSON Lines files that hold them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from model.continuity.fragments import fragments_of
from model.continuity.pairs import Pair
from pdfio.atomic import write_whole
from training.errors import DataError

_LABELS = {0: False, 1: True, "not_continuous": False, "continuous": True}
_KINDS = ("text", "table")
_FORM = '{"previous": "…", "following": "…", "label": 1}'


@dataclass(frozen=True)
class Example:
    """`kind` is `text` or `table`. Examples of one `family` are held out together. `case` says how it was made."""

    pair: Pair
    continuous: bool
    kind: str
    family: str
    case: str = ""


def read_examples(path: Path) -> list[Example]:
    try:
        # JSON may hold a bare U+2028, at which splitlines would cut.
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text ({error.reason}). Save it as JSON Lines in UTF-8.") from error
    examples = []
    for number, line in enumerate(lines, 1):
        try:
            examples += [_example(json.loads(line))] if line.strip() else []
        except (ValueError, KeyError, TypeError) as error:
            raise DataError(f"{path}, line {number}, is not of the form {_FORM}: {error!r}") from error
    if not examples:
        raise DataError(f"{path} holds no pair. Each line is one, such as {_FORM}.")
    return examples


def _example(record: dict[str, str]) -> Example:
    pair = Pair(record["previous"], record["following"])
    if not (isinstance(pair.previous, str) and isinstance(pair.following, str) and pair.has_text):
        raise ValueError("`previous` and `following` must each hold text")
    (pair.previous + pair.following).encode()
    if record["label"] not in _LABELS:
        raise ValueError("`label` must be 0, 1, not_continuous or continuous")
    kind = record.get("kind") or _KINDS[any(fragment.is_table for fragment in fragments_of(pair))]
    if kind not in _KINDS:
        raise ValueError("`kind` must be text or table")
    # Without a family, pairs that share a fragment still stay on one side of the split.
    return Example(
        pair, _LABELS[record["label"]], kind, str(record.get("family", pair.previous)), str(record.get("case", ""))
    )


def write_examples(examples: Iterable[Example], path: Path) -> None:
    records = (
        {**vars(one.pair), "label": int(one.continuous), "kind": one.kind, "family": one.family, "case": one.case}
        for one in examples
    )
    write_whole(path, "".join(json.dumps(record) + "\n" for record in records).encode())
