"""A mail or a portfolio as one bundle: the pages of its files in a row, and an account of every file."""

import secrets
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pikepdf
from pikepdf import Array, Dictionary, Name

from pdfio.atomic import whole_file
from pdfio.backends.qpdf import at, each, open_pdf
from pdfio.bundle import Bundle, Member
from pdfio.errors import PdfError
from pdfio.export.originals import keep_originals, original
from pdfio.intake.enclosure import Enclosure, printable
from pdfio.intake.files import File, Pages, data_of, size_of
from pdfio.intake.opening import Container, open_file
from pdfio.intake.pdf_checks import check_pdf
from pdfio.intake.portfolio import attached_files
from pdfio.limits import Limits

_DEEPEST = 4
_PAST_A_LIMIT = ("too_many_pages", "content_too_large", "output_too_large")
_LOCKED = ("password_required", "wrong_password")
# Signatures, keys, contacts, appointments, and the data that comes with an electronic invoice.
_NO_DOCUMENTS = (".p7s", ".asc", ".sig", ".vcf", ".ics", ".xml")
_MOST_LOGO_PIXELS = 200_000
_MOST_REASONS = 5


@dataclass(frozen=True)
class _Entry:
    """`file` is what the container held, and `name` is its own. A portfolio's cover has pages and no file."""

    member: Member
    name: str
    file: File | None
    bundle: Pages | None


def join_container(container: Container, workdir: Path, password: str | None, limits: Limits) -> Bundle:
    """The bundle needs the password if anything that was read into it does."""
    with TemporaryDirectory(dir=workdir) as folder:
        contents = _Contents(Path(folder), password, limits)
        contents.add_all(container, "", 1)
        if not contents.pages:
            raise _nothing_to_split([entry.member for entry in contents.entries])
        key = (password or "") if contents.needs_password else ""
        _write(contents.entries, workdir / "joined.pdf", key, limits)
    joined = check_pdf(workdir / "joined.pdf", workdir, key, limits).bundle.on_disk()
    warnings = [warning for entry in contents.entries for warning in _warnings(entry)]
    return replace(joined, warnings=tuple(warnings), members=tuple(entry.member for entry in contents.entries))


class _Contents:
    """Limits hold for all the files together."""

    def __init__(self, folder: Path, password: str | None, limits: Limits) -> None:
        self._folder, self._password, self._limits = folder, password, limits
        self.entries: list[_Entry] = []
        self.pages, self.needs_password = 0, False
        self._files = self._bytes = 0

    def add_all(self, container: Container, prefix: str, depth: int) -> None:
        self.needs_password |= container.sealed
        if container.cover:
            self._add_pages(f"{prefix}cover", "cover.pdf", None, container.cover)
        with closing(container.files) as files:
            for file in files:
                self._files += 1
                self._limits.check_members(self._files)
                self._count(len(file.data))
                # Results are stored in the clear, so names from inside an encrypted file stay out of them.
                shown = f"file {self._files}" if container.sealed else prefix + printable(file.name)
                self._add(file, shown, container.sealed, depth)

    def _add(self, file: Enclosure, shown: str, sealed: bool, depth: int) -> None:
        folder, before = Path(mkdtemp(dir=self._folder)), len(self.entries)
        held: File = file.data
        if not sealed:
            (held := folder / "file").write_bytes(file.data)
        try:
            if file.inline and _is_small_picture(file.data):
                raise PdfError("decoration", "It is a small picture in the mail's text, such as a logo.")
            opened = open_file(held, folder, self._password, self._limits)
            if isinstance(opened, Pages):
                self._count(0 if opened.file is held else size_of(opened.file))
                self._add_pages(shown, file.name, held, opened)
            elif depth == _DEEPEST:
                raise PdfError("unsupported_file", "It lies inside too many other files. Send it on its own.")
            else:
                self.add_all(opened, f"{shown}/", depth + 1)
                if len(self.entries) == before:
                    raise _nothing_to_split([])
        except PdfError as error:
            if error.code in _PAST_A_LIMIT:
                raise
            minor = error.code == "decoration" or file.name.lower().endswith(_NO_DOCUMENTS)
            self.entries.append(_Entry(Member(shown, None, error.code, error.detail, minor), file.name, held, None))

    def _add_pages(self, shown: str, name: str, file: File | None, bundle: Pages) -> None:
        start, self.pages = self.pages, self.pages + bundle.pages
        self._limits.check_pages(self.pages)
        self.needs_password |= bool(bundle.password)
        self.entries.append(_Entry(Member(shown, (start, self.pages)), name, file, bundle))

    def _count(self, size: int) -> None:
        self._bytes += size
        self._limits.check_member_bytes(self._bytes)


