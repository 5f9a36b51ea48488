"""The text by which a bundle is found."""

import unicodedata

from app.schemas.bundles import BundleResult

_SEARCHED = {"filename", "kind", "issuer", "date", "reference", "title", "key"}


def folded(text: str) -> str:
    """Without capitals, accents or underscores, so that `muller` finds `Müller`."""
    plain = unicodedata.normalize("NFKD", text).casefold().replace("_", " ")
    return "".join(char for char in plain if char.isprintable() and not unicodedata.combining(char))


def search_text(stored: BundleResult) -> str:
    values = [value for document in stored.documents for value in document.model_dump(include=_SEARCHED).values()]
    return folded(" ".join(dict.fromkeys(filter(None, [stored.filename, *values]))))
