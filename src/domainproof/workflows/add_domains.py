"""Adds domains to an organization."""

from collections.abc import Sequence

from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.connections.publishing.publications import queue_new_domains
from domainproof.context import Context
from domainproof.domains.registry import Registration, register_hosts
from domainproof.domains.wildcards.covers import cover_new_hosts
from domainproof.proofs.policy import require_dns
from domainproof.proofs.subdomains import WILDCARD


@needs(Right.WRITE_DOMAINS)
async def add_domains(ctx: Context, actor: Actor, hosts: Sequence[str]) -> list[Registration]:
    """Register a batch of normalized hosts, all or none."""
    return await ctx.db.write(add_domains_in, ctx, actor.org_id, hosts)


def add_domains_in(tx: Connection, ctx: Context, org_id: str, hosts: Sequence[str]) -> list[Registration]:
    """`add_domains`, as part of a larger transaction."""
    if any(host.startswith(WILDCARD) for host in hosts):
        require_dns(ctx.settings, "A wildcard")
    now = ctx.clock.now()
    registrations = register_hosts(tx, ctx.settings, now, org_id, hosts)
    covered = cover_new_hosts(tx, ctx.settings, now, [domain for domain, is_new in registrations if is_new])
    pending = [domain.id for domain, is_new in registrations if is_new and domain.id not in covered]
    queue_new_domains(tx, now, org_id, pending)
    return [Registration(covered[r.domain.id], True) if r.domain.id in covered else r for r in registrations]
