"""How long a result is kept. It is known only once the bundle is split, and is written into its manifest."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass(frozen=True)
class Retention:
    hours: float
    review_hours: float

    def end(self, waits: bool = False) -> datetime:
        """When a result that is finished now will expire. One that `waits` for review or retraining stays longer."""
        return datetime.now(UTC) + timedelta(hours=max(self.hours, self.review_hours) if waits else self.hours)
