"""Which pages each part holds, and in what order."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from app.errors import ServiceError
from app.schemas.bundles import BundleResult, Move, Turn
from app.schemas.corrections import Correction
from model.option_checks import check_ranges
from model.values import Range, Split


@dataclass(frozen=True)
class Arrangement:
    """`ranges` tile the bundle. A page that is dropped or moved stays in its range, but not in that range's part."""

    ranges: Sequence[Range]
    dropped: frozenset[int] = frozenset()
    moves: Sequence[Move] = ()
    turns: Mapping[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, result: BundleResult) -> "Arrangement":
        dropped = frozenset(page for document in result.documents for page in document.dropped_pages)
        return cls(result.ranges, dropped, result.moves, {turn.page: turn.degrees for turn in result.turns})

    @classmethod
    def of_split(cls, split: Split) -> "Arrangement":
        return cls(split.ranges, frozenset(page for document in split.documents for page in document.dropped_pages))

    @cached_property
    def parts(self) -> list[list[int]]:
        arriving: dict[tuple[int, int | None], list[int]] = defaultdict(list)
        for move in self.moves:
            arriving[move.document, move.before].append(move.page)
        moved, parts = {move.page for move in self.moves}, []
        for index, (start, end) in enumerate(self.ranges):
            pages = []
            for page in range(start, end):
                pages += arriving.get((index, page), [])
                pages += [] if page in moved else [page]
            parts.append([page for page in pages + arriving.get((index, None), []) if page not in self.dropped])
        return parts

    def looks(self) -> list[tuple[tuple[int, int], ...]]:
        """Each part's pages with their turns. Two parts that look alike are the same file."""
        return [tuple((page, self.turns.get(page, 0)) for page in part) for part in self.parts]

    def listed_turns(self) -> list[Turn]:
        return [Turn.model_validate({"page": page, "degrees": by}) for page, by in sorted(self.turns.items())]

    def as_correction(self) -> Correction:
        """The correction that makes this of any arrangement of the same pages."""
        return Correction(
            ranges=list(self.ranges),
            documents=None,
            dropped_pages=sorted(self.dropped),
            turns=self.listed_turns(),
            moves=list(self.moves),
        )

    def keeping(self, pages: Collection[int]) -> "Arrangement":
        return replace(self, dropped=self.dropped.difference(pages))

    def corrected(self, correction: Correction) -> "Arrangement":
        """This arrangement with what a person changed. Some of its parts may be empty."""
        pages = self.ranges[-1][1]
        check_ranges(correction.ranges, pages)
        dropped = self.dropped if correction.dropped_pages is None else frozenset(correction.dropped_pages)
        turns = self.turns if correction.turns is None else {turn.page: turn.degrees for turn in correction.turns}
        moves = self._moves_in(correction.ranges) if correction.moves is None else correction.moves
        for name, listed in (("dropped_pages", dropped), ("turns", turns), ("moves", [move.page for move in moves])):
            if max(listed, default=0) >= pages:
                raise _invalid(f"`{name}` names page {max(listed)}, but the pages are numbered 0 to {pages - 1}.")
        _check_moves(moves, correction.ranges)
        return Arrangement(correction.ranges, dropped, moves, {page: by for page, by in turns.items() if by})

    def without_empty_parts(self) -> tuple["Arrangement", list[int]]:
        """A range with no page left joins the one before it, or at the start the one after.

        Also gives the former index of each range that stays.
        """
        staying = [index for index, part in enumerate(self.parts) if part]
        if not staying:
            raise ServiceError("nothing_left", "Every page is left out. Put one back, or delete the bundle.")
        starts = [self.ranges[index][0] for index in staying]
        new_index = {former: index for index, former in enumerate(staying)}
        moves = [
            move.model_copy(update={"document": new_index[move.document]})
            for move in self.moves
            if move.document in new_index
        ]
        return replace(self, ranges=list(pairwise([0, *starts[1:], self.ranges[-1][1]])), moves=moves), staying

    def _moves_in(self, ranges: Sequence[Range]) -> list[Move]:
        """The same moves among other ranges: each page stays beside the page that it was put next to."""
        document_of = [index for index, (start, end) in enumerate(ranges) for _ in range(start, end)]
        moves = []
        for move in self.moves:
            place = self.ranges[move.document][1] if move.before is None else move.before
            document = document_of[place - 1 if move.before is None else place]
            moves.append(Move(page=move.page, document=document, before=place if place < ranges[document][1] else None))
        return moves


def _check_moves(moves: Sequence[Move], ranges: Sequence[Range]) -> None:
    if len({move.page for move in moves}) < len(moves):
        raise _invalid("`moves` lists a page twice. A page can be in one document only.")
    for move in moves:
        if move.document >= len(ranges):
            raise _invalid(f"`moves` names document {move.document}, but they are numbered 0 to {len(ranges) - 1}.")
        if move.before is not None and move.before not in range(*ranges[move.document]):
            raise _invalid(f"`moves` puts a page before {move.before}, which is not in range {move.document}.")


def _invalid(detail: str) -> ServiceError:
    return ServiceError("invalid_option", detail)
