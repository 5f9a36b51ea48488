"""The route that judges pairs of fragments."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from app.api.context import TheService
from app.errors import ServiceError
from app.pipeline import model_steps
from app.schemas.bundles import ContinuityResult, Output
from model.continuity.pairs import MERGE_ABOVE, Pair

MOST_PAIRS, LONGEST_FRAGMENT = 1000, 1_000_000
# A long request is scored in pieces, so that bundles get their turn in the model worker between them.
_PAIRS_PER_CALL = 100

router = APIRouter(tags=["continuity"])


class Fragments(BaseModel):
    """Each is plain text or an HTML table."""

    model_config = ConfigDict(extra="forbid")

    previous: str = Field(max_length=LONGEST_FRAGMENT, description="Ends a page.", examples=["Payment is due within"])
    following: str = Field(max_length=LONGEST_FRAGMENT, description="Starts the next.", examples=["30 days."])


class ContinuityRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pairs: list[Fragments] = Field(max_length=MOST_PAIRS)
    threshold: float = Field(MERGE_ABOVE, ge=0, le=1, description="`merge` is true above this probability.")


class ContinuityResponse(Output):
    results: list[ContinuityResult] = Field(description="One for each pair, in order.")


@router.post("/continuity")
async def judge_continuity(service: TheService, body: ContinuityRequest) -> ContinuityResponse:
    """Say whether the fragment that ends a page and the one that starts the next are one paragraph or table."""
    models, settings = service.pipeline.models, service.settings
    if models.calls >= 2 * settings.workers + settings.max_waiting:
        raise ServiceError("overloaded", "The model worker is busy. Try again after `Retry-After` seconds.")
    pairs, probabilities = [Pair(pair.previous, pair.following) for pair in body.pairs], list[float]()
    for start in range(0, len(pairs), _PAIRS_PER_CALL):
        piece = pairs[start : start + _PAIRS_PER_CALL]
        probabilities += await models.call(model_steps.score_pairs, piece, settings.continuity_model)
    return ContinuityResponse(results=[ContinuityResult.of(chance, body.threshold) for chance in probabilities])
