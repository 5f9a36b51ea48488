from dataclasses import replace

import numpy as np

from model.cues import feature_names, first_features, second_features
from model.cues.evidence import ZONES, Evidence
from model.cues.second_pass import comparisons
from model.encoder.files import EMBEDDING_SIZE
from model.page.profile import EMPTY_PAGE, profile_page
from pdfio.page import Line
from tests.support.page_profiles import PROSE, shipped


def cues(pages):
    """Each input of the head by name, after a first pass that found no cut."""
    evidence = Evidence(pages, np.zeros((len(pages), len(ZONES), EMBEDDING_SIZE), np.float32), shipped().projection)
    logits = np.full(len(pages) - 1, -20, np.float32)
    rows = np.hstack([first_features(evidence), second_features(comparisons(evidence), logits)])
    return dict(zip(feature_names(), rows.T.tolist(), strict=True))


def headed(heading, size):
    lines = [Line(text, 0.1, 0.15 + 0.02 * n, 0.9, 0.162 + 0.02 * n) for n, text in enumerate(PROSE)]
    return profile_page(replace(EMPTY_PAGE, lines=(Line(heading, 0.1, 0.08, 0.5, 0.08 + size), *lines)))


def test_heading_is_a_title_only_if_it_is_as_large_as_those_before():
    pages = [headed("Harbour survey", 0.03), headed("Methods", 0.018), headed("Bridge inspection", 0.03)]
    assert cues(pages)["heading_is_a_title.claim"] == [0, 1]


def test_heading_is_compared_with_the_first_page_of_the_document_before():
    pages = [headed("Harbour survey", 0.03), headed("Methods", 0.018), headed("Bridge inspection", 0.03)]
    section, title = cues(pages)["documents_differ.heading_style_to_its_first_page"]
    assert section < 0.1
    assert title > 0.9
