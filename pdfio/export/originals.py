"""The files of a mail or a portfolio as they came, which the joined bundle carries along.

A part that is exactly one of them is that file, with its signature, tags and PDF/A claim. One that could not be read
goes beside the parts.
"""

from collections.abc import Iterable, Sequence

import pikepdf
from pikepdf import Array, Dictionary, Object, Stream

from pdfio.backends.qpdf import at, decoded, each
from pdfio.bundle import Member
from pdfio.export.attachments import Attachment

# The name holds the version of this format.
_KEY = "/UnbundleOriginals1"


def original(joined: pikepdf.Pdf, name: str, data: bytes | None, signed: bool) -> Dictionary:
    entry = Dictionary(Name=name, Signed=signed)
    if data is not None:
        entry.Data = joined.make_stream(data)
    return entry


def keep_originals(joined: pikepdf.Pdf, originals: Sequence[Dictionary]) -> None:
    """One for each member, in their order."""
    joined.Root[_KEY] = Array(originals)


class Originals:
    def __init__(self, pdf: pikepdf.Pdf, members: Sequence[Member], unchanged: Iterable[Sequence[int]]) -> None:
        """`unchanged` holds the parts whose pages are not turned or added to."""
        self._entries = list(zip(members, each(pdf.Root.get(_KEY)), strict=False))
        wanted = {tuple(part) for part in unchanged} if members else set()
        self._whole: dict[tuple[int, ...], Stream] = {
            pages: data
            for member, entry in self._entries
            if (pages := _pages(member)) in wanted and isinstance(data := at(entry, "/Data"), Stream)
        }

    def of(self, part: Sequence[int]) -> bytes | None:
        return None if (data := self._whole.get(tuple(part))) is None else decoded(data)

    def unread(self) -> list[Attachment]:
        return [
            Attachment(str(entry.Name), entry, data)
            for member, entry in self._entries
            if member.pages is None and isinstance(data := at(entry, "/Data"), Stream)
        ]

    def warnings(self) -> list[str]:
        return [
            f"{member.name!r} was digitally signed. A signature holds only for the whole file as it came, so it was "
            "removed. Keep the original as proof."
            for member, entry in self._entries
            if _is_signed(entry) and _pages(member) not in self._whole
        ]


def _pages(member: Member) -> tuple[int, ...]:
    return tuple(range(*member.pages)) if member.pages else ()


def _is_signed(entry: Object) -> bool:
    return bool(entry.get_bool("/Signed", False))
