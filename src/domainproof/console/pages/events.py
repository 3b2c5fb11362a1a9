"""The events that webhooks and `GET /events` carry."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.visit import Visit
from domainproof.events.reading import list_latest_events
from domainproof.events.types import EventType

pages = Pages()

PAGE_SIZE = 50
_TYPES = {kind.value: kind for kind in EventType}


@pages.get("/console/events", needs=Right.READ_DOMAINS)
async def events_page(visit: Visit) -> Response:
    kind = _TYPES.get(visit.query("type"))
    page = await list_latest_events(
        visit.ctx, visit.actor, kind, limit=PAGE_SIZE, cursor=visit.query("after")
    )
    return await visit.page("events.html", page=page, kind=kind, types=_TYPES)
