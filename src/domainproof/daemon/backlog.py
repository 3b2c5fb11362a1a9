"""How far each lane is behind."""

from datetime import timedelta

from sqlalchemy import Connection

from domainproof.context import Context
from domainproof.daemon.duties import all_lanes


def read_lags(tx: Connection, ctx: Context) -> dict[str, timedelta]:
    """For each lane, how long its oldest due row has waited for a worker of any process."""
    now = ctx.clock.now()
    return {lane.name: now - (lane.queue.waiting_since(tx, now) or now) for lane in all_lanes(ctx)}
