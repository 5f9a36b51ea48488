"""Metrics as tables for people."""

from collections.abc import Mapping
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

HEADINGS = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "accuracy": "accuracy",
    "merges": "merges",
    "over_splits": "over-splits",
    "exact_bundles": "exact bundles",
    "exact_document_f1": "document F1",
    "panoptic_quality": "panoptic quality",
    "page_drags": "drags a bundle",
    "same_kind_recall": "same-kind recall",
}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def metrics_table(title: str, columns: Mapping[str, Mapping[str, Any]]) -> Table:
    """One column for each method."""
    table = Table("", title=Text(title), title_justify="left", box=box.SIMPLE_HEAD)
    for name in columns:
        table.add_column(Text(name), justify="right")
    for key, heading in HEADINGS.items():
        table.add_row(heading, *(figure(metrics[key]) for metrics in columns.values()))
    return table


def validation_table(kinds: Mapping[str, Mapping[str, Any]]) -> Table:
    keys = {
        "bundles": "bundles",
        "f1": "F1",
        "exact_bundles": "exact",
        "documents_passed": "documents passed",
        "right_among_passed": "right among them",
    }
    table = Table("", *keys.values(), title="On held-out issuers", title_justify="left", box=box.SIMPLE_HEAD)
    for kind, metrics in kinds.items():
        table.add_row(Text(kind), *(figure(metrics[key]) for key in keys))
    return table


def review_table(bars: Mapping[str, Mapping[str, Any]]) -> Table:
    table = Table("review_below", "documents passed", "right among them", box=box.SIMPLE_HEAD)
    for bar, shares in bars.items():
        table.add_row(bar, *("-" if share is None else f"{share:.4f}" for share in shares.values()))
    return table
