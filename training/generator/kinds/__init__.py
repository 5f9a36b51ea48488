"""The kinds of document: who writes each, how often it comes, and its usual length in pages."""

from collections.abc import Callable
from dataclasses import dataclass

from training.generator.author import Author
from training.generator.blocks import Draft
from training.generator.kinds import accounts, correspondence, forms, legal, reports, trade


@dataclass(frozen=True)
class Kind:
    write: Callable[[Author], Draft]
    share: int
    pages: float


KINDS = {
    "invoice": Kind(trade.priced_document, 20, 1.5),
    "credit_note": Kind(trade.priced_document, 3, 0.9),
    "order": Kind(trade.priced_document, 5, 1.4),
    "quote": Kind(trade.priced_document, 3, 1.5),
    "delivery_note": Kind(trade.delivery_note, 4, 1.2),
    "reminder": Kind(accounts.reminder, 4, 0.7),
    "statement": Kind(accounts.statement, 11, 2.2),
    "payslip": Kind(accounts.payslip, 4, 0.8),
    "letter": Kind(correspondence.letter, 13, 1.3),
    "email": Kind(correspondence.email, 3, 0.9),
    "notice": Kind(correspondence.notice, 5, 1.5),
    "price_list": Kind(trade.price_list, 3, 2.0),
    "memo": Kind(correspondence.memo, 4, 1.5),
    "minutes": Kind(correspondence.minutes, 5, 2.4),
    "contract": Kind(legal.contract, 8, 3.0),
    "report": Kind(reports.report, 8, 3.0),
    "form": Kind(forms.form, 5, 1.8),
    "datasheet": Kind(forms.datasheet, 3, 2.4),
}
