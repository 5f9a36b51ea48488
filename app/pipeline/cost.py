"""Roughly how much CPU time a bundle will take, so that small work can go first."""

from pathlib import Path

from pdfio.backends.pdfium import open_document

TEXT_PAGE_SECONDS, SCAN_PAGE_SECONDS, EXPORT_PAGE_SECONDS = 0.015, 0.2, 0.0015
_SAMPLES = 4


def estimate_seconds(path: Path) -> float:
    """Runs in a PDF process. A page without text is taken for a scan."""
    with open_document(path) as pdf:
        sample = {len(pdf) * n // _SAMPLES for n in range(_SAMPLES)}
        costs = [TEXT_PAGE_SECONDS if pdf[n].get_textpage().count_chars() else SCAN_PAGE_SECONDS for n in sample]
        return len(pdf) * sum(costs) / len(costs)
