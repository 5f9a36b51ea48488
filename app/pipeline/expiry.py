"""How long a result is kept. It is known only once the bundle is split, and is written into its manifest."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass(frozen=True)
class Retention:
    hours: float
    review_hours: float

    def end(self, needs_review: bool = False) -> datetime:
        """When a result that is finished now will expire."""
        return datetime.now(UTC) + timedelta(hours=max(self.hours, self.review_hours) if needs_review else self.hours)
