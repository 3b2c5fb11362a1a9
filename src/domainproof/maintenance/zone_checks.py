"""The doctor's search for internal zones that need `network.private_zones`."""

import asyncio

from sqlalchemy import Connection, func, select

from domainproof.context import Context
from domainproof.maintenance.diagnosis import Diagnosis, ok, skipped, warning
from domainproof.net.errors import NetworkError
from domainproof.store.tables.domains import domains
from domainproof.text import counted, listed

MOST_HOSTS_TRIED = 100


async def check_private_zones(ctx: Context) -> Diagnosis:
    if not (ctx.settings.network.authoritative and ctx.settings.network.allow):
        return skipped("No internal name server is asked, given network.allow and network.authoritative.")
    hosts = await ctx.db.read(_sample_hosts)
    found = await asyncio.gather(*(_ignored_zone(ctx, host) for host in hosts))
    if zones := sorted({zone for zone in found if zone}):
        return warning(
            f"The resolver names internal servers for {listed(zones)}, but no parent zone delegates to them, "
            "so proofs there are not seen.",
            "If they should count, list these zones in network.private_zones.",
        )
    return ok(f"No internal zone is being ignored, among {counted(len(hosts), 'host')} tried.")


def _sample_hosts(tx: Connection) -> list[str]:
    """One for each zone and state, the verified and failing first."""
    query = (
        select(func.min(domains.c.host))
        .group_by(domains.c.zone, domains.c.status, domains.c.failure_code)
        .order_by(domains.c.status.desc(), domains.c.failure_code.is_(None))
        .limit(MOST_HOSTS_TRIED)
    )
    return list(tx.scalars(query))


async def _ignored_zone(ctx: Context, host: str) -> str | None:
    zones = ctx.network.resolver.zones
    if not (internal := await zones.internal_view(host)):
        return None
    try:
        used = await zones.find(host, cached=True)
    except NetworkError as error:
        return internal.zone if error.kind == "domain_not_found" else None
    return None if used.shares_a_server_with(internal) else internal.zone
