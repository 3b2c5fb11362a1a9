"""Removes a domain."""

from domainproof.context import Context
from domainproof.domains.model import Domain
from domainproof.domains.registry import delete_domain


async def remove_domain(ctx: Context, domain: Domain) -> None:
    """Raises ConflictError while a scope refers to the domain."""
    await ctx.db.write(delete_domain, domain)
