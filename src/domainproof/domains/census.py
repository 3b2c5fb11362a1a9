"""How many domains are in each state."""

from sqlalchemy import Connection, func, select

from domainproof.actors import ALL_ORGS, Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.states import State
from domainproof.domains.wildcards.showing import COVERED_STATE, read_doubt
from domainproof.events.audience import owned_by
from domainproof.store.tables.domains import domains
from domainproof.store.tables.organizations import organizations


def read_census(tx: Connection, org_id: str = ALL_ORGS) -> dict[State, int]:
    """Of one organization, or all. The pending, often by far the most, are what is left of the counter."""
    total = select(func.coalesce(func.sum(organizations.c.domain_count), 0))
    counted = select(func.count()).select_from(domains)
    if org_id != ALL_ORGS:
        total, counted = total.where(organizations.c.id == org_id), counted.where(domains.c.org_id == org_id)
    states = [state for state in State if state is not State.PENDING]
    queries = [total, *(counted.where(domains.c.state == state.value) for state in states)]
    everything, *counts = tx.execute(select(*(query.scalar_subquery() for query in queries))).one()
    census = {State.PENDING: everything - sum(counts), **dict(zip(states, counts, strict=True))}
    if doubt := read_doubt(tx, org_id):
        covered = select(COVERED_STATE.label("state")).where(doubt.hosts).subquery()
        for state, count in tx.execute(select(covered.c.state, func.count()).group_by(covered.c.state)):
            census[State.VERIFIED] -= count
            census[State(state)] += count
    return census


@needs(Right.READ_DOMAINS)
async def count_states(ctx: Context, actor: Actor) -> dict[State, int]:
    return await ctx.db.read(read_census, actor.org_id)


@needs(Right.READ_DOMAINS)
async def count_overdue(ctx: Context, actor: Actor) -> int:
    """Verified domains that have missed a whole interval of re-checks, so that their state is old."""
    long_ago = ctx.clock.now() - ctx.settings.recheck.interval
    query = select(func.count()).where(
        owned_by(actor, domains), domains.c.status == "verified", domains.c.next_check_at < long_ago
    )
    return await ctx.db.read(lambda tx: tx.execute(query).scalar_one())
