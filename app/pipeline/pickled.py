"""Pages travel between workers as pickled slices, which the parent process passes on without opening."""

import pickle
from collections.abc import Sequence
from typing import Any


def unpack(slices: Sequence[bytes]) -> list[Any]:
    return [page for piece in slices for page in pickle.loads(piece)]
