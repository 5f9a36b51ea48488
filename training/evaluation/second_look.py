"""The second look at doubtful scanned pages, as serving takes it."""

from dataclasses import replace
from pathlib import Path

from model.encoder.base import Encoder
from model.head.checkpoint import Checkpoint
from model.page.profile import profile_page
from model.second_look import pages_to_read_again
from model.splitting import split_pages
from model.values import SplitOptions
from pdfio.options import ReadOptions
from training.data.extraction import USUAL, Extracted, FileVariant, pages_of, with_vectors


def looked_at_again(
    file: FileVariant,
    first: Extracted,
    model: Checkpoint,
    encoder: Encoder,
    cache: Path | None,
    options: ReadOptions = USUAL,
) -> Extracted:
    if not any(page.scanned for page in first.profiles):
        return first
    profiles = list(first.profiles)
    for index in pages_to_read_again(profiles, split_pages(profiles, first.vectors, model, SplitOptions())):
        [page] = pages_of(replace(file, page=index), cache, replace(options, closely=True))
        profiles[index] = profile_page(page)
    return with_vectors(profiles, encoder, cache)
