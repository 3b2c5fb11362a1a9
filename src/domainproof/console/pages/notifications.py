"""The notification feed."""

from starlette.responses import Response

from domainproof.console.routing import Pages
from domainproof.console.visit import Visit
from domainproof.events.feed import list_notifications, mark_read

pages = Pages()


@pages.get("/console/notifications", role="member")
async def feed_page(visit: Visit) -> Response:
    feed = await list_notifications(visit.ctx, visit.actor)
    return await visit.page("notifications.html", notifications=feed.items)


@pages.post("/console/notifications/read", role="member", on=feed_page)
async def mark_all_read(visit: Visit) -> Response:
    await mark_read(visit.ctx, visit.actor, through=visit.text("through"))
    return visit.back()
