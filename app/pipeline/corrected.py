"""What a person's correction changes in an earlier result, and what can be kept of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from app.errors import ServiceError
from app.pipeline.amendments import Amendments, Earlier
from app.pipeline.arrangement import Arrangement
from app.pipeline.naming import chosen_name
from app.schemas.bundles import BundleResult, DocumentResult
from app.schemas.corrections import Correction, DocumentCorrection, DocumentFields
from model.values import Boundary, Document, Split

_DOCUMENT = TypeAdapter(Document)

Values = dict[str, str | None]


@dataclass(frozen=True)
class Change:
    """A result as it was, and as a person wants it. `by_person` has the values that they gave each document."""

    before: BundleResult
    arrangement: Arrangement
    by_person: Sequence[Values]
    # Backups of the database and of the files that were made at different times can leave a bundle without one.
    has_archive: bool = True

    @classmethod
    def of(cls, before: BundleResult, correction: Correction) -> "Change":
        wanted = Arrangement.of(before).corrected(correction)
        said = [DocumentCorrection()] * len(wanted.ranges) if correction.documents is None else correction.documents
        if len(said) != len(wanted.ranges):
            raise ServiceError(
                "invalid_option", f"`documents` needs one object for each of {len(wanted.ranges)} ranges."
            )
        arrangement, staying = wanted.without_empty_parts()
        earlier = {entry.range[0]: entry for entry in before.documents}
        by_person = [_values(earlier.get(wanted.ranges[index][0]), said[index]) for index in staying]
        return cls(before, arrangement, by_person)

    @cached_property
    def empty_pages(self) -> frozenset[int]:
        # A result from before they were listed dropped no other pages.
        listed = "empty_pages" in self.before.model_fields_set
        return frozenset(self.before.empty_pages) if listed else self._former.dropped

    @cached_property
    def unchanged_files(self) -> dict[int, int]:
        """The earlier index of each part whose file would come out the same."""
        now, then = self.arrangement.looks(), self._former.looks()
        # The only part of a bundle carries the bundle's own title and attachments, and one of several does not.
        if not self.has_archive or (1 in (len(now), len(then)) and now != then):
            return {}
        places = {look: index for index, look in enumerate(then)}
        return {index: places[look] for index, look in enumerate(now) if look in places}

    @property
    def needs_source(self) -> bool:
        return not len(self.unchanged_files) == len(self.arrangement.ranges) == len(self.before.ranges)

    @cached_property
    def to_read(self) -> dict[int, list[int]]:
        """The pages of each document whose content has changed, and that must be described anew."""
        return {
            index: list(self._content(part))
            for index, part in enumerate(self.arrangement.parts)
            if self._content(part) not in self._described
        }

    def joined(self) -> list[range]:
        """The new ranges that have a former cut inside them."""
        cuts = {start for start, _ in self.before.ranges}
        return [range(start, end) for start, end in self.arrangement.ranges if cuts.intersection(range(start + 1, end))]

    def split(self, described: Sequence[Document]) -> Split:
        """The person's documents, beside the model's probabilities and reasons. `described` answers `to_read`."""
        fresh, documents = dict(zip(self.to_read, described, strict=True)), []
        for index, (start, end) in enumerate(self.arrangement.ranges):
            found = fresh.get(index) or _document(self._described[self._content(self.arrangement.parts[index])])
            dropped = tuple(page for page in range(start, end) if page in self.arrangement.dropped)
            documents.append(
                _confirmed(replace(found, start=start, end=end, dropped_pages=dropped), self.by_person[index])
            )
        cuts = {document.start for document in documents}
        boundaries = tuple(
            Boundary(entry.before, entry.probability, entry.before in cuts, False, tuple(entry.reasons))
            for entry in self.before.boundaries
        )
        return Split(tuple(documents), boundaries, 1.0, False, tuple(sorted(self.empty_pages)), tuple(self.before.keys))

    def amendments(self, archive: Path) -> Amendments:
        # Warnings about single documents are made anew. What is left is about the file.
        stale = set(Split(tuple(map(_document, self.before.documents)), (), 1.0, False).warnings)
        warnings = tuple(warning for warning in self.before.warnings if warning not in stale)
        earlier = Earlier(archive, len(self.before.documents), self.unchanged_files, self.before.attachments, warnings)
        return Amendments(self.arrangement, self.by_person, earlier)

    @cached_property
    def _former(self) -> Arrangement:
        return Arrangement.of(self.before)

    @cached_property
    def _described(self) -> dict[tuple[int, ...], DocumentResult]:
        return dict(zip(map(self._content, self._former.parts), self.before.documents, strict=True))

    def _content(self, part: Sequence[int]) -> tuple[int, ...]:
        return tuple(page for page in part if page not in self.empty_pages) or tuple(part)


def runs_of(pages: Iterable[int]) -> list[range]:
    """The same pages, as runs of neighbours."""
    groups = (list(run) for _, run in groupby(enumerate(sorted(pages)), lambda entry: entry[1] - entry[0]))
    return [range(run[0][1], run[-1][1] + 1) for run in groups]


def _values(earlier: DocumentResult | None, said: DocumentCorrection) -> Values:
    """What a person gave a document stays with the document that starts at the same page."""
    values = {name: getattr(earlier, name) for name in earlier.corrected} if earlier else {}
    values |= said.model_dump(exclude_unset=True)
    if name := values.pop("filename", None):
        values["filename"] = chosen_name(name)
    return values


def _document(entry: DocumentResult) -> Document:
    return _DOCUMENT.validate_python(entry.model_dump() | {"start": entry.range[0], "end": entry.range[1]})


def _confirmed(document: Document, by_person: Values) -> Document:
    values: dict[str, Any] = {name: value for name, value in by_person.items() if name != "filename"}
    found = {name: chance for name, chance in document.field_confidence.items() if name not in values}
    certain = {name: 1.0 for name in DocumentFields.model_fields if values.get(name)}
    return replace(document, confidence=1.0, needs_review=False, doubts=(), field_confidence=found | certain, **values)
