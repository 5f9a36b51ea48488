"""A result as text."""

from app.schemas.bundles import BundleResult


def describe(result: BundleResult) -> str:
    """A result in a few lines, for people."""
    review = ", needs review" if result.needs_review else ""
    found = f"{len(result.documents)} document{'s' * (len(result.documents) != 1)}"
    lines = [f"{found} in {result.pages} page{'s' * (result.pages != 1)}, confidence {result.confidence:.2f}{review}"]
    for entry in result.documents:
        one = entry.first_page == entry.last_page
        pages = f"page {entry.first_page}" if one else f"pages {entry.first_page}-{entry.last_page}"
        dropped = (
            f" (without {', '.join(str(page + 1) for page in entry.dropped_pages)})" if entry.dropped_pages else ""
        )
        lines.append(f"{entry.filename}  {pages}{dropped}{', needs review' * entry.needs_review}")
        lines += [f"  {doubt.message}" for doubt in entry.doubts if not doubt.warns]
    return "\n  ".join([*lines, *result.attachments, *(f"warning: {warning}" for warning in result.warnings)])
