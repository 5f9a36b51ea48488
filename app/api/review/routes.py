"""Serving the page. Its files hold nothing private, so they need no key; the page asks for one."""

import json
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from app.errors import ServiceError
from model.head.reasons import REASONS

router = APIRouter(tags=["operations"])

_STATIC = Path(__file__).with_name("static")
# Not `mimetypes`, which takes its answers from the machine.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    # An <img> cannot send the key, so previews are fetched and shown as blobs.
    "img-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy to make trusted values, the browser refuses every way of turning a string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@router.get("/", include_in_schema=False)
async def go_to_review_page() -> Response:
    return RedirectResponse("review")


@router.get("/review", response_class=HTMLResponse)
async def get_review_page() -> Response:
    """The page on which people check and correct the cuts."""
    return await get_review_file("index.html")


@router.get("/review/{name:path}", include_in_schema=False)
async def get_review_file(name: str) -> Response:
    if name not in _files():
        raise ServiceError("not_found", "Nothing is at this address. The review page is at /review.")
    return Response(_files()[name], headers=_HEADERS, media_type=_MEDIA_TYPES[Path(name).suffix])


@cache
def _files() -> dict[str, bytes]:
    paths = [path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES]
    files = {path.relative_to(_STATIC).as_posix(): path.read_bytes() for path in paths}
    return files | {"reasons.js": f"export const REASONS = {json.dumps(REASONS)};\n".encode()}
