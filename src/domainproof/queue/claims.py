"""Which rows a worker leases next."""

import time
from collections import Counter, deque
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol

from sqlalchemy import Connection

from domainproof.queue.leases import EARLIEST, Lease, Queue
from domainproof.store.batches import AnyRow

_LOOK_EVERY_SECONDS = 0.5
_CURSOR_SECONDS = 3
_FEW_GROUPS = 16

Claimed = list[tuple[AnyRow, str]]  # each row with its group


class Claims(Protocol):
    @property
    def wanting(self) -> Collection[str]:
        """The groups that had rows waiting at the last look."""

    def look(self, tx: Connection, now: datetime) -> bool:
        """Say whether anything waits, without writing: an idle worker takes no lock."""

    def take(
        self,
        tx: Connection,
        lease: Lease,
        now: datetime,
        free: int,
        running: Counter[str],
        share: int | None = None,
    ) -> Claimed:
        """Lease up to `free` rows. `running` counts each group's slots, which may not pass `share`."""


class FairClaims:
    """Due rows, from each waiting group in turn. With `due_by`, only those that were due by then."""

    def __init__(self, queue: Queue, slots_per_group: int, due_by: datetime | None = None) -> None:
        self._queue = queue
        self._slots_per_group = slots_per_group
        self._due_by = due_by
        self._round_robin: deque[str] = deque()
        self._look_again_at = 0.0
        self._cursors: dict[str, datetime] = {}
        self._cursors_expire = 0.0

    @property
    def wanting(self) -> Collection[str]:
        return self._round_robin

    def close(self, due_by: datetime) -> None:
        """From here on, take only rows that were due by then."""
        self._due_by = due_by

    def look(self, tx: Connection, now: datetime) -> bool:
        if not self._round_robin or time.monotonic() > self._look_again_at:
            began = time.monotonic()
            waiting = self._queue.waiting_groups(tx, now, self._latest_due(now))
            keeping_their_place = filter(set(waiting).__contains__, self._round_robin)
            self._round_robin = deque(dict.fromkeys([*keeping_their_place, *waiting]))
            # Among very many groups a look is dear: give it a tenth of the time at most.
            self._look_again_at = began + max(_LOOK_EVERY_SECONDS, 10 * (time.monotonic() - began))
        return bool(self._round_robin)

    def take(
        self,
        tx: Connection,
        lease: Lease,
        now: datetime,
        free: int,
        running: Counter[str],
        share: int | None = None,
    ) -> Claimed:
        due_by, cap = self._latest_due(now), min(share or self._slots_per_group, self._slots_per_group)
        if len(self._round_robin) > max(_FEW_GROUPS, free // _FEW_GROUPS):
            return self._take_rounds(tx, lease, due_by, free, running.copy(), cap)
        return self._take_shares(tx, lease, due_by, free, running, cap)

    def _latest_due(self, now: datetime) -> datetime:
        """After the clock is set back, each finished row would fall due again before `due_by`."""
        return min(self._due_by or now, now)

    def _take_shares(
        self, tx: Connection, lease: Lease, due_by: datetime, free: int, running: Counter[str], cap: int
    ) -> Claimed:
        """A statement for each group."""
        claimed: Claimed = []
        for groups_left in range(len(self._round_robin), 0, -1):
            if len(claimed) == free:
                break
            group = self._round_robin.popleft()
            share = min(max((free - len(claimed)) // groups_left, 1), cap - running[group])
            rows = self._take_share(tx, lease, due_by, group, share) if share > 0 else ()
            claimed += [(row, group) for row in rows]
            if len(rows) >= share:
                self._round_robin.append(group)
        return claimed

    def _take_share(
        self, tx: Connection, lease: Lease, due_by: datetime, group: str, share: int
    ) -> Sequence[AnyRow]:
        """Go on from the group's last share: thousands of rows before it may be leased to silent hosts.

        A row that comes free behind the cursor waits until that expires, or until nothing lies beyond it.
        """
        if time.monotonic() > self._cursors_expire:
            self._cursors, self._cursors_expire = {}, time.monotonic() + _CURSOR_SECONDS
        cursor = self._cursors.pop(group, EARLIEST)
        rows = self._queue.claim_due(tx, lease, due_by, group, share, cursor)
        if len(rows) == share:
            self._cursors[group] = self._queue.latest_due(rows)
        return rows

    def _take_rounds(
        self, tx: Connection, lease: Lease, due_by: datetime, free: int, running: Counter[str], cap: int
    ) -> Claimed:
        """One row of each group at a time, which takes fewer statements when the shares are small."""
        claimed: Claimed = []
        full = []
        while self._round_robin and len(claimed) < free:
            groups = [
                self._round_robin.popleft() for _ in range(min(len(self._round_robin), free - len(claimed)))
            ]
            full += [group for group in groups if running[group] >= cap]
            groups = [group for group in groups if running[group] < cap]
            taken = self._queue.claim_one_each(tx, lease, due_by, groups)
            claimed += taken
            running.update(group for _, group in taken)
            self._round_robin.extend(group for _, group in taken)
            if len(self._round_robin) <= _FEW_GROUPS:
                claimed += self._take_shares(tx, lease, due_by, free - len(claimed), running, cap)
                break
        self._round_robin.extend(full)
        return claimed


class SweepingClaims:
    """Every row once, due or not."""

    wanting = ()

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._after: str | None = ""

    def look(self, tx: Connection, now: datetime) -> bool:
        return self._after is not None

    def take(
        self,
        tx: Connection,
        lease: Lease,
        now: datetime,
        free: int,
        running: Counter[str],
        share: int | None = None,
    ) -> Claimed:
        if self._after is None:
            return []
        rows = self._queue.claim_following(tx, lease, self._after, free)
        self._after = max((row.id for row in rows), default=None)
        return [(row, "") for row in rows]
