"""A split as files: the parts, their manifest and the archive."""

import shutil
import zipfile
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from app.options import NameIndex
from app.pipeline.amendments import Amendments
from app.pipeline.arrangement import Arrangement
from app.pipeline.expiry import Retention
from app.pipeline.finishing import Finished
from app.pipeline.members import file_results, with_file_reasons
from app.pipeline.naming import FOUND_IN_TEXT, attachment_names, part_names, source_name
from app.pipeline.page_places import places_of_pages
from app.pipeline.request import SplitRequest
from app.pipeline.search_text import search_text
from app.schemas.bundles import (
    BoundaryResult,
    BundleResult,
    BundleSummary,
    DocumentResult,
    DoubtResult,
    GapResult,
    Progress,
    Status,
)
from model.bookmark_cuts import with_bookmarks
from model.values import Gap, Split
from pdfio.bookmark import Bookmark
from pdfio.bundle import Bundle
from pdfio.export import Edits, Export, export_parts
from pdfio.limits import Limits

_NO_TEXT: dict[str, Any] = {**dict.fromkeys(FOUND_IN_TEXT), "field_confidence": {}}


@dataclass(frozen=True)
class Delivery:
    """What to make of a bundle, and where. A bundle that is `served` gets an archive and addresses."""

    bundle: Bundle
    order: SplitRequest
    summary: BundleSummary
    workdir: Path
    limits: Limits
    served: bool = True
    gaps: tuple[Gap, ...] = ()
    amendments: Amendments | None = None
    # It needs review whatever the split says.
    in_queue: bool = False
    retention: Retention | None = None
    bookmarks: tuple[Bookmark, ...] = ()
    finished: Finished = field(default_factory=Finished)
    # What `write_parts` gave, if it has run already.
    written: Export | None = None

    @property
    def password(self) -> str | None:
        """A password that the file does not need would be refused."""
        return self.order.password if self.bundle.needs_password else None

    @property
    def archive(self) -> Path:
        return self.workdir / "archive.zip"

    @property
    def folder(self) -> Path:
        return self.workdir / "parts"

    def targets(self, split: Split) -> list[Path]:
        return [self.folder / f"{index}.pdf" for index in range(len(split.documents))]

    def arrangement(self, split: Split) -> Arrangement:
        if self.amendments:
            return self.amendments.arrangement
        return replace(Arrangement.of_split(split), turns=self.finished.turns)


@dataclass(frozen=True)
class Packed:
    """`manifest` is `result` less any text from an encrypted file. Both are JSON, which is cheap to pass on.

    `files` are the parts and attachments, by name, where no archive was made of them.
    """

    result: str
    manifest: str
    confidence: float
    needs_review: bool
    files: tuple[tuple[str, Path], ...] = ()
    search_text: str = ""
    page_places: bytes | None = None


def pack(split: Split, model: str | None, delivery: Delivery) -> Packed:
    unread = delivery.bundle.lacks_documents and not delivery.summary.confirmed
    split = replace(split, needs_review=split.needs_review or delivery.in_queue or unread)
    split = with_file_reasons(split, delivery.bundle)
    if delivery.bookmarks:
        split = replace(split, documents=with_bookmarks(split.documents, delivery.bookmarks))
    add_index = delivery.order.name_index is NameIndex.ADD
    names = part_names(delivery.order.name, delivery.summary.filename, split.documents, add_index)
    if delivery.amendments:
        names = delivery.amendments.renamed(names)
    targets, arrangement = delivery.targets(split), delivery.arrangement(split)
    export = delivery.written or write_parts(split, delivery)
    if delivery.bundle.needs_password:
        export = _without_attachment_names(export)

    loose = attachment_names([name for name, _ in export.attachments])
    if not delivery.served:
        loose = [loose_name(delivery.summary.filename, name) for name in loose]
    files = tuple(zip(names + loose, targets + [path for _, path in export.attachments], strict=True))
    warnings = list(dict.fromkeys([*delivery.bundle.warnings, *split.warnings, *export.warnings]))
    result = _result(split, arrangement, names, delivery).model_copy(
        update={"attachments": loose, "model": model, "warnings": warnings}
    )
    manifest = text = result.model_dump_json()
    if not delivery.served:
        return Packed(text, manifest, split.confidence, split.needs_review, files)
    if delivery.bundle.needs_password:
        documents = [document.model_copy(update=_NO_TEXT) for document in result.documents]
        result = result.model_copy(update={"documents": documents, "keys": []})
        manifest = result.model_dump_json()
    _write_archive(delivery.archive, files, manifest)
    shutil.rmtree(delivery.folder)
    places = places_of_pages(arrangement)
    return Packed(text, manifest, split.confidence, split.needs_review, (), search_text(result), places)


