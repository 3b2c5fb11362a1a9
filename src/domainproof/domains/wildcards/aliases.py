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

AT_ONCE = 50
PATIENCE_SECONDS = 30  # for all of them, since a run is waiting


async def look_up_aliases(ctx: Context, hosts: Sequence[Domain]) -> set[str]:
    """Store `alias_of` for those that are covered, and return the ids of those about which DNS answered.

    For the rest, what was known stays.
    """
    waiting = (domain for domain in hosts if domain.covered_by)
    answered: set[str] = set()
    changed: list[tuple[str | None, str]] = []

    async def look_up_in_turn() -> None:
        for domain in waiting:
            with suppress(NetworkError, TimeoutError):
                foreign = await _foreign_alias(ctx, domain.host)
                answered.add(domain.id)
                if foreign != domain.alias_of:
                    changed.append((foreign, domain.id))

    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await asyncio.gather(*(look_up_in_turn() for _ in hosts[:AT_ONCE]))
    if changed:
        await ctx.db.write(update_each, [domains.c.alias_of, domains.c.id], changed)
    return answered


async def _foreign_alias(ctx: Context, host: str) -> str | None:
    async with asyncio.timeout(2 * ctx.settings.network.dns_timeout.total_seconds()):
        chain = await ctx.network.resolver.cnames(host)
    return next((name for name in chain if registrable_domain(name) != registrable_domain(host)), None)
