"""Find the words of a page's text layer that OCR has read, perhaps wrongly, in a line of its scan."""

import unicodedata

import numpy as np

# Edits for each character read. A reading of fewer than four characters must be exact.
_MOST_EDITS = 0.25


class PrintedText:
    def __init__(self, text: str) -> None:
        self._words = unicodedata.normalize("NFKC", text).split()
        self._codes = np.array([ord(character) for character in "".join(self._words)], np.int64)
        self._edges = np.cumsum([0, *map(len, self._words)])

    def closest(self, reading: str) -> str | None:
        """The run of words that is fewest edits away, spaces apart, if it is near and no other run is as near."""
        reading, words = "".join(reading.split()), np.arange(len(self._edges))
        # Each cost is a number of edits times `edit`, plus the word at which the run starts.
        edit = len(self._codes) + 1
        ramp, costs = np.arange(edit) * edit, np.full(edit, edit * (edit + len(reading)))
        costs[self._edges] = words
        costs = np.minimum.accumulate(costs - ramp) + ramp
        for character in reading:
            matched = costs[:-1] + edit * (self._codes != ord(character))
            costs += edit
            costs[1:] = np.minimum(costs[1:], matched)
            costs = np.minimum.accumulate(costs - ramp) + ramp
        edits, starts = np.divmod(costs[self._edges], edit)
        best = edits == edits.min()
        runs = {" ".join(self._words[start:end]) for start, end in zip(starts[best], words[best], strict=True)}
        return runs.pop() if len(runs) == 1 and edits.min() <= _MOST_EDITS * len(reading) else None
