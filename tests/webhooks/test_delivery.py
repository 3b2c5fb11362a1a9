"""Deliveries to a real receiver on loopback."""

import asyncio
import itertools
import json

import pytest
from sqlalchemy import event
from structlog.testing import capture_logs

from domainproof import verify_signature
from domainproof.daemon.service import background_work
from domainproof.events.recording import record_events
from domainproof.events.types import EventType, NewEvent
from domainproof.webhooks.background import SLOTS_PER_ENDPOINT
from domainproof.webhooks.deliveries import list_deliveries, send_test_event
from domainproof.webhooks.endpoints import MAX_ENDPOINTS, add_endpoint, edit_endpoint, remove_endpoint
from tests.support.installation import add_verified_domain, run_cron, stored_events
from tests.support.waiting import until
from tests.support.webhooks import deliver, raise_events
from tests.support.website import Raw, Reply, redirect


async def test_cron_sends_a_verification_once_over_https(ctx, org, admin, dns, web):
    dns.add_zone("hooks.test", "@ A 127.0.0.1")
    web.serve("hooks.test", Reply("thanks", 202), tls="valid")
    added = await add_endpoint(ctx, admin, web.url("/in?key=1", host="hooks.test", scheme="https"))
    domain = await add_verified_domain(ctx, dns, org.id, "shop.test")

    await run_cron(ctx)
    ctx.clock.advance("1h")
    await run_cron(ctx)

    (request,), (stored,) = web.requests, await stored_events(ctx)
    (delivery,) = await list_deliveries(ctx, admin, added.endpoint.id)
    assert (request.method, request.path, request.body) == ("POST", "/in?key=1", delivery.body.encode())
    assert json.loads(request.body) == {
        "id": stored.id,
        "type": "domain.verified",
        "org_id": org.id,
        "created_at": stored.created_at.isoformat(timespec="microseconds"),
        "data": stored.data | {"domain_id": domain.id},
    }
    assert {
        "Content-Type": "application/json",
        "User-Agent": "Service-Webhooks/1.0",
        "Service-Event-Id": stored.id,
        "Service-Event-Type": "domain.verified",
        "Service-Delivery-Id": delivery.id,
    }.items() <= dict(request.headers).items()
    assert verify_signature(added.secret, request.headers["Service-Signature"], request.body)
    assert (delivery.status, delivery.response_status, delivery.response_body) == ("succeeded", 202, "thanks")


async def test_headers_follow_the_brand_and_keys_are_sorted_throughout(make_context, org, endpoint, receiver):
    ctx = await make_context(brand="acme-sec")
    await raise_events(ctx, org.id, data={"z": {"low": 1, "high": 2}, "a": [{"y": "é", "x": None}]})
    await deliver(ctx)

    (request,) = receiver.requests
    assert request.headers["User-Agent"] == "Acme-Sec-Webhooks/1.0"
    assert "Acme-Sec-Signature" in dict(request.headers)
    assert b',"data":{"a":[{"x":null,"y":"\\u00e9"}],"z":{"high":2,"low":1}},"id":"evt_' in request.body


async def test_an_event_goes_only_to_its_subscribers(ctx, admin, operator, rival, receiver, web):
    await add_endpoint(ctx, rival, web.url("/rival"))
    await add_endpoint(ctx, operator, web.url("/all"), all_orgs=True)
    narrow = (await add_endpoint(ctx, admin, web.url("/narrow"), ["run.started"])).endpoint

    async def paths_for(actor, event_type):
        receiver.requests.clear()
        await raise_events(ctx, actor.org_id, event_type=event_type)
        await deliver(ctx)
        return sorted(request.path for request in receiver.requests)

    assert await paths_for(admin, EventType.RUN_STARTED) == ["/all", "/narrow"]
    assert await paths_for(admin, EventType.RUN_COMPLETED) == ["/all"]
    assert await paths_for(rival, EventType.RUN_STARTED) == ["/all", "/rival"]
    await edit_endpoint(ctx, admin, narrow.id, event_types=[])
    assert await paths_for(admin, EventType.RUN_COMPLETED) == ["/all", "/narrow"]


async def test_a_change_that_is_undone_sends_nothing(ctx, org, endpoint):
    def change(tx):
        record_events(tx, ctx.clock.now(), [NewEvent(org.id, EventType.RUN_STARTED, {})])
        raise LookupError

    with pytest.raises(LookupError):
        await ctx.db.write(change)
    assert await deliver(ctx) == 0


