"""How many domains are in each state, and which need someone."""

from sqlalchemy import Connection, func, select

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.model import SELECT_DOMAINS, Domain
from domainproof.domains.states import State
from domainproof.store.paging import Page, fetch_page
from domainproof.store.tables.domains import domains
from domainproof.store.tables.organizations import organizations


def read_census(tx: Connection, org_id: str | None = None) -> dict[State, int]:
    """Of one organization, or all. The pending, often by far the most, are what is left of the counter."""
    total = select(func.coalesce(func.sum(organizations.c.domain_count), 0))
    counted = select(func.count()).select_from(domains)
    if org_id:
        total, counted = total.where(organizations.c.id == org_id), counted.where(domains.c.org_id == org_id)
    states = [state for state in State if state is not State.PENDING]
    queries = [total, *(counted.where(domains.c.state == state.value) for state in states)]
    everything, *counts = tx.execute(select(*(query.scalar_subquery() for query in queries))).one()
    return {State.PENDING: everything - sum(counts), **dict(zip(states, counts, strict=True))}


@needs(Right.READ_DOMAINS)
async def count_states(ctx: Context, actor: Actor, *, all_orgs: bool = False) -> dict[State, int]:
    return await ctx.db.read(read_census, _chosen_org(actor, all_orgs))


@needs(Right.READ_DOMAINS)
async def list_in_state(
    ctx: Context, actor: Actor, state: State, *, all_orgs: bool = False, cursor: str | None = None
) -> Page[Domain]:
    query = SELECT_DOMAINS.where(domains.c.state == state.value)
    if org_id := _chosen_org(actor, all_orgs):
        query = query.where(domains.c.org_id == org_id)
    return await ctx.db.read(
        lambda tx: fetch_page(tx, query, domains.c.id, Domain._make, limit=1000, cursor=cursor)
    )


@needs(Right.READ_DOMAINS)
async def count_overdue(ctx: Context, actor: Actor, *, all_orgs: bool = False) -> int:
    """Verified domains that have missed a whole interval of re-checks, so that their state is old."""
    long_ago = ctx.clock.now() - ctx.settings.recheck.interval
    query = select(func.count()).where(domains.c.status == "verified", domains.c.next_check_at < long_ago)
    if org_id := _chosen_org(actor, all_orgs):
        query = query.where(domains.c.org_id == org_id)
    return await ctx.db.read(lambda tx: tx.execute(query).scalar_one())


def _chosen_org(actor: Actor, all_orgs: bool) -> str | None:
    if all_orgs:
        actor.require(Right.LIST_ORGS)
    return None if all_orgs else actor.org_id
