"""What is changed on the way from a bundle to its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Edits:
    """Pages are given by their index in the bundle.

    `turns` are clockwise, in degrees, from the way a viewer shows the page. `withheld` are pages that have content and
    yet are in no part: unlike a dropped blank page, they may be what the bundle's title or attachments are about.
    `text_layers` are made by `hidden_text.text_layer`.
    """

    turns: Mapping[int, int] = field(default_factory=dict)
    withheld: frozenset[int] = frozenset()
    text_layers: Mapping[int, bytes] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if any(degrees % 90 for degrees in self.turns.values()):
            raise ValueError("A page can be turned only by a multiple of 90 degrees.")

    def owners(self, parts: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
        """Withheld pages keep what is theirs, as one more part that is never written."""
        return [*parts, sorted(self.withheld)] if self.withheld else parts

    def changes(self, page: int) -> bool:
        return self.turns.get(page, 0) % 360 != 0 or page in self.text_layers


NO_EDITS = Edits()
