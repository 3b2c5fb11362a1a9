"""Events for those who poll instead of taking webhooks and for people, and how long they are kept."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete, exists, select, true

from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.events.audience import owned_by
from domainproof.events.positions import number_events, raise_floor, read_extent
from domainproof.events.recording import event_json
from domainproof.events.types import EventType
from domainproof.queue.lanes import change_in_batches
from domainproof.store.batches import AnyRow
from domainproof.store.paging import Page, fetch_page
from domainproof.store.tables.webhooks import events

MOST_EVENTS = 1000  # in one page
_ABOUT_SCOPES = [kind for kind in EventType if kind.startswith(("run.", "finding."))]


class Event(NamedTuple):
    id: str
    type: str
    org_id: str
    data: dict[str, Any]
    created_at: datetime

    def to_json(self) -> dict[str, Any]:
        return event_json(*self)


class EventPage(NamedTuple):
    events: list[dict[str, Any]]
    next_cursor: str
    has_more: bool


@needs(Right.READ_DOMAINS)
async def list_events(
    ctx: Context, actor: Actor, *, cursor: str | None = None, limit: int = MOST_EVENTS
) -> EventPage:
    """Oldest first. Raises GoneError for a cursor from which it could not go on without a gap."""
    query = _readable_by(actor).order_by(events.c.position).limit(limit + 1)

    def read(tx: Connection) -> EventPage | None:
        extent = read_extent(tx)
        after = extent.floor if cursor is None else extent.position_of(cursor)
        rows = tx.execute(query.where(events.c.position > after, events.c.position <= extent.head)).all()
        if read_extent(tx).floor != extent.floor:
            return None  # old events were dropped meanwhile, perhaps some of these
        page, has_more = rows[:limit], len(rows) > limit
        return EventPage(
            [event_json(row.id, row.type, row.org_id, row.data, row.created_at) for row in page],
            extent.cursor_at(page[-1].position if has_more else extent.head),
            has_more,
        )

    await number_events(ctx)
    while (found := await ctx.db.read(read)) is None:
        pass
    return found


@needs(Right.READ_DOMAINS)
async def list_latest_events(
    ctx: Context, actor: Actor, kind: EventType | None = None, *, limit: int, cursor: str | None = None
) -> Page[Event]:
    """Newest first, for people. Paging back may miss an event that was committed late."""
    query = _readable_by(actor).where(events.c.type == kind if kind else true())

    def event(row: AnyRow) -> Event:
        return Event(row.id, row.type, row.org_id, row.data, row.created_at)

    return await ctx.db.search(
        lambda tx: fetch_page(tx, query, events.c.id, event, limit=limit, cursor=cursor, descending=True)
    )


def _readable_by(actor: Actor) -> Select[*tuple[Any, ...]]:
    query = select(events).where(owned_by(actor, events))
    if Right.READ_SCOPES.scope in actor.scopes:
        return query
    return query.where(events.c.type.not_in(_ABOUT_SCOPES))


async def forget_events(ctx: Context, oldest: datetime) -> None:
    """Drop those from before `oldest`, and remember that cursors before them lead nowhere."""
    if await ctx.db.read(lambda tx: tx.scalar(select(exists().where(events.c.created_at < oldest)))):
        await number_events(ctx)
        floor = await ctx.db.write(raise_floor, oldest)
        await change_in_batches(ctx.db, delete(events), events.c.position <= floor)
