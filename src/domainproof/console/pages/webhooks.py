"""Webhook endpoints and their deliveries."""

from starlette.responses import Response

from domainproof.actors import Right
from domainproof.console.flash import Flash
from domainproof.console.routing import Pages
from domainproof.console.site import with_query
from domainproof.console.visit import Visit
from domainproof.console.wording import delivery_fault
from domainproof.events.types import EventType
from domainproof.webhooks import deliveries, endpoints
from domainproof.webhooks.model import Delivery, EndpointWithSecret

pages = Pages()


@pages.get("/console/webhooks", needs=Right.MANAGE_WEBHOOKS)
async def endpoints_page(visit: Visit) -> Response:
    return await visit.page(
        "webhooks.html",
        endpoints=await endpoints.list_endpoints(visit.ctx, visit.actor),
        event_types=list(EventType),
        most=endpoints.MAX_ENDPOINTS,
    )


@pages.get("/console/webhooks/{endpoint_id}", needs=Right.MANAGE_WEBHOOKS)
async def endpoint_page(
    visit: Visit, endpoint_id: str, secret: str | None = None, at_stake: int = 0
) -> Response:
    endpoint = await endpoints.get_endpoint(visit.ctx, visit.actor, endpoint_id)
    return await visit.page(
        "webhook.html",
        endpoint=endpoint,
        revision=endpoint.revision,
        doubles=await endpoints.list_doubles(visit.ctx, visit.actor, endpoint),
        at_stake=at_stake,
        deliveries=await deliveries.list_deliveries(visit.ctx, visit.actor, endpoint_id),
        event_types=list(EventType),
        log_length=deliveries.LOG_LENGTH,
        secret=secret,
    )


@pages.post("/console/webhooks", needs=Right.MANAGE_WEBHOOKS, on=endpoints_page)
async def add(visit: Visit) -> Response:
    made = await endpoints.add_endpoint(visit.ctx, visit.actor, visit.text("url"), visit.texts("events"))
    return await _show_secret(visit, made)


@pages.post("/console/webhooks/{endpoint_id}", needs=Right.MANAGE_WEBHOOKS, on=endpoint_page)
async def edit(visit: Visit, endpoint_id: str) -> Response:
    await _save(visit, endpoint_id)
    return visit.back(Flash("The endpoint is saved."))


@pages.post("/console/webhooks/{endpoint_id}/enabled", needs=Right.MANAGE_WEBHOOKS, on=endpoint_page)
async def switch(visit: Visit, endpoint_id: str) -> Response:
    enabled = visit.text("enabled") == "true"
    must_ask = not (enabled or visit.text("drop"))
    if must_ask and (pending := await deliveries.count_pending(visit.ctx, visit.actor, endpoint_id)):
        return await endpoint_page(visit, endpoint_id, at_stake=pending)
    await endpoints.set_enabled(visit.ctx, visit.actor, endpoint_id, enabled=enabled)
    return visit.back(Flash(f"The endpoint is {'enabled' if enabled else 'disabled'}."))


@pages.post("/console/webhooks/{endpoint_id}/rotate", needs=Right.MANAGE_WEBHOOKS, on=endpoint_page)
async def rotate(visit: Visit, endpoint_id: str) -> Response:
    return await _show_secret(visit, await endpoints.rotate_secret(visit.ctx, visit.actor, endpoint_id))


@pages.post("/console/webhooks/{endpoint_id}/test", needs=Right.MANAGE_WEBHOOKS, on=endpoint_page)
async def send_test(visit: Visit, endpoint_id: str) -> Response:
    if "url" in visit.form:
        await _save(visit, endpoint_id)
    return _show_delivery(visit, await deliveries.send_test_event(visit.ctx, visit.actor, endpoint_id))


@pages.post(
    "/console/webhooks/{endpoint_id}/deliveries/{delivery_id}/redeliver",
    needs=Right.MANAGE_WEBHOOKS,
    on=endpoint_page,
)
async def redeliver(visit: Visit, endpoint_id: str, delivery_id: str) -> Response:
    await endpoints.get_endpoint(visit.ctx, visit.actor, endpoint_id)
    return _show_delivery(visit, await deliveries.redeliver(visit.ctx, visit.actor, delivery_id))


@pages.post("/console/webhooks/{endpoint_id}/remove", needs=Right.MANAGE_WEBHOOKS, on=endpoint_page)
async def remove(visit: Visit, endpoint_id: str) -> Response:
    await endpoints.remove_endpoint(visit.ctx, visit.actor, endpoint_id)
    return visit.redirect("/console/webhooks", Flash("The endpoint is removed."))


async def _save(visit: Visit, endpoint_id: str) -> None:
    await endpoints.edit_endpoint(
        visit.ctx,
        visit.actor,
        endpoint_id,
        url=visit.text("url"),
        event_types=visit.texts("events"),
        seen=visit.text("revision"),
    )


async def _show_secret(visit: Visit, made: EndpointWithSecret) -> Response:
    visit.address = f"/console/webhooks/{made.endpoint.id}"
    return await endpoint_page(visit, made.endpoint.id, made.secret)


def _show_delivery(visit: Visit, sent: Delivery) -> Response:
    outcome = Flash(f"Delivered: the receiver answered {sent.response_status}.")
    if sent.status != "succeeded":
        outcome = Flash(f"The delivery failed. {delivery_fault(sent)}", "bad")
    return visit.redirect(with_query(f"/console/webhooks/{sent.endpoint_id}", delivery=sent.id), outcome)
