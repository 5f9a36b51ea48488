"""What a person's correction adds to a split when it is packed, and what is taken over from the earlier archive."""

import shutil
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.errors import ServiceError
from app.pipeline.arrangement import Arrangement
from pdfio.export import Export


@dataclass(frozen=True)
class Earlier:
    """The stored archive, of `count` parts. `parts` gives, for each part that has not changed, its place there.

    Where no part has changed there is no export, and `warnings` are those of the earlier one.
    """

    archive: Path
    count: int
    parts: Mapping[int, int]
    attachments: Sequence[str]
    warnings: tuple[str, ...]

    def unpack(self, targets: Sequence[Path]) -> Collection[int]:
        """Write the parts that have not changed, and say which they are."""
        if not self.parts:
            return ()
        with zipfile.ZipFile(self.archive) as archive:
            members = archive.infolist()
            for index, place in self.parts.items():
                _extract(archive, members[place], targets[index])
        return self.parts.keys()

    def export(self, loose_dir: Path) -> Export:
        files = [loose_dir / str(number) for number in range(len(self.attachments))]
        with zipfile.ZipFile(self.archive) as archive:
            for name, file in zip(self.attachments, files, strict=True):
                _extract(archive, archive.getinfo(name), file)
        unnumbered = [name.partition("-")[2] for name in self.attachments]
        return Export(self.warnings, tuple(zip(unnumbered, files, strict=True)))


@dataclass(frozen=True)
class Amendments:
    """`by_person` holds, for each document, the values that a person set or confirmed."""

    arrangement: Arrangement
    by_person: Sequence[Mapping[str, str | None]]
    earlier: Earlier

    def renamed(self, names: Sequence[str]) -> list[str]:
        """`names`, with the person's own where there are any."""
        names = [given.get("filename") or name for name, given in zip(names, self.by_person, strict=True)]
        first_with: dict[str, int] = {}
        for number, name in enumerate(names, 1):
            # Windows and macOS do not tell capitals apart.
            if (first := first_with.setdefault(name.casefold(), number)) != number:
                raise ServiceError(
                    "duplicate_name", f"Documents {first} and {number} would both be called {name}. Rename one of them."
                )
        return names


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    with archive.open(member) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file, 1 << 20)
