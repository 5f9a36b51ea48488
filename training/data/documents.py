"""Documents and bundles as training holds them: profiles and vectors, with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from model.arrays import Floats
from model.content_pages import is_content
from model.page.profile import Profile
from training.data.extraction import Extracted
from training.data.sources import LabelledFile


@dataclass(frozen=True, eq=False)
class DocumentPages:
    """One document's pages, without blanks and separators, which the head never sees."""

    source: LabelledFile
    profiles: list[Profile]
    vectors: Floats
    scanned: bool
    imitated: bool = False


@dataclass(frozen=True)
class TrainingBundle:
    """`kind` groups bundles in the metrics."""

    kind: str
    papers: Sequence[DocumentPages]

    @property
    def profiles(self) -> list[Profile]:
        return [profile for paper in self.papers for profile in paper.profiles]

    @property
    def vectors(self) -> Floats:
        return np.concatenate([paper.vectors for paper in self.papers])

    @property
    def labels(self) -> Floats:
        ends = list(accumulate(len(paper.profiles) for paper in self.papers))
        return np.isin(np.arange(1, ends[-1]), ends).astype(np.float32)


def papers_of(source: LabelledFile, pages: Extracted) -> list[DocumentPages]:
    count = len(pages.profiles)
    source.check_pages(count)
    papers = []
    for start, end in source.ranges or [(0, count)]:
        if kept := [index for index in range(start, end) if is_content(pages.profiles[index])]:
            profiles = [pages.profiles[index] for index in kept]
            papers.append(DocumentPages(source, profiles, pages.vectors[kept], any(page.scanned for page in profiles)))
    return papers
