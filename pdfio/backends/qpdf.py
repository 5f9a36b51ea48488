"""Read a PDF's objects, whatever state they are in."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import cast

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from pdfio.errors import PdfError
from pdfio.limits import Limits

Identity = tuple[int, int]
DIRECT: Identity = (0, 0)


@dataclass(frozen=True)
class _AnyPath:
    """pikepdf needs a path's `str` to be UTF-8. It would take an open file, but parses that five times slower."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


def damaged(cause: str) -> PdfError:
    return PdfError("damaged_file", f"The file is damaged: {cause}. Export or scan it again.")


@contextmanager
def open_pdf(file: Path | bytes, password: str, limits: Limits, inherit: bool = True) -> Iterator[pikepdf.Pdf]:
    """Open a file so that no stream inflates past the limit, and qpdf's faults become `PdfError`.

    Numbers are read as objects too, so that every value has `get` and `unparse`.
    """
    ceiling = min(limits.stream_bytes, 2**32 - 1)
    before = pikepdf.settings.set_qpdf_limits(
        flate_max_memory=ceiling, run_length_max_memory=ceiling, png_max_memory=ceiling, tiff_max_memory=ceiling
    )
    try:
        with _unlock(file, password, inherit) as pdf:
            yield pdf
    except (pikepdf.PdfError, pikepdf.QpdfRuntimeError) as error:
        if over_limit(error):
            raise limits.stream_error() from error
        if "unsupported encryption filter" in str(error).lower():
            remedy = "Open it with its certificate or rights software, and save a copy without that protection."
            raise PdfError("damaged_file", f"The file is encrypted, but not with a password. {remedy}") from error
        raise damaged("its structure cannot be read") from error
    except RecursionError:
        raise damaged("its objects are nested too deeply") from None
    finally:
        pikepdf.settings.set_qpdf_limits(**before)  # type: ignore[arg-type]


def _unlock(file: Path | bytes, password: str, inherit: bool) -> pikepdf.Pdf:
    # pikepdf takes any path-like object, though its annotation names only `Path`.
    source = BytesIO(file) if isinstance(file, bytes) else cast(Path, _AnyPath(file))
    attempt = partial(pikepdf.open, source, conversion_mode="explicit", inherit_page_attributes=inherit)
    *earlier, last = spellings(password)
    for spelling in earlier:
        with suppress(pikepdf.PasswordError):
            return attempt(password=spelling)
    return attempt(password=last)


def spellings(password: str) -> list[bytes]:
    """UTF-8 first. Before AES-256 a password was spelled in PDFDocEncoding, or in its writer's own code page."""
    found = [password.encode(errors="replace")]
    for encoding in ("pdfdoc_pikepdf", "latin-1", "cp1252"):
        with suppress(UnicodeEncodeError):
            found.append(password.encode(encoding))
    return list(dict.fromkeys(found))


def over_limit(message: object) -> bool:
    """qpdf has no exception of its own for a decoder that reached its limit."""
    return "memory limit exceeded" in str(message)


def each(value: Object | None) -> list[Object]:
    """The items of an array, or a lone value: most keys take either."""
    if isinstance(value, Array):
        return [item for item in value.as_list() if item is not None]
    return [] if value is None else [value]


def entries(value: Object | None) -> list[tuple[str, Object]]:
    return [entry for entry in value.items() if entry[1] is not None] if isinstance(value, Dictionary) else []


def at(value: Object | None, *keys: str) -> Object | None:
    for key in keys:
        if value is None:
            break
        value = value.get(key)
    return value


def name_at(value: Object | None, key: str) -> bytes:
    """A name as it is written, or nothing. Names need not be text."""
    found = at(value, key)
    return found.unparse(True) if isinstance(found, Name) else b""


def first_visit(value: Object, seen: set[Identity]) -> bool:
    identity = value.objgen
    if identity in seen:
        return False
    if identity != DIRECT:
        seen.add(identity)
    return True


def tree_items(root: Object | None, leaves: str) -> Iterator[tuple[Object, Object]]:
    """The keys and values of a name tree (`/Names`) or a number tree (`/Nums`)."""
    pending, seen = each(root), set[Identity]()
    while pending:
        if first_visit(node := pending.pop(), seen):
            flat: Sequence[Object] = list(node.get_list(leaves, ()))
            yield from (pair for pair in zip(flat[::2], flat[1::2], strict=False) if all(x is not None for x in pair))
            pending += reversed(each(node.get("/Kids")))


def decoded(stream: Stream) -> bytes:
    """A stream's data. Of corrupt Flate data, the part before the fault, which is what viewers show."""
    try:
        return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    except pikepdf.PdfError as error:
        if over_limit(error) or [item.unparse(True) for item in each(stream.get("/Filter"))] != [b"/FlateDecode"]:
            raise
    raw, inflater, data = stream.read_raw_bytes(), zlib.decompressobj(), bytearray()
    with suppress(zlib.error):
        for position in range(len(raw)):
            data += inflater.decompress(raw[position : position + 1])
    return bytes(data)
