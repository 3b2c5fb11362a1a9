"""Chores that keep the webhook tables small, and their schedule right after a jump of the clock."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Delete, Update, and_, delete, or_, select, update

from domainproof.context import Context
from domainproof.queue.lanes import Chore
from domainproof.store.tables.webhooks import DeliveryLane, deliveries, events
from domainproof.webhooks.recording import PAUSE_AFTER_TIMEOUTS
from domainproof.webhooks.schedule import RETRY_GAPS

RETENTION = timedelta(days=30)
BATCH = 1000
_SLACK = 2 * PAUSE_AFTER_TIMEOUTS


def webhook_chores(ctx: Context) -> list[Chore]:
    return [
        Chore("far-off deliveries", timedelta(minutes=1), partial(_bring_forward, ctx)),
        Chore("webhook retention", timedelta(hours=1), partial(_forget_old, ctx)),
    ]


async def _forget_old(ctx: Context) -> None:
    """A pending delivery stays however old it is, and carries all that it needs of its event."""
    oldest = ctx.clock.now() - RETENTION
    await _in_batches(ctx, delete(deliveries), deliveries.c.id, deliveries.c.finished_at < oldest)
    await _in_batches(ctx, delete(events), events.c.id, events.c.created_at < oldest)


async def _bring_forward(ctx: Context) -> None:
    now = ctx.clock.now()
    await _in_batches(ctx, update(deliveries).values(next_attempt_at=now), deliveries.c.id, _too_far_off(now))


def _too_far_off(now: datetime) -> ColumnElement[bool]:
    due, soon = deliveries.c.next_attempt_at, now + _SLACK
    beyond_its_gap = (
        and_(deliveries.c.attempts == attempts, due > soon + gap)
        for attempts, gap in enumerate((timedelta(), *RETRY_GAPS))
    )
    return and_(deliveries.c.lane.in_(DeliveryLane), due > soon, or_(*beyond_its_gap))


async def _in_batches(
    ctx: Context, change: Update | Delete, key: Column[Any], matches: ColumnElement[bool]
) -> None:
    """Let other writers in between batches, and take no lock when nothing matches."""
    batch = select(key).where(matches).limit(BATCH)

    def apply(tx: Connection, ids: list[str]) -> None:
        tx.execute(change.where(key.in_(ids), matches))

    while ids := await ctx.db.read(lambda tx: list(tx.scalars(batch))):
        await ctx.db.write(apply, ids)
