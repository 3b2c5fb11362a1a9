"""Brings the domains that were verified under an earlier policy in line with the present one."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import Connection, and_, update

from domainproof.context import Context
from domainproof.domains.checks.checking import OnStep, check_holders, verify_domain
from domainproof.domains.checks.exclusive import keep_exclusive, later_holders
from domainproof.domains.checks.lifecycle import Check, Step
from domainproof.domains.checks.recording import record_steps
from domainproof.domains.checks.waiting import AT_ONCE
from domainproof.domains.model import Domain
from domainproof.domains.registry import lock_domain
from domainproof.errors import NotFoundError
from domainproof.proofs.results import CheckResult, Code, Depth, Method
from domainproof.queue.lanes import Chore, change_in_batches
from domainproof.store.tables.domains import domains


def policy_chore(ctx: Context, on_step: OnStep) -> Chore:
    async def apply() -> None:
        await _recheck_disabled_methods(ctx)
        if ctx.settings.policy.exclusive:
            await _settle_shared_hosts(ctx, on_step)

    return Chore("policy", timedelta(minutes=10), apply)


async def _recheck_disabled_methods(ctx: Context) -> None:
    if disabled := [method.value for method in Method if method not in ctx.settings.policy.methods]:
        now, columns = ctx.clock.now(), domains.c
        not_told_yet = and_(
            columns.status == "verified",
            columns.method.in_(disabled),
            columns.failure_code.is_distinct_from(Code.METHOD_DISABLED.value),
            columns.next_check_at > now,
        )
        await change_in_batches(ctx.db, update(domains).values(next_check_at=now), not_told_yet)


async def _settle_shared_hosts(ctx: Context, on_step: OnStep) -> None:
    slots = asyncio.Semaphore(AT_ONCE)

    async def settle(later: Domain) -> None:
        async with slots:
            with suppress(NotFoundError):  # removed meanwhile
                later = await verify_domain(ctx, later, on_step=on_step)
                if later.covered_by and later.has_proof_in_place:  # that checked its wildcard alone
                    await check_holders(ctx, later, on_step)
                    on_step(await ctx.db.write(_settle_covered, ctx, later.id))

    # One that has been told why it fails is re-checked soon anyway.
    untold = (d for d in await ctx.db.read(later_holders) if d.failure_code is None)
    await asyncio.gather(*map(settle, untold))


def _settle_covered(tx: Connection, ctx: Context, domain_id: str) -> Step:
    domain, now = lock_domain(tx, domain_id), ctx.clock.now()
    hit = Check(CheckResult(Method.DNS), now, (), Depth.FULL) if domain.covered_by else None
    [step] = keep_exclusive(tx, ctx.settings, now, [Step(domain, {}, evidence=hit)])
    if step.changes:
        record_steps(tx, now, [step])
    return step
