"""A domain's Domain Connect link."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from domainproof.api.access import Ctx, DomainsReader
from domainproof.api.errors import refusals
from domainproof.api.models import Json, fields_of
from domainproof.api.routing import api_router
from domainproof.connections.domain_connect.links import DomainConnectOffer, look_up_link
from domainproof.domains.instructions import look_up_instructions
from domainproof.domains.registry import get_domain

router = api_router("Domain Connect")


@fields_of(DomainConnectOffer)
class OfferReply(BaseModel):
    pass


@router.get(
    "/domains/{domain_id}/domain-connect",
    summary="Get a Domain Connect link",
    response_model=OfferReply,
    responses=refusals({422: "`invalid_return_to`: not on one of `server.return_origins`."}),
)
async def get_domain_connect_link(
    ctx: Ctx,
    actor: DomainsReader,
    domain_id: str,
    return_to: Annotated[
        str | None, Query(description="Where the browser ends up, after we have checked the domain.")
    ] = None,
) -> Json:
    """A signed link at which the zone's DNS provider adds the record. Looking for it may take 5 seconds.

    That the browser comes back proves nothing: read the domain's status, or wait for its event.
    """
    instructions = await look_up_instructions(ctx, await get_domain(ctx, actor, domain_id))
    return (await look_up_link(ctx, instructions, return_to)).to_json()
