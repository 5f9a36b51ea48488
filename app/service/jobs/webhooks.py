"""Telling a caller that its job has ended or a person has confirmed its bundle, as Standard Webhooks describes."""

import asyncio
import json
import logging
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

import httpx
import sqlalchemy as sa
from standardwebhooks import Webhook

from app.errors import ServiceError
from app.service.context import Service
from app.service.jobs.kind import JobKind
from app.settings import Settings
from app.store import bundles as rows
from app.store.bundles import Record

log = logging.getLogger("unbundle")

CONFIRMED = "confirmed"

_TIMEOUT_SECONDS = 15
_DELAYS = (1, 5, 30, 300, 1800, 7200, 18000, 36000, 36000)


def check_webhook_url(text: str, settings: Settings) -> httpx.URL:
    """The address as the client that sends to it reads it, if the operator has listed its host."""
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        host = f"[{url.host}]" if ":" in url.host else url.host
        port = url.port or {"http": 80, "https": 443}.get(url.scheme)
        listed = {entry.lower() for entry in settings.webhook_hosts}
        if url.scheme in ("http", "https") and not url.userinfo and listed & {host, f"{host}:{port}"}:
            return url
    raise ServiceError(
        "webhook_not_allowed",
        "`webhook_url` must be an http or https address, with no user name, on a host in UNBUNDLE_WEBHOOK_HOSTS.",
    )


def announce(service: Service, connection: sa.Connection, record: Record, event: str) -> None:
    """Queue `bundle.EVENT` in the transaction that changes `record`, if its caller gave an address."""
    if record.webhook_url:
        subject = f"{record.summary.id}.{event}.{record.summary.revision + 1}.{time.time_ns() // 1_000_000}"
        service.jobs.enqueue(connection, WEBHOOK, subject)


def _message(record: Record, subject: str) -> tuple[str, str]:
    """Its id and its body. The id, the type and the time are the event's, and so the same in each attempt."""
    summary = record.summary
    if "." in subject:
        _, event, revision, milliseconds = subject.split(".")
        happened = datetime.fromtimestamp(int(milliseconds) / 1000, UTC)
    else:
        # Version 0.1 queued only the bundle's id.
        event, revision, happened = summary.status, "", summary.created_at
    data = {**summary.model_dump(mode="json"), "url": f"/bundles/{summary.id}"}
    body = json.dumps({"type": f"bundle.{event}", "timestamp": happened.isoformat(), "data": data})
    return f"msg_{summary.id}_{revision}" if event == CONFIRMED else f"msg_{summary.id}", body


async def _deliver(service: Service, subject: str, _attempt: int) -> None:
    record = await service.database.run(rows.get, subject.partition(".")[0])
    if record is None or record.webhook_url is None:
        return
    # The list may have changed since the job was accepted.
    url = check_webhook_url(record.webhook_url, service.settings)
    secret = service.settings.webhook_secret
    assert secret is not None
    now, (message_id, body) = datetime.now(UTC), _message(record, subject)
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret.get_secret_value()).sign(message_id, now, body),
    }
    with suppress(httpx.HTTPError, TimeoutError):
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            httpx.AsyncClient(verify=await asyncio.to_thread(_trust), timeout=None, follow_redirects=False) as client,
            # Streamed, so that the answer's body is never read.
            client.stream("POST", url, content=body, headers=headers) as answer,
        ):
            if answer.is_success or answer.status_code == httpx.codes.GONE:
                return
    raise ServiceError("webhook_refused", "The receiver did not answer with a 2xx status.")


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def _give_up(_service: Service, subject: str) -> None:
    log.error("job=webhook id=%s was never accepted by its receiver", subject)


WEBHOOK = JobKind("webhook", _deliver, _give_up, _DELAYS, per_worker=lambda _settings: 16)
