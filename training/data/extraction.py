"""Files to page profiles and vectors, by the path that serving takes, with a cache. It never sees a label."""

import hashlib
import io
import multiprocessing
import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from model.arrays import Floats
from model.encoder.base import Encoder
from model.encoder.files import PAGE_LAYERS
from model.page.profile import Profile, profile_page
from model.splitting import page_vectors, texts_to_encode
from pdfio.atomic import write_whole
from pdfio.errors import PdfError
from pdfio.intake.admit import admit
from pdfio.page import Page
from pdfio.reader import ReadOptions, read_pages
from training.errors import DataError

# Raise this when pdfio reads the same file differently, so that cached pages are read again.
READER_VERSION = 4
USUAL = ReadOptions()


@dataclass(frozen=True)
class FileVariant:
    """A file as it is, or as the simulated scanner with this seed would deliver it, or a cheap imitation of that.

    With `page`, that page alone.
    """

    path: Path
    scanner: int | None = None
    imitated: bool = False
    page: int | None = None


@dataclass(frozen=True)
class Extracted:
    profiles: list[Profile]
    vectors: Floats


Extractor = Callable[[Sequence[FileVariant]], Iterator[Extracted]]


def extract(
    readings: Sequence[FileVariant],
    encoder: Encoder,
    cache: Path | None,
    options: ReadOptions = USUAL,
    layers: int | None = PAGE_LAYERS,
    workers: int | None = None,
) -> Iterator[Extracted]:
    with ProcessPoolExecutor(workers, mp_context=multiprocessing.get_context("spawn")) as pool:
        for profiles in pool.map(
            partial(_profiles, cache=cache, options=options), readings, chunksize=1 + len(readings) // 1000
        ):
            yield with_vectors(profiles, encoder, cache, layers)


def with_vectors(
    profiles: list[Profile], encoder: Encoder, cache: Path | None, layers: int | None = PAGE_LAYERS
) -> Extracted:
    return Extracted(profiles, page_vectors(profiles, encoded(texts_to_encode(profiles), encoder, cache, layers)))


def pages_of(reading: FileVariant, cache: Path | None = None, options: ReadOptions = USUAL) -> list[Page]:
    if reading.imitated:
        from training.data.ocr_imitation import imitate_scans

        return imitate_scans(pages_of(FileVariant(reading.path), cache, options), reading.scanner or 0)
    key = (
        reading.path.read_bytes() + f"{READER_VERSION} {reading.scanner}{'' if options == USUAL else options}".encode()
    )
    key += b"" if reading.page is None else b" page %d" % reading.page
    return pickle.loads(_cached(cache, "pages", key, lambda: pickle.dumps(_read(reading, options))))


def _profiles(reading: FileVariant, cache: Path | None, options: ReadOptions) -> list[Profile]:
    return [profile_page(page) for page in pages_of(reading, cache, options)]


def _read(reading: FileVariant, options: ReadOptions) -> list[Page]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            path = admit(reading.path, Path(scratch), None, options.limits).path
            if reading.scanner is not None:
                from training.data.scan_simulation import scan_pdf

                scan_pdf(path, path := Path(scratch, "scanned.pdf"), reading.scanner)
            return read_pages(path, reading.page or 0, None if reading.page is None else reading.page + 1, options)
        except PdfError as error:
            raise DataError(f"{reading.path}: {error}") from error


def encoded(texts: list[str], encoder: Encoder, cache: Path | None, layers: int | None = None) -> Floats:
    def encode() -> bytes:
        np.save(buffer := io.BytesIO(), encoder.encode(texts, layers))
        return buffer.getvalue()

    return np.load(io.BytesIO(_cached(cache, "vectors", repr((encoder.identity, layers, texts)).encode(), encode)))


def _cached(cache: Path | None, kind: str, key: bytes, compute: Callable[[], bytes]) -> bytes:
    if cache is None:
        return compute()
    path = cache / kind / hashlib.sha256(key).hexdigest()
    if not path.is_file():
        write_whole(path, compute())
    return path.read_bytes()
