"""A bundle's page profiles as the parent process holds them: still pickled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from app.pipeline.pdf_steps import Slice
from app.pipeline.pickled import Closer


@dataclass(frozen=True)
class Profiles:
    """Each of the `slices` holds those of its `slice_pages`. `closer` has any that were read again, more fully."""

    slices: Sequence[bytes]
    slice_pages: Sequence[Sequence[int]]
    notes: Mapping[int, bytes]
    closer: Closer = field(default_factory=dict)

    @classmethod
    def joined(cls, slices: Sequence[Slice], pages: Iterable[int]) -> "Profiles":
        notes, rest = {page: kept for piece in slices for page, kept in piece.notes.items()}, iter(pages)
        return cls([piece.profiles for piece in slices], [list(islice(rest, piece.pages)) for piece in slices], notes)

    @property
    def pages(self) -> list[int]:
        return [page for pages in self.slice_pages for page in pages]

    def holding(self, wanted: set[int]) -> "Profiles":
        """Only the slices with one of these pages, since a process unpickles all that it is sent."""
        kept = [index for index, pages in enumerate(self.slice_pages) if not wanted.isdisjoint(pages)]
        return replace(self, slices=[self.slices[n] for n in kept], slice_pages=[self.slice_pages[n] for n in kept])
