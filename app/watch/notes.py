"""The text file beside an original, which tells a person what became of it."""

import shlex
from pathlib import Path

from app.pipeline.describing import describe
from app.schemas.bundles import BundleResult
from app.watch.ledger import DONE, Taken
from model.head.reasons import REASONS


def note_of(original: Path) -> Path:
    return original.with_name(f"{original.name}.txt")


def write_note(original: Path, taken: Taken) -> None:
    """An original that was delivered at the first try, with no warning, has none."""
    paragraphs = [taken.reason, _history(taken), _namesakes(taken), _next_step(original, taken)]
    if text := "\n\n".join(filter(None, paragraphs)):
        note_of(original).write_text(text + "\n", encoding="utf-8", errors="surrogateescape")


def doubts(result: BundleResult) -> str:
    lines = [
        f"  before page {entry.before + 1}: {'forced cut' if entry.forced else 'cut' if entry.cut else 'no cut'}, "
        f"probability {entry.probability:.2f}. {' '.join(REASONS.get(reason, reason) for reason in entry.reasons)}"
        for entry in result.boundaries
        if entry.forced or 0.05 < entry.probability < 0.95
    ]
    password = "The file needs its password. Set UNBUNDLE_PASSWORD for the command below."
    return "\n".join(
        [
            f"needs_review: {describe(result)}",
            *(["In doubt:", *lines] if lines else []),
            *[password] * result.password_protected,
        ]
    )


def _history(taken: Taken) -> str:
    if not taken.earlier:
        return ""
    lines = [
        "This file changed after it was taken, so it was split again, whole.",
        "These had been delivered before. They may be incomplete, and their pages come again:",
        *(f"  {name}" for name in taken.earlier),
    ]
    if taken.folder == DONE:
        lines += ["These were delivered in their place:", *(f"  {name}" for name in taken.parts.values())]
    return "\n".join(lines)


def _namesakes(taken: Taken) -> str:
    lines = [
        "A file of this name was taken shortly before, and these were delivered from it.",
        "If the scanner wrote that file again with more pages, their pages come again:",
        *(f"  {name}" for name in taken.namesakes),
    ]
    return "\n".join(lines) if taken.namesakes else ""


def _next_step(original: Path, taken: Taken) -> str:
    if taken.queued:
        return f"It waits on the service's review page, as bundle {taken.ticket}. Confirm it there to deliver it."
    if taken.accept:
        command = shlex.join(["unbundle", "split", str(original), *taken.accept])
        return f"To deliver it, accept or edit these ranges (0-based, end not included):\n  {command}"
    return ""
