"""A service with its jobs and chores under way, for `unbundle serve` and `unbundle worker`."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from app.daemon import start_logging, stop_signal
from app.service.context import Service, open_service
from app.service.jobs.retraining import RETRAIN, follow_base
from app.service.jobs.splitting import SPLIT_LARGE, SPLIT_MEDIUM, SPLIT_SMALL
from app.service.jobs.webhooks import WEBHOOK
from app.service.periodic import attempt, repeating
from app.service.retention import erase_expired, erase_orphans
from app.service.watching import watching
from app.settings import Settings
from app.watch.plan import Watch

log = logging.getLogger("unbundle")

JOB_KINDS = (SPLIT_SMALL, SPLIT_MEDIUM, SPLIT_LARGE, WEBHOOK, RETRAIN)


@asynccontextmanager
async def run_service(
    settings: Settings, *, answers_requests: bool, watches: Sequence[Watch] = ()
) -> AsyncIterator[Service]:
    start_logging()
    async with open_service(settings) as service:
        await (service.pipeline if answers_requests else service.background).warm()
        async with (
            service.jobs.running(service, JOB_KINDS),
            repeating(partial(erase_expired, service), min(30, settings.retention_hours * 3600)),
            repeating(partial(erase_orphans, service), 6 * 3600),
            watching(service, watches),
        ):
            await attempt(partial(follow_base, service))
            yield service


async def work(settings: Settings, watches: Sequence[Watch]) -> None:
    async with run_service(settings, answers_requests=False, watches=watches):
        stop = stop_signal()
        log.info("Waiting for jobs")
        await stop.wait()
