"""Starts a run: checks the proofs that are too old, then asks the gate."""

import asyncio
import contextlib
from collections.abc import Sequence

import structlog

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.checks.checking import verify_domain
from domainproof.domains.checks.waiting import AT_ONCE
from domainproof.domains.model import Domain
from domainproof.domains.wildcards.aliases import look_up_aliases
from domainproof.errors import NotFoundError
from domainproof.runs.gate import RunRequest, admit, preparation
from domainproof.runs.model import RunDetails

log = structlog.get_logger()

# A later round checks what the one before brought up: a new target, or the hosts of a lost wildcard.
_ROUNDS = 4


@needs(Right.WRITE_SCOPES)
async def start_run(ctx: Context, actor: Actor, scope_id: str, *, only_verified: bool = False) -> RunDetails:
    """Raises ConflictError, whose code says why, unless every condition holds as the run is stored."""
    request = RunRequest(actor.org_id, scope_id, actor.id, ctx.clock.now(), only_verified)
    checked: set[str] = set()
    stale, covered = await ctx.db.read(preparation, ctx, request)
    request = request._replace(aliases_seen=frozenset(await look_up_aliases(ctx, covered)))
    for _ in range(_ROUNDS):
        if not stale:
            break
        await recheck_domains(ctx, stale, decisive=True)
        checked |= {domain.id for domain in stale}
        stale = [d for d in (await ctx.db.read(preparation, ctx, request)).stale if d.id not in checked]
    allowed = await ctx.db.write(admit, ctx, request)
    log.info("run.started", org_id=actor.org_id, scope_id=scope_id, run_id=allowed.run.id)
    return allowed


async def recheck_domains(ctx: Context, domains: Sequence[Domain], *, decisive: bool) -> None:
    """Check side by side. The results are in the database, where the decisions read them."""
    slots = asyncio.Semaphore(AT_ONCE)

    async def recheck(domain: Domain) -> None:
        async with slots:
            with contextlib.suppress(NotFoundError):  # removed meanwhile
                await verify_domain(ctx, domain, decisive=decisive)

    for outcome in await asyncio.gather(*map(recheck, domains), return_exceptions=True):
        if outcome:
            raise outcome
