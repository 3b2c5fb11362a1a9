"""The way back from the provider. It proves nothing, and only has the domain checked.

The ticket is in the path because Cloudflare drops `state`. The provider sees it, so it holds no secret of
ours: the link of a setup page stays in its holder's cookie.
"""

import hmac
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from domainproof.accounts.attempts import RateLimit
from domainproof.connections.domain_connect.registry import read_setup
from domainproof.connections.domain_connect.signing import SigningKey
from domainproof.context import Context
from domainproof.domains.checks.checking import verify_domain
from domainproof.domains.model import Domain
from domainproof.domains.registry import read_domains
from domainproof.domains.setup_links import CHECKS as SETUP_CHECKS
from domainproof.errors import NotFoundError, RateLimitedError
from domainproof.settings import Settings

CHECKS = RateLimit("returns to this domain", SETUP_CHECKS.most, SETUP_CHECKS.window)


class Return(NamedTuple):
    domain: Domain
    return_to: str | None


def return_url(settings: Settings, key: SigningKey, domain: Domain, return_to: str | None) -> str:
    claim = f"{domain.id}.{return_to.encode().hex()}" if return_to else domain.id
    return f"{settings.server.public_url}/domain-connect/{claim}.{key.mac(claim)}"


async def check_on_return(ctx: Context, ticket: str) -> Return:
    """Check a domain that lacks its proof. Past the limit, that is left to its schedule."""
    domain, return_to = await ctx.db.read(_read_ticket, ctx, ticket)
    if not domain.has_proof_in_place:
        with suppress(RateLimitedError):
            await ctx.db.write(CHECKS.spend, ctx.clock.now(), domain.id)
            domain = await verify_domain(ctx, domain)
    return Return(domain, return_to)


def _read_ticket(tx: Connection, ctx: Context, ticket: str) -> Return:
    claim, _, mac = ticket.rpartition(".")
    setup = read_setup(tx, ctx)
    if setup and ticket.isascii() and hmac.compare_digest(mac, setup.key.mac(claim)):
        domain_id, _, return_to = claim.partition(".")
        if found := read_domains(tx, [domain_id]):
            return Return(found[0], bytes.fromhex(return_to).decode() or None)
    raise NotFoundError(
        "This link no longer leads to a domain. Ask whoever sent it how the verification stands.",
        code="invalid_link",
    )
