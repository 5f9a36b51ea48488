"""The attachments of a mail saved as `.eml`."""

import base64
import binascii
import email
import email.policy
import mimetypes
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import EmailMessage
from typing import cast

from pdfio.backends.qpdf import damaged
from pdfio.intake.enclosure import Enclosure
from pdfio.intake.files import File, data_of, head_of
from pdfio.intake.signature import incomplete
from pdfio.limits import Limits

_LONGEST_HEADER = 1 << 18
_FIRST_LINE = re.compile(rb"From \S|[A-Za-z][\w.-]*:")
_MAIL_HEADER = re.compile(rb"^(?:from|received|message-id|mime-version|subject):", re.I | re.M)
_MULTIPART = re.compile(rb"^content-type:\s*(?:multipart|message)/", re.I | re.M)
_END_OF_HEADER = re.compile(rb"\n\r?\n")
_PART = re.compile(rb"\n--[^\n]*\n[\w-]+:")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# A mail has parts for its text too.
_PARTS_A_FILE = 4


def is_mail(file: File) -> bool:
    """A PDF's own bytes after a few headers are a PDF that was saved carelessly."""
    head = head_of(file, _LONGEST_HEADER).removeprefix(_BYTE_ORDER_MARK)
    if not _FIRST_LINE.match(head):
        return False
    header = _END_OF_HEADER.split(head.partition(b"%PDF-")[0], 1)[0]
    if b"%PDF-" not in head:
        return bool(_MAIL_HEADER.search(header))
    return bool(_MULTIPART.search(header) and _PART.search(head))


def mail_files(file: File, limits: Limits) -> Generator[Enclosure, None, None]:
    """In the mail's order, with those of the mails that it forwards. Its text is no file."""
    data = data_of(file).removeprefix(_BYTE_ORDER_MARK)
    limits.check_members(sum(1 for _ in _PART.finditer(data)) // _PARTS_A_FILE)
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        del data
        if any(isinstance(flaw, CloseBoundaryNotFoundDefect | StartBoundaryNotFoundDefect) for flaw in message.defects):
            raise incomplete()
        yield from _files(message)
    except RecursionError:
        raise damaged("its parts are nested too deeply") from None


def _files(part: EmailMessage) -> Iterator[Enclosure]:
    kind, given = part.get_content_type(), part.get_filename()
    name = given or f"unnamed{mimetypes.guess_extension(kind) or ''}"
    if kind == "message/rfc822":
        yield from _forwarded(part, name)
    elif part.is_multipart():
        for inner in cast(list[EmailMessage], part.get_payload()):
            yield from _files(inner)
    elif given or part.is_attachment() or not kind.startswith("text/"):
        yield Enclosure(name, cast(bytes, part.get_payload(decode=True)), inline=not part.is_attachment())


def _forwarded(part: EmailMessage, name: str) -> list[Enclosure]:
    """Its attachments, or itself if it has none, so that it is listed."""
    inner = cast(EmailMessage, part.get_payload(0))
    # The standard forbids encoding a forwarded mail, so the parser does not undo it. Some programs do it anyway.
    if str(part.get("Content-Transfer-Encoding", "")).strip().lower() == "base64":
        with suppress(binascii.Error):
            return [Enclosure(name, base64.b64decode(inner.as_bytes()))]
    return list(_files(inner)) or [Enclosure(name, inner.as_bytes())]
