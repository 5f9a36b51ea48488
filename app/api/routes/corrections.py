"""The routes that change a stored bundle."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header
from fastapi.responses import Response
from pydantic import ConfigDict, Field, create_model

from app.api.context import TheService
from app.api.routes.bundles import Password, versioned
from app.api.uploads import SplitForm
from app.options import PAGE_LISTS
from app.schemas.bundles import BundleResult
from app.schemas.corrections import Correction
from app.service import corrections
from app.service.bundles import find
from app.service.corrections import Seen

router = APIRouter(tags=["bundles"])

_OPTIONS: dict[str, Any] = {
    name: (field.annotation, field)
    for name, field in SplitForm.model_fields.items()
    if name not in ("file", "password", "metadata")
}
# A form also takes a list of pages written as text, which JSON has no need of.
_OPTIONS |= {name: (list[int], Field([], description=_OPTIONS[name][1].description)) for name in PAGE_LISTS}
# With a length to check, pydantic also refuses half of a surrogate pair, which JSON can carry.
_CONFIG = ConfigDict(extra="forbid", str_max_length=10_000)
Options = create_model("Options", __doc__="The options of `POST /split`, as JSON.", __config__=_CONFIG, **_OPTIONS)


def _seen(
    if_match: Annotated[
        str | None, Header(alias="If-Match", description="The `ETag` last read. If it has changed, the answer is 412.")
    ] = None,
) -> Seen:
    # A proxy that compresses marks the tag as weak.
    tags = re.findall(r"[^\s,\"]+", (if_match or "*").replace("W/", ""))
    return None if "*" in tags else tags


IfMatch = Annotated[Seen, Depends(_seen)]


@router.put("/bundles/{id}/ranges", response_model=BundleResult)
async def set_ranges(
    service: TheService, id: str, correction: Correction, seen: IfMatch, password: Password
) -> Response:
    """Confirm a bundle, with any corrections to its ranges, pages, fields and names."""
    return versioned(await corrections.correct(service, id, correction, seen, password))


@router.get("/bundles/{id}/options", response_model=Options)
async def get_options(service: TheService, id: str) -> dict[str, Any]:
    """The options with which a bundle was last split."""
    given = (await find(service, id)).order.to_fields()
    return {name: value for name, value in given.items() if name in _OPTIONS and value is not None}


@router.post("/bundles/{id}/split", response_model=BundleResult)
async def split_again(
    service: TheService,
    id: str,
    options: Options,  # type: ignore[valid-type]
    seen: IfMatch,
    password: Password,
) -> Response:
    """Split the stored file again, and wait for the result. An option that is absent keeps its value.

    Corrections are discarded. A bundle that needed review stays in the queue until it is confirmed.
    """
    changed = options.model_dump(exclude_unset=True)  # type: ignore[attr-defined]
    return versioned(await corrections.split_again(service, id, changed, seen, password))
