"""Starts a run: checks the proofs that are too old, then asks the gate."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

import structlog
from sqlalchemy import Connection

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.attestations import Attester
from domainproof.domains.checks.checking import verify_domain
from domainproof.domains.checks.waiting import AT_ONCE
from domainproof.domains.model import Domain
from domainproof.domains.wildcards.aliases import look_up_aliases
from domainproof.errors import ConflictError, NotFoundError
from domainproof.events.audit.recording import audit
from domainproof.runs.attestations import collect_chains, keep_attestations
from domainproof.runs.gate import RunRequest, admit, preparation
from domainproof.runs.model import RunDetails
from domainproof.runs.recorded_command import recorded_command
from domainproof.scopes.registry import read_scope

log = structlog.get_logger()

# A later round checks what the one before brought up: a new target, or the hosts of a lost wildcard.
_ROUNDS = 4


@needs(Right.WRITE_SCOPES)
async def start_run(
    ctx: Context, actor: Actor, scope_id: str, *, only_verified: bool = False, command: Sequence[str] = ()
) -> RunDetails:
    """Raises ConflictError, whose code says why, unless every condition holds as the run is stored.

    Either way the audit log gets an entry, with the `command` that the caller is about to start.
    """
    request = RunRequest(actor.org_id, scope_id, actor.id, ctx.clock.now(), only_verified)
    facts: dict[str, Any] = {
        "only_verified": only_verified,
        "command": recorded_command(command) if command else None,
    }

    def start(tx: Connection, prepared: RunRequest, attester: Attester) -> RunDetails:
        allowed = admit(tx, ctx, prepared)
        keep_attestations(tx, allowed, attester)
        audit(tx, ctx.clock.now(), actor, "run.started", after=allowed.run, **facts)
        return allowed

    def log_refusal(tx: Connection, refusal: ConflictError) -> None:
        scope = read_scope(tx, actor.org_id, scope_id)
        audit(
            tx,
            ctx.clock.now(),
            actor,
            "run.refused",
            after=scope,
            code=refusal.code,
            reason=refusal.message,
            **facts,
        )

    try:
        prepared = await _prepare(ctx, request)
        allowed = await ctx.db.write(start, prepared, await collect_chains(ctx, actor.org_id, scope_id))
    except ConflictError as refusal:
        await ctx.db.write(log_refusal, refusal)
        raise
    log.info("run.started", org_id=actor.org_id, scope_id=scope_id, run_id=allowed.run.id)
    return allowed


async def _prepare(ctx: Context, request: RunRequest) -> RunRequest:
    checked: set[str] = set()
    stale, covered = await ctx.db.read(preparation, ctx, request)
    request = request._replace(aliases_seen=frozenset(await look_up_aliases(ctx, covered)))
    for _ in range(_ROUNDS):
        if not stale:
            break
        await recheck_domains(ctx, stale, decisive=True)
        checked |= {domain.id for domain in stale}
        stale = [d for d in (await ctx.db.read(preparation, ctx, request)).stale if d.id not in checked]
    return request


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
