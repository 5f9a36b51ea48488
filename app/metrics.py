"""The Prometheus figures of one process."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.02, 0.05, 0.1, 0.25, 1, 5, 20, 60, 300)

PAGES = Counter("unbundle_pages", "Pages split.")
BUNDLES = Counter("unbundle_bundles", "Bundles split, by whether they need review.", ["needs_review"])
FAILURES = Counter("unbundle_failures", "Requests and jobs that ended in an error.", ["code"])
STAGE_SECONDS = Histogram("unbundle_stage_seconds", "Time in a worker, by stage.", ["stage"], buckets=_SECONDS)
QUEUE_DEPTH = Gauge("unbundle_queue_depth", "Requests in hand, steps waiting for a process, queued jobs.", ["queue"])
BATCH_SIZE = Histogram("unbundle_batch_size", "Texts in a call to the encoder.", buckets=(8, 32, 64, 128, 256, 512))
REQUESTS = Histogram("unbundle_request_seconds", "Time to answer.", ["method", "route", "status"], buckets=_SECONDS)
RESTARTS = Counter("unbundle_worker_failures", "Worker processes that crashed or were stopped.", ["cause"])
EXPIRED = Counter("unbundle_expired", "Bundles erased at their time, by whether they needed review.", ["needs_review"])
EXPIRING = Gauge("unbundle_review_expiring", "Bundles that need review and will be erased within a day.")
ERASE_FAILURES = Counter("unbundle_erase_failures", "Times that what was due to be erased could not be.")
