"""The caller's own JSON object, which travels with a bundle and means nothing to Unbundle."""

import json
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from app.errors import ServiceError

Metadata = dict[str, Any]

MOST_BYTES = 16 * 1024
# It is nested further in results and webhooks, and readers of JSON limit the depth.
_DEEPEST = 32


def parse_metadata(text: str) -> Metadata:
    with suppress(ValueError):
        if len(content := text.encode()) <= MOST_BYTES and isinstance(value := from_json(content), dict):
            # JSON has no way to give back NaN, or a number as large as 1e999.
            json.dumps(value, allow_nan=False)
            if _depth(value) <= _DEEPEST:
                return value
    raise ServiceError(
        "invalid_option",
        f'`metadata` must be a JSON object, such as {{"batch": 7}}, '
        f"of at most {MOST_BYTES} bytes and {_DEEPEST} levels.",
    )


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
