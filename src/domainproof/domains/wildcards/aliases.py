"""Flags covered targets that are aliases into another registrable domain.

The wildcard's record shows who controls the name. The server behind such a name is often someone else's.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from domainproof.context import Context
from domainproof.domains.model import Domain
from domainproof.net.errors import NetworkError
from domainproof.net.suffixes import registrable_domain
from domainproof.store.batches import update_each
from domainproof.store.tables.domains import domains


async def look_up_aliases(ctx: Context, hosts: Sequence[Domain]) -> None:
    """Store `alias_of` for those that are covered. If DNS cannot tell soon, what was known stays."""
    changed: list[tuple[str | None, str]] = []

    async def look_up(domain: Domain) -> None:
        with suppress(NetworkError, TimeoutError):
            async with asyncio.timeout(2 * ctx.settings.network.dns_timeout.total_seconds()):
                chain = await ctx.network.resolver.cnames(domain.host)
            own = registrable_domain(domain.host)
            foreign = next((name for name in chain if registrable_domain(name) != own), None)
            if foreign != domain.alias_of:
                changed.append((foreign, domain.id))

    await asyncio.gather(*(look_up(domain) for domain in hosts if domain.covered_by))
    if changed:
        await ctx.db.write(update_each, [domains.c.alias_of, domains.c.id], changed)
