"""Putting files into a folder that others write to as well."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath


def free_names(names: Sequence[str], folder: Path) -> list[str]:
    """`names`, all with the same " (2)", " (3)" and so on if the folder already holds any of them."""
    paths = [PurePosixPath(name) for name in names]
    attempts = ([f"{path.stem} ({number}){path.suffix}" for path in paths] for number in count(2))
    candidates = list(names)
    while any((folder / name).exists() for name in candidates):
        candidates = next(attempts)
    return candidates
