"""Text as a piece of a file name that is safe on Windows and in a ZIP."""

import re
import unicodedata

from pathvalidate import sanitize_filename

PIECE_BYTES = 100
_RESERVED = re.compile(r"^(con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?= *(\.|$))", re.IGNORECASE)


def safe(text: str) -> str:
    # Format characters go too: a right-to-left override makes a name read as another.
    visible = "".join(char for char in re.sub(r"\s+", " ", text) if unicodedata.category(char)[0] != "C")
    # pathvalidate expects a whole name. Underscores around this piece stop it from trimming or renaming it.
    framed = f"_{unicodedata.normalize('NFC', visible)}_"
    return sanitize_filename(shorten(framed[:-1], 250) + "_", replacement_text="_")[1:-1]


def shorten(text: str, size: int = PIECE_BYTES) -> str:
    return text.encode(errors="ignore")[:size].decode(errors="ignore")


def finish(stem: str, fallback: str) -> str:
    return _RESERVED.sub(r"\1_", stem.lstrip(" .-").rstrip(" .-_")) or fallback
