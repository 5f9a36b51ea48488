"""Which part an electronic invoice (Factur-X, ZUGFeRD, XRechnung, UBL) belongs to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from pdfio.backends.pdfium import unlocked

_NUMBERS = ("{*}ExchangedDocument/{*}ID", "{*}HeaderExchangedDocument/{*}ID", "{*}ID")
_TOTALS = (".//{*}GrandTotalAmount", "{*}LegalMonetaryTotal/{*}TaxInclusiveAmount")
_WORD = re.compile(r"[^\W_]+")
_PAGES_PER_OPENING = 200
_LARGEST_XML = 16 << 20


@dataclass(frozen=True)
class Invoice:
    number: str
    total: str


def parse_xml(source: bytes) -> ElementTree.Element | None:
    try:
        return ElementTree.fromstring(source) if len(source) <= _LARGEST_XML else None
    except (ElementTree.ParseError, ValueError, LookupError):
        return None


def read_invoice(source: bytes) -> Invoice | None:
    root = parse_xml(source)
    if root is None:
        return None
    number, total = (
        next(filter(None, (root.findtext(path, "").strip() for path in paths)), "") for paths in (_NUMBERS, _TOTALS)
    )
    return Invoice(number, total) if _WORD.search(number) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", total) else None


class InvoiceOwners:
    """The owner is certain where one part alone prints both the invoice's number and its total.

    The pages' text is read only when an invoice is asked about.
    """

    def __init__(self, path: Path, password: str, parts: Sequence[Sequence[int]]) -> None:
        self._path, self._password, self._parts = path, password, parts

    def __call__(self, invoice: Invoice) -> int | None:
        # A part without text could be the scanned invoice, while the matching part is only a reminder that quotes it.
        if not all(text.strip() for text in self._texts):
            return None
        number = re.compile(rf"(?<![^\W_])(?<!\w[-/.]){re.escape(invoice.number)}(?![-/.]?[^\W_])")
        whole, _, fraction = invoice.total.lstrip("-").partition(".")
        digits, cents = r"[\s.,'’]?".join(str(int(whole))), fraction.rstrip("0")
        decimals = rf"[.,]{cents}0*" if cents else "(?:[.,]0+)?"
        total = re.compile(rf"(?<!\d)(?<!\d[.,]){digits}{decimals}(?![.,]?\d)")
        candidates = min((self._parts_with.get(word, []) for word in _WORD.findall(invoice.number)), key=len)
        owners = [part for part in candidates if number.search(self._texts[part]) and total.search(self._texts[part])]
        return owners[0] if len(owners) == 1 else None

    @cached_property
    def _texts(self) -> list[str]:
        indices = [index for pages in self._parts for index in pages]
        texts = {}
        # pdfium's memory grows until a file is closed.
        for start in range(0, len(indices), _PAGES_PER_OPENING):
            with unlocked(self._path, self._password) as pdf:
                for index in indices[start : start + _PAGES_PER_OPENING]:
                    texts[index] = pdf[index].get_textpage().get_text_range()
        return ["\n".join(texts[index] for index in pages) for pages in self._parts]

    @cached_property
    def _parts_with(self) -> dict[str, list[int]]:
        parts = defaultdict(list)
        for part, text in enumerate(self._texts):
            for word in set(_WORD.findall(text)):
                parts[word].append(part)
        return parts
