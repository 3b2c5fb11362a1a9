"""Organizations, for a platform that keeps one per customer."""

from functools import partial
from typing import Annotated

from fastapi import Depends, Response
from pydantic import BaseModel, Field

from domainproof.accounts import organizations
from domainproof.accounts.organizations import Organization, Plan
from domainproof.actors import Actor, Right
from domainproof.api.access import Ctx, Needs
from domainproof.api.errors import refusals
from domainproof.api.listing import Paged, Paging
from domainproof.api.models import Json, RequestModel, fields_of
from domainproof.api.routing import api_router

router = api_router("Platform")

PlatformReader = Annotated[Actor, Depends(Needs(Right.LIST_ORGS))]
PlatformWriter = Annotated[Actor, Depends(Needs(Right.CREATE_ORGS))]


class NewOrganization(RequestModel):
    name: str = Field(
        description="Up to 100 letters, digits and `. _ @ -`. Spaces become hyphens.",
        examples=["customer-1042"],
    )
    plan: Plan = "paid"


@fields_of(Organization, name="OrganizationSummary")
class OrganizationReply(BaseModel):
    pass


class OrganizationList(Paged):
    orgs: list[OrganizationReply]


@router.post(
    "/orgs",
    summary="Create an organization",
    status_code=201,
    response_model=OrganizationReply,
    responses=refusals({409: "`organization_exists`: the name is taken."}),
)
async def create_organization(ctx: Ctx, actor: PlatformWriter, body: NewOrganization) -> Json:
    """To act in it, name it in the `Domainproof-Org` header."""
    return (await organizations.create_organization(ctx, actor, body.name, body.plan)).to_json()


@router.get("/orgs", summary="List organizations", response_model=OrganizationList)
async def list_organizations(ctx: Ctx, actor: PlatformReader, paging: Paging) -> Response:
    """Oldest first."""
    fetch = partial(organizations.list_organizations, ctx, actor)
    return await paging.reply("orgs", fetch, organizations.Organization.to_json)