async def test_a_thousand_events_take_no_more_statements_than_one(ctx, org, admin, endpoint):
    statements = []
    event.listen(ctx.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    await raise_events(ctx, org.id, 1000)

    assert sum("events" in statement or "webhook" in statement for statement in statements) == 3
    log = await list_deliveries(ctx, admin, endpoint.id)
    assert [json.loads(delivery.body)["data"]["number"] for delivery in log] == list(range(999, 949, -1))


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply(b"a\0b\xff", 500), ("failed", 500, "a\ufffdb\ufffd")),
        (redirect("/elsewhere", 307), ("failed", 307, "")),
        (redirect("http://xn--a:b/"), ("failed", 301, "")),
        (Reply(itertools.repeat(b"x" * 700)), ("succeeded", 200, "x" * 1024)),
        (Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut"), ("succeeded", 200, "cut")),
        (Reply("not gzip", 200, {"Content-Encoding": "gzip"}), ("succeeded", 200, "")),
        (Raw(b"\0\xffSSH-2.0\r\n\r\n"), ("failed", None, None)),
    ],
)
async def test_the_status_alone_decides(ctx, admin, endpoint, receiver, reply, outcome):
    receiver.reply = reply
    sent = await send_test_event(ctx, admin, endpoint.id)

    assert (sent.status, sent.response_status, sent.response_body) == outcome
    assert bool(sent.error) is (sent.response_status is None)
    assert len(receiver.requests) == 1
    assert await list_deliveries(ctx, admin, endpoint.id) == [sent]


@pytest.mark.parametrize(("ending", "status"), [(b"\r\n", "succeeded"), (b"X-Slow: ", "failed")])
async def test_one_deadline_ends_a_trickling_reply(
    ctx, admin, endpoint, receiver, web, short_deadline, ending, status
):
    def trickle():
        yield b"HTTP/1.1 200 OK\r\n" + ending
        while not web.closed.wait(0.05):
            yield b"x"

    receiver.reply = Raw(trickle())
    assert (await send_test_event(ctx, admin, endpoint.id)).status == status


async def test_an_untrusted_certificate_fails(ctx, admin, dns, web):
    dns.add_zone("hooks.test", "@ A 127.0.0.1")
    web.serve("hooks.test", Reply(), tls="untrusted")
    added = await add_endpoint(ctx, admin, web.url(host="hooks.test", scheme="https"))

    assert "certificate" in (await send_test_event(ctx, admin, added.endpoint.id)).error
    assert web.requests == []


async def test_the_guard_vets_a_name_at_each_attempt(make_context, admin, dns, web):
    dns.add_zone("hooks.test", "@ A 127.0.0.1")
    web.serve("hooks.test", Reply())
    closed = await make_context(network={"allow": []})
    opened = await make_context(network={"allow": [], "allow_services": ["127.0.0.1/32"]})
    endpoint = (await add_endpoint(closed, admin, web.url(host="hooks.test"))).endpoint

    assert "allow_services" in (await send_test_event(closed, admin, endpoint.id)).error
    assert web.connections == 0
    assert (await send_test_event(opened, admin, endpoint.id)).status == "succeeded"


async def test_logs_name_the_host_alone(ctx, org, added, receiver):
    receiver.reply = Reply(status=500)
    await raise_events(ctx, org.id)
    with capture_logs() as logged:
        await deliver(ctx)

    assert [(entry["event"], entry["host"]) for entry in logged] == [("webhook failed", "127.0.0.1")]
    assert "path-secret" not in f"{logged} {added!r}" and added.secret not in f"{logged} {added!r}"


async def test_the_daemon_delivers_past_an_organization_of_silent_endpoints(
    ctx, admin, rival, endpoint, receiver, web
):
    silent = [(await add_endpoint(ctx, rival, receiver.silent_url)).endpoint for _ in range(MAX_ENDPOINTS)]
    await raise_events(ctx, rival.org_id, 100)

    async with background_work(ctx):
        await until(lambda: len(receiver.ignored) >= MAX_ENDPOINTS * SLOTS_PER_ENDPOINT)
        await raise_events(ctx, admin.org_id, 20)
        await until(lambda: len(receiver.requests) == 20)
        assert len(receiver.ignored) == MAX_ENDPOINTS * SLOTS_PER_ENDPOINT  # none has timed out yet
        for each in silent:
            await remove_endpoint(ctx, rival, each.id)
        web.closed.set()

    assert [delivery.status for delivery in await list_deliveries(ctx, admin, endpoint.id)] == [
        "succeeded"
    ] * 20


async def test_a_silent_endpoints_backlog_waits_instead_of_holding_cron(
    ctx, org, admin, receiver, short_deadline, monkeypatch
):
    endpoint = (await add_endpoint(ctx, admin, receiver.silent_url)).endpoint
    await raise_events(ctx, org.id, 40)

    assert await deliver(ctx) <= 2 * SLOTS_PER_ENDPOINT

    monkeypatch.undo()
    await edit_endpoint(ctx, admin, endpoint.id, url=receiver.url)
    ctx.clock.advance("61s")
    assert await deliver(ctx) == 40
    assert len({request.body for request in receiver.requests}) == 40


async def test_two_workers_send_each_event_once_while_endpoints_come_and_go(
    ctx, make_context, admin, endpoint, receiver, web
):
    other = await make_context()
    for _ in range(5):
        passing = (await add_endpoint(ctx, admin, web.url("/passing"))).endpoint
        await asyncio.gather(
            raise_events(ctx, admin.org_id, 10),
            remove_endpoint(other, admin, passing.id),
            deliver(ctx),
            deliver(other),
        )
    await deliver(ctx)

    sent = [
        request.headers["Service-Event-Id"] for request in receiver.requests if request.path != "/passing"
    ]
    assert sorted(sent) == [stored.id for stored in await stored_events(ctx)]
