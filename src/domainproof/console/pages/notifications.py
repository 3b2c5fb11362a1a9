"""The notification feed."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.routing import Pages
from domainproof.console.visit import Visit
from domainproof.events.feed import list_notifications, mark_read

pages = Pages()


@pages.get("/console/notifications", needs=Right.AS_MEMBER)
async def feed_page(visit: Visit) -> Response:
    feed = await list_notifications(visit.ctx, visit.actor)
    return await visit.page("notifications.html", notifications=feed.items)


@pages.post("/console/notifications/read", needs=Right.AS_MEMBER, on=feed_page)
async def mark_all_read(visit: Visit) -> Response:
    await mark_read(visit.ctx, visit.actor, through=visit.text("through"))
    return visit.back()
