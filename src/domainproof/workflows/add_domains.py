"""Adds domains to an organization."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domainproof.context import Context
from domainproof.domains.registry import Registration, register_hosts


async def add_domains(ctx: Context, org_id: str, hosts: Sequence[str]) -> list[Registration]:
    """Register a batch of normalized hosts, all or none."""
    return await ctx.db.write(add_domains_in, ctx, org_id, hosts)


def add_domains_in(tx: Connection, ctx: Context, org_id: str, hosts: Sequence[str]) -> list[Registration]:
    """`add_domains`, as part of a larger transaction."""
    return register_hosts(tx, ctx.settings, ctx.clock.now(), org_id, hosts)
