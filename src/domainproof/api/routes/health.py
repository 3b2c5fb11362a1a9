"""Probes for load balancers and monitors."""

import asyncio
from datetime import timedelta
from typing import Literal

from pydantic import BaseModel

from domainproof.api.access import Ctx
from domainproof.api.errors import refusals
from domainproof.api.models import Json
from domainproof.api.routing import api_router
from domainproof.errors import UnavailableError
from domainproof.store.vault import stored_key_id

router = api_router("Health")

_PATIENCE = timedelta(seconds=3)


class Health(BaseModel):
    status: Literal["ok"]


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", summary="See whether the server runs", response_model=Health)
async def check_health() -> Json:
    return {"status": "ok"}


@router.head("/readyz", include_in_schema=False)
@router.get(
    "/readyz",
    summary="See whether the database answers",
    response_model=Health,
    responses=refusals({503: "`unavailable`: it failed, or took over 3 seconds."}),
)
async def check_readiness(ctx: Ctx) -> Json:
    try:
        await asyncio.wait_for(ctx.db.read(stored_key_id), _PATIENCE.total_seconds())
    except TimeoutError:
        raise UnavailableError("The database is slow to answer.") from None
    return {"status": "ok"}
