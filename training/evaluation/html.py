"""An evaluation as one self-contained HTML page."""

import base64
import io
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from model.head.reasons import REASONS
from pdfio.intake.admit import admit
from pdfio.limits import Limits
from pdfio.preview import render_preview
from training.evaluation.tables import HEADINGS, figure

_PREVIEW_WIDTH = 560


def html_report(report: dict[str, Any], limits: Limits) -> str:
    template = Environment(loader=PackageLoader("training.evaluation", "."), autoescape=True).get_template(
        "report.html"
    )
    pair = partial(_pair, limits=limits)
    return template.render(report=report, headings=HEADINGS, figure=figure, plots=_plots, pair=pair, reasons=REASONS)


def _inline(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _plots(suite: dict[str, Any]) -> str:
    drawing = Figure(figsize=(9, 3.4), layout="constrained")
    calibration, review = drawing.subplots(1, 2)
    bins, curve = suite["calibration"]["bins"], suite["review"]["curve"]
    calibration.plot([0, 1], [0, 1], ":", color="grey")
    sizes = [12 + 6 * one["count"] ** 0.5 for one in bins]
    calibration.scatter([one["stated"] for one in bins], [one["observed"] for one in bins], sizes, alpha=0.7)
    calibration.set(title="Calibration", xlabel="stated probability of a cut", ylabel="share that are cuts")
    review.plot([point["review_rate"] for point in curve], [point["error_rate"] for point in curve])
    review.axvline(1 - suite["review"]["documents_passed"], linestyle=":", color="grey", label="needs_review")
    review.set(
        title="Review against error", xlabel="share of documents reviewed", ylabel="share of the rest that are wrong"
    )
    review.set_xlim(-0.02, 1.02)
    review.legend()
    drawing.savefig(picture := io.BytesIO(), format="png", dpi=110)
    return _inline("png", picture.getvalue())


def _pair(error: dict[str, Any], limits: Limits) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        path = admit(Path(error["file"]), Path(scratch), None, limits).path
        return [_inline("jpeg", render_preview(path, error["before"] - back, _PREVIEW_WIDTH)) for back in (1, 0)]
