"""Deletes old runs, if the operator has set `runs.keep`."""

from datetime import timedelta

from sqlalchemy import and_, delete, exists, select

from domainproof.context import Context
from domainproof.queue.lanes import Chore, change_in_batches
from domainproof.store.tables.domains import domains
from domainproof.store.tables.runs import findings, run_findings, runs

_AT_ONCE = 5  # each takes up to 10,000 rows of findings along, while other writers wait


def run_retention_chore(ctx: Context) -> Chore:
    """Open runs stay, and so do a domain's findings. Those of a removed domain go with their last run."""
    is_forgotten = and_(
        ~exists().where(domains.c.id == findings.c.domain_id),
        ~exists().where(run_findings.c.finding_id == findings.c.id),
    )

    async def forget_old() -> None:
        if keep := ctx.settings.runs.keep:
            old = select(runs.c.id).where(runs.c.ended_at < ctx.clock.now() - keep)
            oldest = old.order_by(runs.c.ended_at).limit(_AT_ONCE).correlate(None)
            await change_in_batches(ctx.db, delete(runs), runs.c.id.in_(oldest))
            await change_in_batches(ctx.db, delete(findings), is_forgotten)

    return Chore("run retention", timedelta(hours=1), forget_old)
