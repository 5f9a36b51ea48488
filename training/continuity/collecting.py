"""Pairs from the files, folders and generated documents that a training run names."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pdfio.errors import PdfError
from training.continuity.breaks import examples_of
from training.continuity.content import Content
from training.continuity.examples import Example, read_examples
from training.continuity.generated import generated_contents
from training.continuity.geometry import read_content
from training.data.sources import LabelledFile, training_folder
from training.errors import DataError

_PER_REAL_DOCUMENT, _PER_GENERATED_DOCUMENT = 14, 3


def collect(paths: Sequence[Path], bundles: int, seed: int, cache: Path) -> list[Example]:
    """A path is a JSON Lines file, or a folder of documents. `bundles` more are generated."""
    examples = [example for path in paths if not path.is_dir() for example in read_examples(path)]
    sources = [source for path in paths if path.is_dir() for source in training_folder(path, cache / "corpus")]
    examples += real_examples(sources, seed) + generated_examples(bundles, seed)
    if not examples:
        raise DataError(
            "There are no pairs. Give a JSON Lines file, a folder of PDFs with a text layer, or --generate."
        )
    return examples


def real_examples(sources: Iterable[LabelledFile], seed: int) -> list[Example]:
    return examples_of(_contents(sources), _PER_REAL_DOCUMENT, seed)


def generated_examples(bundles: int, seed: int) -> list[Example]:
    return examples_of(generated_contents(bundles, seed), _PER_GENERATED_DOCUMENT, seed)


def _contents(sources: Iterable[LabelledFile]) -> Iterator[Content]:
    # The corpus's streams are pictures, or OCR text whose layout is lost.
    for source in sources:
        if source.stream is None and source.path.suffix.lower() == ".pdf":
            try:
                yield read_content(source.path, source.issuer)
            except PdfError as error:
                raise DataError(f"{source.path}: {error}") from error
