"""What the engine needs to know about a kind of job."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from app.settings import Settings

# What a job works with. The engine only passes it on, so it need not know the service.
Context = TypeVar("Context")


@dataclass(frozen=True)
class JobKind(Generic[Context]):
    """Each kind has a queue of its own, named `name`, and is listed in `app.service.lifecycle.JOB_KINDS`.

    `run(service, subject, attempt)` is given the id of a row and the number of attempts that have failed. It runs on
    the service's event loop, and again from its start if its process dies, so it must be safe to repeat. If it
    raises, it is tried again after each of `delays`, in seconds, and then `give_up(service, subject)` is called.
    `per_worker` and `in_all` limit how many run at once.
    """

    name: str
    run: Callable[[Context, str, int], Awaitable[None]]
    give_up: Callable[[Context, str], Awaitable[None]]
    delays: tuple[float, ...] = ()
    per_worker: Callable[[Settings], int] = lambda _settings: 1
    in_all: int | None = None
