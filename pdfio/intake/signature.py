"""What an upload's first and last bytes say, before it is parsed."""

import re

from pdfio.backends.qpdf import damaged
from pdfio.errors import PdfError
from pdfio.intake.files import File, head_of, mapped

_LONGEST_PREAMBLE = 1 << 16
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an office document. Unpack it or save it as a PDF",
    b"\xd0\xcf\x11\xe0": "an office document or an Outlook message. Save it as a PDF, or the message as .eml",
    b"\x1f\x8b": "a gzip archive. Unpack it",
    b"Rar!": "a RAR archive. Unpack it",
    b"7z\xbc\xaf": "a 7z archive. Unpack it",
    b"GIF8": "a GIF image. Save it as a PNG",
    b"\x78\x9f\x3e\x22": "an Outlook winmail.dat. Ask the sender for its files as ordinary attachments",
    b"%!PS": "PostScript. Convert it to a PDF",
}
_WEB_PAGE = re.compile(rb"<!doctype html|<html|<head|<body", re.I)
_NEXT_FILE = re.compile(rb"%%EOF[\0\s]{0,32}%PDF-")
_LINEARIZED_LENGTH = re.compile(rb"/Linearized[^>]*?/L\s+(\d{1,18})")
_MORE_OBJECTS = re.compile(rb"[\r\n](?:\d+ \d+ o|xref\s)")


def incomplete() -> PdfError:
    return PdfError("incomplete_file", "The file is incomplete: it was cut off before its end. Send it again.")


def is_tiff(file: File) -> bool:
    return head_of(file, 4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def is_photo(file: File) -> bool:
    return head_of(file, 4).startswith((b"\xff\xd8\xff", b"\x89PNG"))


def pdf_start(file: File) -> int:
    """Where the PDF begins, after any mail or HTTP header."""
    head = head_of(file, _LONGEST_PREAMBLE)
    if not head:
        raise PdfError("empty_file", "The file is empty. Send it again.")
    # An archive may hold a PDF uncompressed, and its other files would be lost.
    for signature, description in _OTHER_FORMATS.items():
        if head.startswith(signature):
            raise PdfError("not_a_pdf", f"The file is not a PDF but {description}.")
    if (start := head.find(b"%PDF-")) >= 0:
        return start
    if _WEB_PAGE.search(head):
        raise PdfError("not_a_pdf", "The file is not a PDF but an HTML page, perhaps an error. Download it again.")
    raise PdfError("not_a_pdf", "The file is not a PDF, a TIFF, a JPEG, a PNG or a mail. Send one of those.")


def check_ending(file: File) -> None:
    """Refuse a file that was cut off, even within an update, or that is several in a row: readers show some pages."""
    with mapped(file) as data:
        if _NEXT_FILE.search(data):
            raise damaged("it is several PDF files joined end to end, of which readers show one")
        end = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
        length = _LINEARIZED_LENGTH.search(data, 0, 1024)
        # A linearized file has an end mark near its start too, and states its length.
        only_first_end = length and data.find(b"startxref") + 64 > end and len(data) < int(length[1])
        if end < 0 or only_first_end or _MORE_OBJECTS.search(data, end):
            raise incomplete()
