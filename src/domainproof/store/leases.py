"""The database as a queue: rows fall due, and a worker leases them so that no other does them too."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    Update,
    bindparam,
    exists,
    or_,
    select,
    true,
    update,
)

from domainproof.store.tables.columns import Timestamp

# Short, so that a killed worker's rows resume within a minute. A live worker renews what it holds.
LEASE = timedelta(seconds=40)
_GLANCE = 256

AnyRow = Row[*tuple[Any, ...]]


class Lease(NamedTuple):
    id: str
    until: datetime

    @classmethod
    def starting(cls, now: datetime) -> "Lease":
        return cls(secrets.token_hex(8), now + LEASE)


class Queue:
    """The rows of one table that meet `where`. The table needs an `id` and `lease_columns()`.

    Workers share their slots fairly among the values of `group`, a foreign key. Index both
    (`due_at`) and (`group`, `due_at`), each after the columns of `where`.
    """

    def __init__(
        self,
        due_at: Column[Any],
        group: Column[Any],
        where: ColumnElement[bool] | None = None,
        columns: Sequence[Column[Any]] = (),
    ) -> None:
        self.table = table = due_at.table
        self.due_at = due_at
        self.group = group
        self._where = true() if where is None else where
        self._columns = columns or tuple(table.columns)

        now = bindparam("now", type_=Timestamp)
        # A lease that ends further off than any is granted for dates from before the clock was set back.
        too_far = bindparam("too_far", type_=Timestamp)
        free = or_(table.c.leased_until.is_(None), table.c.leased_until < now, table.c.leased_until > too_far)
        ready = (self._where, due_at <= bindparam("due_by", type_=Timestamp), free)
        (groups,) = (key.column for key in group.foreign_keys)
        self._first_waiting = select(group).where(*ready).order_by(due_at).limit(_GLANCE)
        self._all_waiting = select(groups).where(exists().where(group == groups, *ready))
        self._claim_due = self._leasing(
            select(table.c.id)
            .where(group == bindparam("of_group"), *ready)
            .order_by(due_at)
            .limit(bindparam("most"))
            .with_for_update(skip_locked=True, key_share=True)
        )
        self._claim_following = self._leasing(
            select(table.c.id)
            .where(self._where, table.c.id > bindparam("after"))
            .order_by(table.c.id)
            .limit(bindparam("most"))
        )
        held = update(table).where(
            table.c.id.in_(bindparam("ids", expanding=True)),
            table.c.lease_id == bindparam("lease"),
            table.c.leased_until >= now,
        )
        self._renew = held.values(leased_until=bindparam("until"))
        self._release = held.values(lease_id=None, leased_until=None).returning(table.c.id)

    def waiting_groups(self, tx: Connection, now: datetime, due_by: datetime) -> list[str]:
        """Name every group with a row to lease. Costs one index probe while nothing is due."""
        moments = _moments(now, due_by)
        first = tx.scalars(self._first_waiting, moments).all()
        if len(first) < _GLANCE:
            return list(dict.fromkeys(first))
        return list(tx.scalars(self._all_waiting, moments))

    def waiting_since(self, tx: Connection, now: datetime) -> datetime | None:
        """When the longest-waiting row that nobody has leased fell due."""
        oldest = self._first_waiting.with_only_columns(self.due_at).limit(1)
        due: datetime | None = tx.scalar(oldest, _moments(now, now))
        return due

    def claim_due(
        self, tx: Connection, lease: Lease, due_by: datetime, group: str, most: int
    ) -> Sequence[AnyRow]:
        """Lease a group's longest-waiting rows."""
        values = {"lease": lease.id, "until": lease.until, "of_group": group, "most": most}
        return tx.execute(self._claim_due, values | _moments(lease.until - LEASE, due_by)).all()

    def claim_following(self, tx: Connection, lease: Lease, after: str, most: int) -> Sequence[AnyRow]:
        """Lease the next rows by id, due or not, taking over any lease on them."""
        values = {"lease": lease.id, "until": lease.until, "after": after, "most": most}
        return tx.execute(self._claim_following, values).all()

    def renew(self, tx: Connection, now: datetime, held: Iterable[tuple[str, str]]) -> None:
        """Extend these (lease id, row id) pairs, unless they have passed or were taken over."""
        for lease_id, ids in _by_lease(held).items():
            tx.execute(self._renew, {"ids": ids, "lease": lease_id, "now": now, "until": now + LEASE})

    def release(self, tx: Connection, now: datetime, held: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
        """End these (lease id, row id) pairs. Return those still ours, whose rows stay locked in `tx`."""
        return {
            (lease_id, row_id)
            for lease_id, ids in _by_lease(held).items()
            for row_id in tx.scalars(self._release, {"ids": ids, "lease": lease_id, "now": now})
        }

    def _leasing(self, chosen: Select[Any]) -> Update:
        # Materialized, or PostgreSQL may run the choice more than once and lease past its limit.
        ids = chosen.cte("chosen").prefix_with("MATERIALIZED", dialect="postgresql")
        return (
            update(self.table)
            .where(self.table.c.id.in_(select(ids.c.id)))
            .values(lease_id=bindparam("lease"), leased_until=bindparam("until"))
            .returning(*self._columns)
        )


def _moments(now: datetime, due_by: datetime) -> dict[str, Any]:
    return {"now": now, "due_by": due_by, "too_far": now + 2 * LEASE}


def _by_lease(held: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for lease_id, row_id in held:
        ids[lease_id].append(row_id)
    return ids
