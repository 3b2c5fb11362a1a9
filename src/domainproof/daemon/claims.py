"""Which rows a worker leases next."""

import time
from collections import Counter, deque
from datetime import datetime
from typing import Protocol

from sqlalchemy import Connection

from domainproof.store.leases import AnyRow, Lease, Queue

_ROTA_SECONDS = 0.5

Claimed = list[tuple[AnyRow, str]]  # each row with its group


class Claims(Protocol):
    def look(self, tx: Connection, now: datetime) -> bool:
        """Say whether anything waits, without writing: an idle worker takes no lock."""

    def take(self, tx: Connection, lease: Lease, now: datetime, free: int, running: Counter[str]) -> Claimed:
        """Lease up to `free` rows. `running` counts the slots that each group holds."""


class FairClaims:
    """Due rows, from each waiting group in turn. With `due_by`, only those that were due by then."""

    def __init__(self, queue: Queue, slots_per_group: int, due_by: datetime | None = None) -> None:
        self._queue = queue
        self._slots_per_group = slots_per_group
        self._due_by = due_by
        self._rota: deque[str] = deque()
        self._looked_at = 0.0

    def look(self, tx: Connection, now: datetime) -> bool:
        if not self._rota or time.monotonic() - self._looked_at > _ROTA_SECONDS:
            known = set(self._rota)
            waiting = self._queue.waiting_groups(tx, now, self._due_by or now)
            self._rota.extend(group for group in waiting if group not in known)
            self._looked_at = time.monotonic()
        return bool(self._rota)

    def take(self, tx: Connection, lease: Lease, now: datetime, free: int, running: Counter[str]) -> Claimed:
        claimed: Claimed = []
        for groups_left in range(len(self._rota), 0, -1):
            if len(claimed) == free:
                break
            group = self._rota.popleft()
            share = min(max((free - len(claimed)) // groups_left, 1), self._slots_per_group - running[group])
            rows = self._queue.claim_due(tx, lease, self._due_by or now, group, share) if share > 0 else ()
            claimed += [(row, group) for row in rows]
            if len(rows) >= share:
                self._rota.append(group)
        return claimed


class SweepingClaims:
    """Every row once, due or not."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._after: str | None = ""

    def look(self, tx: Connection, now: datetime) -> bool:
        return self._after is not None

    def take(self, tx: Connection, lease: Lease, now: datetime, free: int, running: Counter[str]) -> Claimed:
        if self._after is None:
            return []
        rows = self._queue.claim_following(tx, lease, self._after, free)
        self._after = max((row.id for row in rows), default=None)
        return [(row, "") for row in rows]
