"""A file as it comes out of a mail or a portfolio."""

from typing import NamedTuple

_LONGEST_NAME = 200


class Enclosure(NamedTuple):
    """An `inline` one is shown within a mail's text."""

    name: str
    data: bytes
    inline: bool = False


def printable(name: str) -> str:
    """A file's name may hold anything, and is going to be shown and stored."""
    return "".join(sign if sign.isprintable() else "\ufffd" for sign in name[:_LONGEST_NAME])
