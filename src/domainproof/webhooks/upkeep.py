"""Keeps the webhook tables small."""

from datetime import timedelta

from sqlalchemy import delete

from domainproof.context import Context
from domainproof.events.reading import forget_events
from domainproof.queue.lanes import Chore, change_in_batches
from domainproof.store.tables.webhooks import deliveries

RETENTION = timedelta(days=30)


def retention_chore(ctx: Context) -> Chore:
    """A pending delivery stays however old it is, and carries all that it needs of its event."""

    async def forget_old() -> None:
        oldest = ctx.clock.now() - RETENTION
        await change_in_batches(ctx.db, delete(deliveries), deliveries.c.finished_at < oldest)
        await forget_events(ctx, oldest)

    return Chore("webhook retention", timedelta(hours=1), forget_old)
