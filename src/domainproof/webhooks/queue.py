"""The queue of deliveries, which passes over paused endpoints and leaves their rows as they are."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, or_, select

from domainproof.queue.leases import EARLIEST, LEASE, Lease, Queue
from domainproof.store.batches import AnyRow, is_among, keys
from domainproof.store.tables.webhooks import DeliveryLane, deliveries, endpoints
from domainproof.webhooks.deliveries import DELIVERY_COLUMNS

_PAUSED = select(endpoints.c.id).where(endpoints.c.paused_until > bindparam("now"))


class DeliveryQueue(Queue):
    def __init__(self, lane: DeliveryLane) -> None:
        self._in_lane = deliveries.c.lane == lane
        super().__init__(
            deliveries.c.next_attempt_at, deliveries.c.endpoint_id, self._in_lane, DELIVERY_COLUMNS
        )

    def waiting_groups(self, tx: Connection, now: datetime, due_by: datetime) -> list[str]:
        return _not_paused(tx, now, super().waiting_groups(tx, now, due_by))

    def waiting_since(self, tx: Connection, now: datetime) -> datetime | None:
        """What waited out a pause is late only from the end of that."""
        is_free = or_(deliveries.c.leased_until.is_(None), deliveries.c.leased_until < now)
        first_due = select(func.min(self.due_at)).where(self._in_lane, self.group == endpoints.c.id, is_free)
        query = select(first_due.scalar_subquery(), endpoints.c.paused_until)
        rows = tx.execute(
            query.where(is_among(endpoints.c.id, "ids")), {"ids": keys(self.waiting_groups(tx, now, now))}
        )
        return min((max(due, paused_until or due) for due, paused_until in rows if due), default=None)

    def claim_due(
        self,
        tx: Connection,
        lease: Lease,
        due_by: datetime,
        group: str,
        most: int,
        since: datetime = EARLIEST,
    ) -> Sequence[AnyRow]:
        is_open = _not_paused(tx, lease.until - LEASE, [group])
        return super().claim_due(tx, lease, due_by, group, most, since) if is_open else ()

    def claim_one_each(
        self, tx: Connection, lease: Lease, due_by: datetime, groups: Iterable[str]
    ) -> list[tuple[AnyRow, str]]:
        return super().claim_one_each(tx, lease, due_by, _not_paused(tx, lease.until - LEASE, list(groups)))


def _not_paused(tx: Connection, now: datetime, endpoint_ids: list[str]) -> list[str]:
    paused = set(tx.scalars(_PAUSED, {"now": now})) if endpoint_ids else ()
    return [endpoint_id for endpoint_id in endpoint_ids if endpoint_id not in paused]
