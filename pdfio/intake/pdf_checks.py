"""Decide whether a PDF can be split without losing a page, and mend what can be mended."""

import shutil
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Dictionary, Name, Object, Stream

from pdfio.backends.pdfium import unlocked
from pdfio.backends.qpdf import Identity, at, damaged, each, first_visit, name_at, open_pdf, over_limit
from pdfio.errors import PdfError
from pdfio.export.attachments import Attachment
from pdfio.intake.decompression import check_expansion
from pdfio.intake.files import File, Pages, made_from, reading
from pdfio.intake.portfolio import attached_files
from pdfio.intake.signature import check_ending, pdf_start
from pdfio.limits import Limits

# Both readers look this far for the header.
_HEADER_WINDOW = 1000
_INHERITED = ("/Resources", "/MediaBox", "/CropBox", "/Rotate")
_REPAIRED = "The file's structure was faulty and has been repaired. Check that it should have {} pages."


class CheckedPdf(NamedTuple):
    """`attached` names the PDFs that are attached to it."""

    bundle: Pages
    is_portfolio: bool
    attached: list[str]


def check_pdf(upload: File, workdir: Path, password: str | None, limits: Limits) -> CheckedPdf:
    """A copy, where one is needed, is written to `workdir`, encrypted if the upload is."""
    start = pdf_start(upload)
    check_ending(upload)
    if start > _HEADER_WINDOW:
        with reading(upload) as original:
            original.seek(start)
            upload = made_from(upload, workdir / "unwrapped.pdf", partial(shutil.copyfileobj, original))
    for attempt in dict.fromkeys(("", password or "")):
        try:
            return _check_with(upload, workdir, attempt, limits)
        except pikepdf.PasswordError:
            continue
    if password:
        raise PdfError("wrong_password", "The `password` does not open this file. Check it and send the file again.")
    raise PdfError("password_required", "The file is encrypted. Send it again with its `password`.")


def _check_with(source: File, workdir: Path, password: str, limits: Limits) -> CheckedPdf:
    with open_pdf(source, password, limits, inherit=False) as pdf:
        count, astray = _count_pages(pdf, limits)
        check_expansion(pdf, source, limits)
        if len(pdf.pages) != count:
            raise damaged("some of its pages cannot be read")
        faults = pdf.get_warnings()
        if any(map(over_limit, faults)):
            raise limits.stream_error()
        if faults:
            _check_nothing_lost(pdf, count)
        files = attached_files(pdf)
        is_portfolio = bool(files) and isinstance(pdf.Root.get("/Collection"), Dictionary)
        attached = [file.name for file in files if _is_pdf(file)]
    sizes = _pdfium_sizes(source, password)
    warnings = (_REPAIRED.format(count),) if astray or len(sizes) != count else ()
    # pdfium gives no size to a page whose CropBox lies outside its MediaBox. Viewers show the MediaBox.
    if warnings or not all(map(all, sizes)):
        source = _rewrite(source, password, limits, workdir / "repaired.pdf")
        if len(_pdfium_sizes(source, password)) != count:
            raise damaged("some of its pages cannot be read")
    return CheckedPdf(Pages(source, count, password, warnings), is_portfolio, attached)


def _is_pdf(file: Attachment) -> bool:
    return file.name.lower().endswith(".pdf") or name_at(file.stream, "/Subtype").lower() == b"/application#2fpdf"


def _count_pages(pdf: pikepdf.Pdf, limits: Limits) -> tuple[int, bool]:
    """Count the page tree's leaves. qpdf would pass over a broken branch, and lose its pages.

    Also say whether a node names another parent than its own while it has something to inherit: qpdf takes that
    from the one and pdfium from the other.
    """
    pending: list[tuple[Object | None, Object | None]] = [(pdf.Root.get("/Pages"), None)]
    seen, count, astray = set[Identity](), 0, False
    while pending:
        node, parent = pending.pop()
        if not isinstance(node, Dictionary):
            raise damaged("some of its pages are missing")
        if parent is not None and node.get("/Parent", node).objgen != parent.objgen:
            above = (parent, node.get("/Parent"))
            astray |= any(at(node, key) is None and at(one, key) is not None for key in _INHERITED for one in above)
        if (kids := node.get_list("/Kids")) is not None:
            if not first_visit(node, seen):
                raise damaged("its list of pages runs in a circle")
            pending += [(kid, node) for kid in kids]
        elif name_at(node, "/Type") != b"/Pages":
            limits.check_pages(count := count + 1)
        elif node.get_int("/Count"):
            raise damaged("some of its pages are missing")
    if not count:
        raise PdfError("no_pages", "The PDF has no pages. Export or scan it again.")
    return count, astray


def _check_nothing_lost(pdf: pikepdf.Pdf, count: int) -> None:
    """In a file that had to be mended, a gap is a loss and not a writer's slip."""
    if pdf.Root.Pages.get_int("/Count", 0) > count:
        raise damaged("some of its pages are missing")
    for number, page in enumerate(pdf.pages, 1):
        contents = page.obj.get("/Contents")
        if contents is None and b"/Contents" not in page.obj.unparse(True):
            continue
        if not all(isinstance(item, Stream) for item in (contents if isinstance(contents, Array) else [contents])):
            raise damaged(f"the content of page {number} is missing")


def _pdfium_sizes(source: File, password: str) -> list[tuple[float, float]]:
    """The size of each page that pdfium finds, or nothing if it cannot load them all."""
    try:
        with unlocked(source, password) as pdf:
            return [pdf.get_page_size(index) for index in range(len(pdf))]
    except pdfium.PdfiumError:
        return []


def _rewrite(source: File, password: str, limits: Limits, target: Path) -> File:
    """Save what qpdf makes of the file, under a new page tree, with its streams and encryption as they are."""
    with open_pdf(source, password, limits) as pdf:
        pages = [page.obj for page in pdf.pages]
        pdf.Root.Pages.update({"/Type": Name.Pages, "/Kids": pages, "/Count": len(pages)})
        for page in pages:
            page.Parent = pdf.Root.Pages
            if _is_cropped_away(page):
                del page.CropBox
        save = partial(pdf.save, encryption=pdf.is_encrypted, compress_streams=False, fix_metadata_version=False)
        return made_from(source, target, save)


def _is_cropped_away(page: Object) -> bool:
    try:
        crop, media = (pikepdf.Rectangle(Array(each(page.get(box)))) for box in ("/CropBox", "/MediaBox"))
    except (TypeError, ValueError):
        return False
    return min(crop.urx, media.urx) <= max(crop.llx, media.llx) or min(crop.ury, media.ury) <= max(crop.lly, media.lly)
