"""Pages of a bundle to parts that lose nothing and leak nothing."""

import io
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pdfio.atomic import whole_file
from pdfio.backends.qpdf import damaged, decoded, open_pdf
from pdfio.bundle import Bundle
from pdfio.export.edits import NO_EDITS, Edits
from pdfio.export.invoices import InvoiceOwners
from pdfio.export.originals import Originals
from pdfio.export.protection import encryption_like, protected, write_wrapper
from pdfio.export.source import Source
from pdfio.export.verify import verify_parts
from pdfio.export.weighing import check_weight
from pdfio.limits import Limits

__all__ = ["Edits", "Export", "export_parts"]


@dataclass(frozen=True)
class Export:
    """`attachments` holds the original name and the file of each attachment that goes beside the parts.

    A name is the file's own text: make it safe before using it as a path.
    """

    warnings: tuple[str, ...] = ()
    attachments: tuple[tuple[str, Path], ...] = ()


def export_parts(
    bundle: Bundle,
    parts: Sequence[Sequence[int]],
    targets: Sequence[Path],
    loose_dir: Path,
    password: str | None,
    limits: Limits,
    edits: Edits = NO_EDITS,
    ready: Collection[int] = (),
) -> Export:
    """Write each part to its target: any of the bundle's pages, in any order. After a fault, no file is left.

    The targets of the parts in `ready` hold the same pages from an earlier export into several parts, and can stay.
    """
    pages = [page for part in parts for page in part]
    if not all(parts) or len(set(pages).intersection(range(bundle.pages)) - edits.withheld) != len(pages):
        raise ValueError("Each part needs pages of the bundle that are in no other part, and not withheld.")
    output = _Output(limits)
    try:
        whole = len(parts) == 1 and pages == list(range(bundle.pages)) and not any(map(edits.changes, pages))
        if whole and not bundle.members:
            output.check(bundle.path.stat().st_size)
            with bundle.path.open("rb") as original, output.file(targets[0]) as file:
                shutil.copyfileobj(original, file)
            return Export()
        return _split(bundle, parts, targets, loose_dir, bundle.key(password), edits, ready, output)
    except BaseException:
        output.discard()
        raise


class _Output:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.size, self._written = limits, 0, list[Path]()

    def check(self, pending: int) -> None:
        self.limits.check_output(self.size + pending)

    def count(self, files: Iterable[Path]) -> None:
        self.size += sum(file.stat().st_size for file in files)

    @contextmanager
    def file(self, path: Path) -> Iterator[BinaryIO]:
        with whole_file(path) as file:
            yield file
            self.check(file.tell())
            self.size += file.tell()
        self._written.append(path)

    def discard(self) -> None:
        for path in self._written:
            path.unlink(missing_ok=True)


def _split(
    bundle: Bundle,
    parts: Sequence[Sequence[int]],
    targets: Sequence[Path],
    loose_dir: Path,
    password: str,
    edits: Edits,
    ready: Collection[int],
    output: _Output,
) -> Export:
    with open_pdf(bundle.path, password, output.limits) as pdf:
        source = Source(pdf, parts, edits, InvoiceOwners(bundle.path, password, edits.owners(parts)))
        originals = Originals(pdf, bundle.members, (part for part in parts if not any(map(edits.changes, part))))
        encryption = encryption_like(pdf, password)
        # Who owns an attachment depends on all the parts.
        ready = () if source.attachments.loose() else ready
        output.count(targets[number] for number in ready)
        fresh = [number for number in range(len(parts)) if number not in ready]
        weighed, bundle_size = False, bundle.path.stat().st_size
        for done, number in enumerate(fresh, 1):
            before = output.size
            with output.file(targets[number]) as file, protected(file, encryption) as clear:
                original = originals.of(parts[number])
                # Writing it anyway settles which attachments have a place.
                source.write(number, io.BytesIO() if original else clear, output.check)
                clear.write(original or b"")
            # Parts outgrow their bundle only by what they share, such as a font, and the rest may well share it too.
            expected = output.size + (output.size - before) * (len(fresh) - done)
            if not weighed and output.size > bundle_size and expected > output.limits.output_bytes:
                check_weight(source, fresh[done:], output.check)
                weighed = True
        # pdfium may read a malformed object differently from qpdf.
        in_doubt = source.met_malformed or pdf.get_warnings()
        written = [parts[number] for number in fresh], [targets[number] for number in fresh]
        if in_doubt and verify_parts(bundle.path, *written, password or None, long_side=200, edits=edits):
            raise damaged("some of its pages can be read only in part")
        warnings, loose = source.warnings() + originals.warnings(), []
        for number, attachment in enumerate(source.attachments.loose() + originals.unread(), 1):
            loose_dir.mkdir(parents=True, exist_ok=True)
            path = loose_dir / f"attachment-{number}"
            with output.file(path) as file:
                if password:
                    with protected(file, encryption) as clear:
                        write_wrapper(clear, attachment)
                else:
                    file.write(decoded(attachment.stream))
            loose.append((attachment.name + (".pdf" if password else ""), path))
            where = "beside the parts, inside a PDF with the same password" if password else "beside the parts"
            warnings.append(f"The attachment {attachment.name!r} has no certain owner, so it is {where}.")
        return Export(tuple(warnings), tuple(loose))
