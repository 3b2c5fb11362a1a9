"""Reads runs as they stand now, so that nobody has to wait for background work to learn of a stop."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, select, true, update

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.domains.registry import own_domain
from domainproof.errors import UnavailableError
from domainproof.runs.endings import expire_if_due
from domainproof.runs.gate import MAX_OPEN_RUNS
from domainproof.runs.model import SELECT_RUNS, Run, RunDetails, RunStatus, Stop, read_run, reread_run
from domainproof.runs.standing import cause_to_stop
from domainproof.store.paging import Page, fetch_page
from domainproof.store.tables.runs import run_domains, runs


@needs(Right.READ_SCOPES)
async def get_run(ctx: Context, actor: Actor, run_id: str) -> RunDetails:
    return await review_run(ctx, actor.org_id, run_id)


async def review_run(ctx: Context, org_id: str, run_id: str, known: RunDetails | None = None) -> RunDetails:
    """A run that has lost its permission becomes `stopping` for good, even if the cause goes away.

    An earlier reading, as `known`, spares reading the manifest and the evidence again.
    """

    def look(tx: Connection) -> tuple[RunDetails, Stop | None]:
        allowed = reread_run(tx, known) if known else read_run(tx, org_id, run_id)
        return allowed, None if allowed.run.must_stop else cause_to_stop(tx, ctx, allowed)

    allowed, stop = await ctx.db.read(look)
    if not stop and (allowed.run.ended_at or ctx.clock.now() < allowed.run.expires_at):
        return allowed
    try:
        return await ctx.db.write(_settle, ctx, org_id, run_id, stop)
    except UnavailableError:
        if not stop:
            raise
        # The scanner must hear of it even while the disk is full.
        return allowed._replace(run=allowed.run._replace(**_stopping(stop)))


@needs(Right.READ_SCOPES)
async def list_runs(
    ctx: Context,
    actor: Actor,
    *,
    scope_id: str | None = None,
    status: RunStatus | None = None,
    limit: int | None = None,
    cursor: str | None = None,
) -> Page[Run]:
    """Newest first."""
    of_scope = true() if scope_id is None else runs.c.scope_id == scope_id
    return await _page(ctx, actor.org_id, of_scope, status, limit, cursor)


@needs(Right.READ_DOMAINS)
async def list_domain_runs(
    ctx: Context, actor: Actor, domain_id: str, *, limit: int | None = None, cursor: str | None = None
) -> Page[Run]:
    """Those that were allowed to test the domain, newest first."""
    domain = await own_domain(ctx, actor, domain_id)
    covering = select(run_domains.c.run_id).where(run_domains.c.domain_id == domain.id)
    return await _page(ctx, actor.org_id, runs.c.id.in_(covering), None, limit, cursor)


async def _page(
    ctx: Context,
    org_id: str,
    where: ColumnElement[bool],
    status: RunStatus | None,
    limit: int | None,
    cursor: str | None,
) -> Page[Run]:
    matching = [runs.c.org_id == org_id, where]
    if cursor is None:  # once for a whole list, not again for each of its pages
        for run_id in await ctx.db.read(_due_for_review, matching, ctx.clock.now()):
            await review_run(ctx, org_id, run_id)
    query = SELECT_RUNS.where(*matching, *([runs.c.status == status] if status else []))
    return await ctx.db.read(
        lambda tx: fetch_page(tx, query, runs.c.id, Run._make, limit=limit, cursor=cursor, descending=True)
    )


def _due_for_review(tx: Connection, matching: list[ColumnElement[bool]], now: datetime) -> set[str]:
    """The expired runs, and as many open ones as a scope can have. Background work reviews the rest."""
    still_open = select(runs.c.id).where(*matching, runs.c.review_at.is_not(None))
    newest = still_open.order_by(runs.c.id.desc()).limit(MAX_OPEN_RUNS)
    return {*tx.scalars(still_open.where(runs.c.expires_at <= now)), *tx.scalars(newest)}


def _settle(tx: Connection, ctx: Context, org_id: str, run_id: str, stop: Stop | None) -> RunDetails:
    allowed = expire_if_due(tx, ctx, read_run(tx, org_id, run_id, lock=True))
    if allowed.run.must_stop or not stop:
        return allowed
    tx.execute(update(runs).where(runs.c.id == run_id).values(_stopping(stop)))
    return read_run(tx, org_id, run_id)


def _stopping(stop: Stop) -> dict[str, Any]:
    return {"status": "stopping", "stop_code": stop.code, "stop_reason": stop.reason}
