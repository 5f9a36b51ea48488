"""The files to train or evaluate on, with their labels. No PDF is opened here."""

import json
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

from model.errors import ModelError
from model.option_checks import check_ranges
from model.values import Range
from training.errors import DataError
from training.fields.labels import Truth, true_fields

_SUFFIXES = (".pdf", ".tif", ".tiff")
# A stream is held out in runs of this many documents, since one collection may be a single stream.
_STREAM_RUN = 50


@dataclass(frozen=True)
class LabelledFile:
    """A labelled bundle, or a single document where `ranges` is None.

    Documents of one `publisher`, or else of one `issuer`, are held out together. Those that are `alike` share their
    issuer's template, and those in a `stream` came in this order. A cut before a page in `either` is not scored.
    `fields` has what is known of each range.
    """

    path: Path
    issuer: str
    ranges: tuple[Range, ...] | None = None
    kinds: tuple[str, ...] | None = None
    alike: bool = False
    stream: str | None = None
    generated: bool = False
    publisher: str | None = None
    either: tuple[int, ...] = ()
    fields: tuple[Truth, ...] | None = field(default=None, hash=False)

    @property
    def held_out_with(self) -> str:
        return self.publisher or self.issuer

    def check_pages(self, count: int) -> None:
        if self.ranges and self.ranges[-1][1] != count:
            raise DataError(f"The ranges of {self.path} end at {self.ranges[-1][1]}, but it has {count} pages.")


def labelled_folder(folder: Path) -> list[LabelledFile]:
    """Each NAME.pdf with its NAME.json. Bundles whose labels name no `issuer` count as one issuer each."""
    return [_labelled(path) for path in _files(folder)]


def training_folder(folder: Path, unpack_to: Path) -> list[LabelledFile]:
    """A corpus, a labelled folder, or single documents with a subfolder for each issuer."""
    if (folder / "manifest.jsonl").is_file():
        return _corpus(folder, unpack_to)
    files = _files(folder)
    if any(path.with_suffix(".json").is_file() for path in files):
        return labelled_folder(folder)
    return [
        LabelledFile(path, str(path)) if path.parent == folder else LabelledFile(path, str(path.parent), alike=True)
        for path in files
    ]


def _files(folder: Path) -> list[Path]:
    files = [path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")]
    if not files:
        raise DataError(f"{folder} holds no PDF or TIFF file.")
    return sorted(files)


def _labelled(path: Path) -> LabelledFile:
    labels = path.with_suffix(".json")
    if not labels.is_file():
        raise DataError(f'{path} has no labels. Put {labels.name} beside it, such as {{"ranges": [[0, 3], [3, 5]]}}.')
    try:
        stated = json.loads(labels.read_bytes())
        ranges = tuple((start, end) for start, end in stated["ranges"])
        check_ranges(ranges)
        either = tuple(map(int, stated.get("either", ())))
    except ModelError as error:
        raise DataError(f"{labels}: {error}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(f'{labels} is not JSON of the form {{"ranges": [[0, 3], [3, 5]]}}: {error}') from error
    kinds = tuple(stated["kinds"]) if stated.get("kinds") else None
    if kinds and len(kinds) != len(ranges):
        raise DataError(f"{labels} gives {len(kinds)} kinds for {len(ranges)} ranges.")
    fields = true_fields(stated["fields"], len(ranges), labels) if stated.get("fields") else None
    return LabelledFile(path, str(stated.get("issuer", path)), ranges, kinds, either=either, fields=fields)


def _corpus(folder: Path, unpack_to: Path) -> list[LabelledFile]:
    """The train split alone: the other splits' archives are never opened."""
    rows = map(json.loads, (folder / "manifest.jsonl").read_bytes().splitlines())
    rows_by_path = {unpack_to / f"{row['id']}.pdf": row for row in rows if row["split"] == "train"}
    if not all(path.is_file() for path in rows_by_path):
        for archive in sorted(folder.glob("train*.tar.xz")):
            with tarfile.open(archive) as tar:
                tar.extractall(unpack_to, filter="data")
    return [
        LabelledFile(path, f"{row['stream']}:{row['order'] // _STREAM_RUN}", stream=row["family"])
        if "stream" in row
        else LabelledFile(
            path, row["family"], alike=row["same_template"], publisher=row.get("repo", "").partition("/")[0].lower()
        )
        for path, row in sorted(rows_by_path.items(), key=lambda item: (item[1].get("order", 0), item[0]))
    ]
