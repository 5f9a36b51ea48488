"""Finding each document's fields, in the PDF processes: it needs no encoder, so every method gets them."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.pipeline import pdf_steps
from app.pipeline.pickled import Closer
from app.pipeline.profiles import Profiles
from app.pipeline.together import together
from model.fields.documents import Found, with_stated
from model.fields.finder import Guesses
from model.values import DateOrder

# An issuer's dates are compared only within a share of the documents, so there are few shares, and none is small.
_LEAST_SHARE, _MOST_SHARES = 100, 16

Parts = Sequence[Sequence[int]]


@dataclass(frozen=True)
class FieldSearch:
    """`read_closely` reads some scanned pages again, more fully."""

    run: Callable[..., Awaitable[list[Found]]]
    profiles: Profiles
    read_closely: Callable[[Sequence[int]], Awaitable[Closer]]
    checkpoint: Path
    date_order: DateOrder

    async def find(self, parts: Parts, stated: Mapping[int, Mapping[str, str]]) -> list[Guesses]:
        """`stated` is what electronic invoices say of some parts."""
        closer = self.profiles.closer
        found = dict(enumerate(await self._in_shares(parts, closer)))
        unread = {index: one.read_again for index, one in found.items() if one.read_again is not None}
        if unread := {index: page for index, page in unread.items() if index not in stated}:
            closer = {**closer, **await self.read_closely(list(unread.values()))}
            found |= zip(unread, await self._in_shares([parts[index] for index in unread], closer), strict=True)
        return [with_stated(one.guesses, stated.get(index, {})) for index, one in found.items()]

    async def _in_shares(self, parts: Parts, closer: Closer) -> list[Found]:
        size = max(_LEAST_SHARE, math.ceil(len(parts) / _MOST_SHARES))
        common = closer, self.checkpoint, self.date_order
        shares: dict[int, list[Found]] = {}

        async def search(start: int) -> None:
            share = parts[start : start + size]
            own = self.profiles.holding({page for part in share for page in part})
            shares[start] = await self.run(pdf_steps.fields, share, own.slices, own.pages, *common)

        await together([search(start) for start in range(0, len(parts), size)])
        return [one for start in sorted(shares) for one in shares[start]]
