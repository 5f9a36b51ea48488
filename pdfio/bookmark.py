"""A top-level bookmark. A program that merges files makes one for each."""

from typing import NamedTuple


class Bookmark(NamedTuple):
    page: int
    title: str
