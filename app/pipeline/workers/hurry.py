"""Inside a worker process: the parent's wish that the step in hand end as soon as it can. A step may ignore it."""

import threading

HURRY = threading.Event()
