"""Documents with a field's value taken off the page, as when only a logo names the issuer.

Few labelled documents are like that, and without them a ranker learns that its best candidate is always right.
"""

from dataclasses import replace

from model.fields.candidates import plain
from model.fields.legal_forms import name_key
from model.fields.paper import Paper
from training.fields.questions import Sample

WITHHELD_FIELDS = ("issuer", "reference")
# Against the document that it is made from.
_WEIGHT = 0.15
# In letters: a cell goes if it holds this much of a name's start.
_SHORTEST_VALUE, _NAME_START = 4, 8


def without(sample: Sample, name: str) -> Sample | None:
    """None where the sample has no such value to take off."""
    value = sample.truth.get(name) or ""
    key = name_key(value)[:_NAME_START] if name == "issuer" else plain(value)
    if len(key) < _SHORTEST_VALUE:
        return None
    pages = [
        replace(page, cells=tuple(cell for cell in page.cells if key not in plain(cell.text)))
        for page in sample.paper.pages
    ]
    if not 0 < len(pages[0].cells) < len(sample.paper.profile.cells):
        return None
    paper = Paper(pages, sample.paper.length)
    return Sample(paper, {name: None}, sample.family, sample.weight * _WEIGHT, share=sample.share * _WEIGHT)
