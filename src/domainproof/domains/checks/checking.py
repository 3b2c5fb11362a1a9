"""Thorough checks of a stored domain, and the named check that a person or the API asks for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from time import monotonic

from sqlalchemy import Connection, update

from domainproof import metrics
from domainproof.context import Context
from domainproof.domains.checks.lifecycle import Check, Step, advance
from domainproof.domains.checks.recording import log_step, record_checks
from domainproof.domains.model import Domain
from domainproof.domains.registry import lock_domain
from domainproof.proofs.results import Code, Depth, Method
from domainproof.proofs.verifier import check_proof, parse_methods, recheck_proof
from domainproof.queue.leases import Lease
from domainproof.store.tables.domains import domains

_JUDGED_BY_THE_CLOCK = (Code.DNSSEC_BOGUS, Code.TLS_FAILED)
_WRONG_CLOCK = (
    "We cannot judge signatures or certificates, because our clock is wrong. The fault is on our side; the "
    "operator should set the clock."
)


async def verify_domain(
    ctx: Context, domain: Domain, methods: Sequence[Method] | None = None, *, decisive: bool = False
) -> Domain:
    """Check now, by these methods or all three, and return the domain as it then stands.

    A pending domain's schedule starts again. For a verified one this is a re-check; if `decisive`,
    an absence ends the verification at once. Raises NotFoundError if the domain was removed.
    """
    lease = Lease.starting(ctx.clock.now())
    before = await ctx.db.write(_take_over, domain.id, lease)
    try:
        check = await run_check(ctx, before, methods or tuple(Method), named=True, decisive=decisive)
    except BaseException:
        await ctx.db.write(_release, domain.id, lease)
        raise
    step = await ctx.db.write(_conclude, ctx, before, check, lease)
    log_step(step)
    return step.domain


async def run_check(
    ctx: Context, domain: Domain, methods: Sequence[Method], *, named: bool = False, decisive: bool = False
) -> Check:
    started_at, began = ctx.clock.now(), monotonic()
    network, depth, source = ctx.network, Depth.DIAGNOSE, domain.source
    if source is None:
        result = await check_proof(network, domain.proof, methods, depth)
        metrics.checks[result.method, result.code] += 1
        return Check(result, started_at, methods, depth, named=named)
    result = await recheck_proof(network, domain.proof, source, methods, depth)
    metrics.checks[result.method, result.code] += 1
    online = result.found or await network.resolver.is_online()
    check = Check(result, started_at, methods, depth, named=named, decisive=decisive, online=online)
    if advance(domain, check, ctx.settings, ctx.clock.now()).domain.is_verified:
        return check
    # Before a verification ends, every method gets its turn, and our network must have worked just now.
    if {source.method, *methods} != set(Method):
        result = await recheck_proof(network, domain.proof, source, tuple(Method), depth)
    if result.code in _JUDGED_BY_THE_CLOCK and await network.resolver.health.clock_is_wrong():
        return replace(check, result=replace(result, reason=_WRONG_CLOCK), online=False)
    return replace(check, result=result, online=result.found or await network.resolver.is_online(began))


def polling_methods(ctx: Context) -> tuple[Method, ...]:
    return parse_methods(ctx.settings.polling.methods)


def _take_over(tx: Connection, domain_id: str, lease: Lease) -> Domain:
    """Whatever background check is under way loses its lease, and its result is dropped."""
    domain = lock_domain(tx, domain_id)
    tx.execute(
        update(domains).where(domains.c.id == domain_id).values(lease_id=lease.id, leased_until=lease.until)
    )
    return domain


def _release(tx: Connection, domain_id: str, lease: Lease) -> None:
    ours = (domains.c.id == domain_id, domains.c.lease_id == lease.id)
    tx.execute(update(domains).where(*ours).values(lease_id=None, leased_until=None))


def _conclude(tx: Connection, ctx: Context, before: Domain, check: Check, lease: Lease) -> Step:
    current = lock_domain(tx, before.id)
    if _is_outdated(before, current, check):
        _release(tx, before.id, lease)
        return Step(current)
    # A background check that began meanwhile worked from the state that this one replaces.
    tx.execute(update(domains).where(domains.c.id == before.id).values(lease_id=None, leased_until=None))
    return record_checks(tx, ctx.settings, ctx.clock.now(), [(current, check)])[0]


def _is_outdated(before: Domain, current: Domain, check: Check) -> bool:
    """Overlapping named checks are settled by which began last, not by who holds the lease.

    Otherwise a steady stream of them would drop one another's results, and hold off a revocation.
    """
    if not check.result.found and current.source != before.source:
        return True  # it did not look where the proof has meanwhile been found
    if not _checked_since(before, current, check.started_at):
        return False
    # A later miss by another method does not refute a hit.
    refuted = current.is_verified or before.is_verified or current.failure_method == check.result.method
    return refuted or not check.result.found


def _checked_since(before: Domain, current: Domain, moment: datetime) -> bool:
    latest = current.last_checked_at
    return latest is not None and latest != before.last_checked_at and latest > moment
