"""Deletes old runs, if the operator has set `runs.keep`."""

from datetime import timedelta

from sqlalchemy import delete

from domainproof.context import Context
from domainproof.queue.lanes import Chore, change_in_batches
from domainproof.store.tables.runs import runs


def run_retention_chore(ctx: Context) -> Chore:
    """Open runs stay, and so do the findings of those that go."""

    async def forget_old() -> None:
        if keep := ctx.settings.runs.keep:
            await change_in_batches(ctx.db, delete(runs), runs.c.ended_at < ctx.clock.now() - keep)

    return Chore("run retention", timedelta(hours=1), forget_old)