def _is_small_picture(data: bytes) -> bool:
    from PIL import Image

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        width, height = Image.open(BytesIO(data), formats=["JPEG", "PNG", "GIF"]).size
        return width * height <= _MOST_LOGO_PIXELS
    return False


def _nothing_to_split(members: list[Member]) -> PdfError:
    if not members:
        return PdfError("no_pages", "The mail has no attachments, and its text is not split. Print it to a PDF.")
    reasons = " ".join(f"{member.name!r}: {member.detail}" for member in members[:_MOST_REASONS])
    code = next((member.code for member in members if member.code in _LOCKED), None) or "no_pages"
    return PdfError(code, f"None of the files inside can be split. {reasons}")


def _warnings(entry: _Entry) -> list[str]:
    if entry.bundle is None:
        return [f"{entry.member.name!r} was not split. {entry.member.detail}"]
    return [f"{entry.member.name!r}: {warning}" for warning in entry.bundle.warnings]


def _write(entries: list[_Entry], target: Path, password: str, limits: Limits) -> None:
    with ExitStack() as sources, pikepdf.new() as joined:
        originals, version = [], "1.5"
        for entry in entries:
            signed, data = False, None
            if entry.bundle is None:
                data = None if entry.file is None else data_of(entry.file)
            else:
                pdf = sources.enter_context(open_pdf(entry.bundle.file, entry.bundle.password, limits))
                signed, version = _is_signed(pdf), max(version, pdf.pdf_version[:3])
                _append(joined, pdf, with_attachments=entry.file is not None)
                # Under a password every part is encrypted afresh, so none can be its file as it came.
                if entry.file is entry.bundle.file and not password:
                    data = data_of(entry.bundle.file)
            originals.append(original(joined, printable(entry.name), data, signed))
        keep_originals(joined, originals)
        encryption = pikepdf.Encryption(owner=secrets.token_hex(16), user=password, R=6) if password else None
        with whole_file(target) as file:
            joined.save(file, encryption=encryption, compress_streams=False, min_version=min(version, "2.0"))


def _is_signed(pdf: pikepdf.Pdf) -> bool:
    return any(at(field.obj, "/V", "/ByteRange") is not None for field in pdf.acroform.fields)


def _append(joined: pikepdf.Pdf, pdf: pikepdf.Pdf, with_attachments: bool) -> None:
    """A file's attachments are tied to all of its pages, so that they go to no other file's part."""
    start = len(joined.pages)
    pdf.acroform.disable_digital_signatures()
    files = attached_files(pdf) if with_attachments else []
    joined.add_pages_from(pdf)
    copies = [joined.copy_foreign(pdf.make_indirect(file.specification)) for file in files]
    for file, copy in zip(files, copies, strict=True):
        name, listed = file.name, _listed_files(joined)
        while name in listed:
            name += "_"
        listed[name] = copy
    if copies:
        for page in joined.pages[start:]:
            page.obj.AF = Array([*each(page.obj.get("/AF")), *copies])


def _listed_files(pdf: pikepdf.Pdf) -> pikepdf.NameTree:
    if Name.Names not in pdf.Root:
        pdf.Root.Names = Dictionary()
    if Name.EmbeddedFiles not in pdf.Root.Names:
        pdf.Root.Names.EmbeddedFiles = pikepdf.NameTree.new(pdf).obj
    return pikepdf.NameTree(pdf.Root.Names.EmbeddedFiles)