def loose_name(filename: str, member: str) -> str:
    """The name of an archive's attachment in a folder that many bundles share."""
    return f"{source_name(filename)}-{member.replace('/', '-')}"


def write_parts(split: Split, delivery: Delivery) -> Export:
    """The parts and attachments, under numbers. Only their names depend on the documents' fields."""
    targets, arrangement, loose = delivery.targets(split), delivery.arrangement(split), delivery.folder / "loose"
    loose.mkdir(parents=True)
    ready: Collection[int] = ()
    if delivery.amendments:
        earlier = delivery.amendments.earlier
        if len(earlier.parts) == len(targets) == earlier.count:
            earlier.unpack(targets)
            return earlier.export(loose)
        # An attachment that lay beside the parts may now have an owner, or the other way round.
        if not earlier.attachments:
            ready = earlier.unpack(targets)
    edits = Edits(arrangement.turns, arrangement.dropped.difference(split.empty_pages), delivery.finished.text_layers)
    bundle, password = delivery.bundle, delivery.order.password
    return export_parts(bundle, arrangement.parts, targets, loose, password, delivery.limits, edits, ready)


def _without_attachment_names(export: Export) -> Export:
    """The names come from inside an encrypted file, and no file name, manifest or log is encrypted."""
    warnings = export.warnings
    for name, _ in export.attachments:
        warnings = tuple(warning.replace(f" {name.removesuffix('.pdf')!r}", "") for warning in warnings)
    return Export(warnings, tuple(("attachment.pdf", path) for _, path in export.attachments))


def _result(split: Split, arrangement: Arrangement, names: list[str], delivery: Delivery) -> BundleResult:
    summary = delivery.summary
    base = f"/bundles/{summary.id}"
    documents = [
        DocumentResult(
            range=(document.start, document.end),
            first_page=document.start + 1,
            last_page=document.end,
            filename=name,
            confidence=document.confidence,
            needs_review=document.needs_review,
            doubts=[DoubtResult(**asdict(doubt)) for doubt in document.doubts],
            dropped_pages=list(document.dropped_pages),
            kind=document.kind,
            issuer=document.issuer,
            key=document.key,
            bookmark=document.bookmark,
            title=document.title,
            date=document.date,
            reference=document.reference,
            field_confidence=document.field_confidence,
            numbering_faults=list(document.numbering_faults),
            corrected=sorted(delivery.amendments.by_person[index]) if delivery.amendments else [],
            url=f"{base}/documents/{index}" if delivery.served else None,
        )
        for index, (document, name) in enumerate(zip(split.documents, names, strict=True))
    ]
    outcome: dict[str, Any] = {
        "status": Status.DONE,
        "progress": Progress(pages_done=summary.pages, pages=summary.pages),
        "revision": summary.revision + 1,
        "error": None,
        "expires_at": delivery.retention.end(split.needs_review) if delivery.retention else summary.expires_at,
        "confidence": split.confidence,
        "needs_review": split.needs_review,
    }
    # No text runs on across a cut, nor into or out of a page that has been moved.
    starts = {document.start for document in split.documents}
    starts |= {move.page + side for move in arrangement.moves for side in (0, 1)}
    gaps = [gap for gap in delivery.gaps if starts.isdisjoint(range(gap.after + 1, gap.before + 1))]
    return BundleResult(
        **(dict(summary) | outcome),
        ranges=split.ranges,
        documents=documents,
        moves=list(arrangement.moves),
        turns=arrangement.listed_turns(),
        text_added=delivery.finished.with_text(arrangement.parts),
        files=file_results(delivery.bundle),
        empty_pages=list(split.empty_pages),
        keys=list(split.keys),
        boundaries=[BoundaryResult(**vars(boundary)) for boundary in split.boundaries],
        continuity=[GapResult.of(**vars(gap)) for gap in gaps],
        archive_url=f"{base}/archive" if delivery.served else None,
    )


def _write_archive(path: Path, files: tuple[tuple[str, Path], ...], manifest: str) -> None:
    # PDFs are compressed already, and a stored member can be served without unpacking the others.
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED, strict_timestamps=False) as archive:
        for name, file in files:
            with file.open("rb") as source, archive.open(zipfile.ZipInfo.from_file(file, name), "w") as member:
                shutil.copyfileobj(source, member, 1 << 20)
        archive.writestr("manifest.json", manifest)
