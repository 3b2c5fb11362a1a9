"""Whether a host answers at all, asked before it is registered."""

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.proofs.hosts import normalize_host


@needs(Right.WRITE_DOMAINS)
async def is_reachable(ctx: Context, actor: Actor, typed_host: str) -> bool:
    return await ctx.network.fetcher.is_reachable(normalize_host(typed_host, ctx.settings.brand))
