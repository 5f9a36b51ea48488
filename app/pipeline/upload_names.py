"""The name that a file came with, as its sender meant it."""

import hashlib
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from pathlib import PurePosixPath

from app.pipeline.safe_names import PIECE_BYTES, finish, safe, shorten

# Browsers and curl write these three as escapes, and leave every other percent sign as it is.
_FORM_ESCAPES = {"%22": '"', "%0D": " ", "%0A": " "}
_ENCODED_WORDS = re.compile(r"(?:=\?[\w-]+\?[BQ]\?[!->@-~]*\?=\s*)+", re.IGNORECASE | re.ASCII)
_LONGEST_GIVEN = 4096
_START_BYTES, _END_BYTES = 50, 25


def upload_name(given: str | None) -> str:
    """A safe form of the name that a file came with, without any folder."""
    name = re.split(r"[/\\]", _decoded((given or "")[-_LONGEST_GIVEN:]))[-1].replace('"', "'")
    suffix = PurePosixPath(name).suffix
    suffix = suffix if re.fullmatch(r"\.[A-Za-z]\w{0,7}", suffix, re.ASCII) else ""
    return finish(_abridged(name.removesuffix(suffix)), "bundle") + suffix


def _decoded(name: str) -> str:
    # .NET writes a name that is not ASCII as a mail header would.
    if _ENCODED_WORDS.fullmatch(name):
        with suppress(HeaderParseError, LookupError, UnicodeError):
            name = str(make_header(decode_header(name)))
    for escape, character in _FORM_ESCAPES.items():
        name = name.replace(escape, character)
    # Python gives the bytes of a file name that are not UTF-8 as surrogates. Old scanners write Windows-1252.
    return re.sub("[\udc80-\udcff]+", lambda run: _bytes(run[0]).decode("cp1252", "replace"), name)


def _abridged(stem: str) -> str:
    """A long name keeps its start and its end, around a digest that tells it from others like it."""
    if len(whole := safe(stem).encode()) <= PIECE_BYTES and len(_bytes(stem)) <= 2 * PIECE_BYTES:
        return whole.decode()
    digest = hashlib.sha256(_bytes(stem)).hexdigest()[:8]
    end = safe(_bytes(stem)[-_END_BYTES:].decode(errors="ignore"))
    return f"{shorten(safe(stem), _START_BYTES)}~{digest}~{shorten(end, _END_BYTES)}"


def _bytes(text: str) -> bytes:
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "", text).encode(errors="surrogateescape")
