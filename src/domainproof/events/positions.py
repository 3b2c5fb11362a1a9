"""The order in which events are read, and the cursors that mark a place in it.

Transactions commit in another order than they take ids, so a reader who went by id would pass an event that
is not yet visible. An event therefore gets its position only after its commit, from whoever next needs it.
Numbering holds a lock, so no position becomes visible before a lower one. Writers never wait for that lock.
"""

import json
import re
import secrets
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select, update

from domainproof.context import Context
from domainproof.errors import GoneError, InvalidInputError
from domainproof.queue.lanes import CHORE_BATCH
from domainproof.store.batches import update_each
from domainproof.store.database import upsert
from domainproof.store.tables.installation import installation
from domainproof.store.tables.webhooks import events

_ROW = "event_positions"
_IS_ROW = installation.c.name == _ROW
_UNNUMBERED = events.c.position.is_(None)
_CURSOR = re.compile(r"cur_([0-9a-f]{12})([0-9a-f]{15})")


class Extent(NamedTuple):
    """The events that can be read have positions above `floor`, and up to `head`."""

    epoch: str  # changes when a backup is restored
    floor: int = 0
    head: int = 0

    def cursor_at(self, position: int) -> str:
        return f"cur_{self.epoch}{position:015x}"

    def position_of(self, cursor: str) -> int:
        """Raises GoneError unless every event that came after the cursor is still here."""
        if not (parts := _CURSOR.fullmatch(cursor)):
            raise InvalidInputError("cursor must be the next_cursor of earlier events, or be left out.")
        position = int(parts[2], 16)
        if parts[1] != self.epoch or position > self.head:
            raise _expired("is from before a backup was restored, or from another installation")
        if position < self.floor:
            raise _expired("is so old that events after it are no longer kept")
        return position


async def number_events(ctx: Context) -> None:
    """Give a position to each event that is committed by now."""
    is_due = select(exists().where(_UNNUMBERED) | ~exists().where(_IS_ROW))
    if await ctx.db.read(lambda tx: tx.scalar(is_due)):
        while await ctx.db.write(_number_batch, ctx.clock.now()) == CHORE_BATCH:
            pass


def read_extent(tx: Connection) -> Extent:
    """There is one once `number_events` has run."""
    return Extent(**json.loads(tx.execute(select(installation.c.value).where(_IS_ROW)).scalar_one()))


def raise_floor(tx: Connection, oldest: datetime) -> int:
    """Put the events before the first one made since `oldest` out of reach, and return the new floor."""
    extent = _lock_extent(tx)
    kept = select(events.c.position).where(events.c.position > extent.floor, events.c.created_at >= oldest)
    first_kept = tx.scalar(kept.order_by(events.c.position).limit(1)) or extent.head + 1
    last_old = tx.scalar(select(func.max(events.c.position)).where(events.c.position < first_kept))
    floor = max(extent.floor, last_old or 0)
    _store(tx, extent._replace(floor=floor))
    return floor


def end_cursors(tx: Connection) -> None:
    """After a restore, readers have heard of things that are no longer so, and must be told."""
    if tx.scalar(select(exists().where(_IS_ROW))):
        _store(tx, _lock_extent(tx)._replace(epoch=_new_epoch()))


def _number_batch(tx: Connection, now: datetime) -> int:
    extent = _lock_extent(tx)
    ids = tx.scalars(select(events.c.id).where(_UNNUMBERED).order_by(events.c.id).limit(CHORE_BATCH)).all()
    if ids:
        # Positions keep up with the clock, so a database put back by other tools gives none out twice.
        first = max(extent.head + 1, int(now.timestamp() * 1_000_000))
        update_each(tx, [events.c.position, events.c.id], list(enumerate(ids, first)))
        _store(tx, extent._replace(head=first + len(ids) - 1))
    return len(ids)


def _lock_extent(tx: Connection) -> Extent:
    first = upsert(tx, installation).values(name=_ROW, value=json.dumps({"epoch": _new_epoch()}))
    tx.execute(first.on_conflict_do_update(index_elements=["name"], set_={"value": installation.c.value}))
    return read_extent(tx)


def _store(tx: Connection, extent: Extent) -> None:
    tx.execute(update(installation).where(_IS_ROW).values(value=json.dumps(extent._asdict())))


def _new_epoch() -> str:
    return secrets.token_hex(6)


def _expired(why: str) -> GoneError:
    return GoneError(
        f"This cursor {why}. Read your domains again, and go on without a cursor.", code="cursor_expired"
    )
