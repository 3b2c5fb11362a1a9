"""Offers the signed link for one domain, or says why there is none. No list or poll comes here."""

import asyncio
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from domainproof.accounts.return_to import check_return_to
from domainproof.connections.domain_connect.registry import Setup, read_setup
from domainproof.connections.domain_connect.returns import return_url
from domainproof.connections.publishing.inspection import check_name_is_free, find_delegation, look_at_name
from domainproof.context import Context
from domainproof.domains.instructions import PATIENCE, Instructions
from domainproof.domains.wildcard_warning import wildcard_warning
from domainproof.domains.zones import remembered_delegation
from domainproof.net.domain_connect import NoProvider
from domainproof.proofs.results import Method
from domainproof.records import as_json
from domainproof_providers.errors import ProviderError, RefusedError

Status = Literal["offered", "not_set_up", "not_needed", "unsupported", "unsafe", "unknown"]


class DomainConnectOffer(NamedTuple):
    status: Annotated[Status, "With `unknown`, a later call may find a link."]
    reason: Annotated[str | None, "Why there is no link."] = None
    url: Annotated[str | None, "Where to send the browser of whoever looks after the zone."] = None
    provider_name: Annotated[
        str | None, "The zone's owner can choose this and the URL's host: show both."
    ] = None
    warning: Annotated[str | None, "To be shown beside the link."] = None

    @property
    def provider_host(self) -> str | None:
        return urlsplit(self.url or "").hostname

    def to_json(self) -> dict[str, Any]:
        return as_json(self)


async def look_up_link(
    ctx: Context, instructions: Instructions, return_to: str | None = None
) -> DomainConnectOffer:
    """Waits at most PATIENCE. A slower discovery goes on, for the next caller."""
    if return_to is not None:
        check_return_to(ctx.settings, return_to)
    setup = await ctx.db.read(read_setup, ctx)
    if setup is None:
        return DomainConnectOffer("not_set_up", "The operator has not set up Domain Connect.")
    if refusal := _ruled_out(setup, instructions):
        return refusal
    try:
        async with asyncio.timeout(PATIENCE.total_seconds()):
            return await _discover(ctx, setup, instructions, return_to)
    except RefusedError as error:
        return DomainConnectOffer("unsafe", str(error))
    except (ProviderError, TimeoutError):
        return DomainConnectOffer("unknown", f"The DNS provider of {instructions.zone} has not answered yet.")


def _ruled_out(setup: Setup, instructions: Instructions) -> DomainConnectOffer | None:
    domain = instructions.domain
    if domain.covered_by or (domain.is_verified and not domain.missing_since):
        return DomainConnectOffer("not_needed", f"{domain.host} is verified.")
    if Method.DNS not in instructions.methods:
        return DomainConnectOffer("not_needed", "A DNS record does not count as a proof here.")
    if domain.brand != setup.templates.brand:
        return DomainConnectOffer("unsupported", "The templates were made for another brand than this token.")
    if domain.zone is None:
        return DomainConnectOffer("unknown", f"We could not find the zone of {domain.base}.")
    if instructions.wildcard:
        return DomainConnectOffer("unsafe", _warning(instructions))
    return None


async def _discover(
    ctx: Context, setup: Setup, instructions: Instructions, return_to: str | None
) -> DomainConnectOffer:
    domain, zone = instructions.domain, instructions.zone
    path = setup.templates.path(wildcard=domain.is_wildcard)
    provider = await ctx.network.domain_connect.discover(zone, path)
    if isinstance(provider, NoProvider):
        return DomainConnectOffer("unsupported" if provider.is_certain else "unknown", provider.reason)
    # Whatever a template says, applying a TXT record deletes a CNAME or NS records of the same name.
    resolver, proof = ctx.network.resolver, domain.proof
    delegation = remembered_delegation(domain, ctx.clock.now()) or await find_delegation(resolver, proof)
    check_name_is_free(proof, await look_at_name(resolver, proof, delegation))
    parameters = {
        "domain": zone,
        "token": domain.token,
        "redirect_uri": return_url(ctx.settings, setup.key, domain, return_to),
    }
    if domain.base != zone:
        parameters["host"] = domain.base.removesuffix(f".{zone}")
    url = f"{provider.consent_url}{path}/apply?{setup.key.signed_query(parameters)}"
    return DomainConnectOffer("offered", None, url, provider.name, _warning(instructions))


def _warning(instructions: Instructions) -> str | None:
    return " ".join(wildcard_warning(instructions) or ()) or None
