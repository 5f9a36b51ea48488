"""Who may call what. Judged from the headers alone, before any of the body is read."""

import logging
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers

from app.errors import ServiceError
from app.settings import Settings

log = logging.getLogger("unbundle")

_PROBES = ("/health", "/ready")
_PUBLIC = re.compile(r"/(|health|ready|docs|openapi\.json|review(/.*)?)")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")


@dataclass(frozen=True)
class Access:
    api_key: str | None = field(repr=False)
    admin_key: str = field(repr=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Access":
        admin_key = settings.admin_key.get_secret_value() if settings.admin_key else _stored_admin_key(settings)
        return cls(settings.api_key.get_secret_value() if settings.api_key else None, admin_key)

    def check(self, method: str, path: str, headers: Headers) -> None:
        if self.api_key is None and path not in _PROBES:
            _refuse_other_sites(headers)
        scheme, _, key = headers.get("authorization", "").partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        if _same(key, self.admin_key):
            return
        if is_admin(path):
            if self.api_key and _same(key, self.api_key):
                raise ServiceError("admin_key_required", "This route needs the admin key, not the API key.")
            raise _unauthorised(key, "admin key (UNBUNDLE_ADMIN_KEY, or admin.key in the data folder)")
        if self.api_key and not _same(key, self.api_key) and not (method in ("GET", "HEAD") and is_public(path)):
            raise _unauthorised(key, "API key")


def is_admin(path: str) -> bool:
    return path == "/admin" or path.startswith("/admin/")


def is_public(path: str) -> bool:
    return bool(_PUBLIC.fullmatch(path))


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _refuse_other_sites(headers: Headers) -> None:
    """With no key, any page in the user's browser could post here, or read here through a name that it controls."""
    host = headers.get("host", "").lower()
    name = _HOST.fullmatch(host)
    if not name or not is_loopback(name[1] or name[2]):
        raise ServiceError(
            "foreign_host",
            "With no API key, the service answers only to localhost. Set UNBUNDLE_API_KEY to use a name.",
        )
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        raise ServiceError("foreign_origin", "With no API key, other sites' pages cannot call the service.")


def _same(given: str, key: str) -> bool:
    return secrets.compare_digest(given.encode("latin-1"), key.encode())


def _unauthorised(given: str, name: str) -> ServiceError:
    remedy = f"Send the {name} as `Authorization: Bearer KEY`."
    return ServiceError("wrong_key", f"The key is wrong. {remedy}") if given else ServiceError("key_required", remedy)


def _stored_admin_key(settings: Settings) -> str:
    path = settings.data_dir / "admin.key"
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        if not (key := file.read().strip()):
            file.write((key := secrets.token_urlsafe(32)) + "\n")
    log.info("The admin key is in %s", path)
    return key
