"""No read for a request goes on for ever, or holds up a health check or the worker."""

import asyncio
import contextlib
import threading
from datetime import timedelta

import pytest
from sqlalchemy import text

from domainproof.api.routing import api_router
from domainproof.errors import QueryTimeoutError
from domainproof.store.time_limits import serving_request
from tests.support.api import open_api, refusal
from tests.support.installation import run_cron

BRIEF = timedelta(seconds=0.05)


def count_to(tx, end=10**12):
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {end})"
    return tx.scalar(text(f"{numbers} SELECT count(*) FROM n"))


@contextlib.asynccontextmanager
async def jammed(read, limit=timedelta(minutes=1)):
    """Requests hold every thread of `read`, and more of them wait."""
    over = threading.Event()
    with serving_request(limit):
        calls = [asyncio.create_task(read(lambda _: over.wait(60))) for _ in range(20)]
    await asyncio.sleep(0)
    try:
        yield calls
    finally:
        over.set()
        await asyncio.gather(*calls, return_exceptions=True)


async def test_an_endless_query_gets_a_clear_error_and_the_server_stays_ready(make_context, org):
    ctx = await make_context(limits={"query_time": "1s"})
    api, router = await open_api(ctx, org), api_router("Trials")

    @router.get("/endless")
    async def endless():
        return await ctx.db.read(count_to)

    api.app.include_router(router)
    reply = await api.get("/endless")

    assert refusal(reply) == (503, "query_timeout")
    assert "within 1s (limits.query_time)" in reply.text and reply.headers["Retry-After"]
    assert (await api.get("/readyz")).status_code == 200


async def test_the_limit_does_not_stay_with_the_connection(ctx):
    with serving_request(BRIEF), pytest.raises(QueryTimeoutError):
        await ctx.db.read(count_to)
    for _ in range(2):
        assert await ctx.db.read(count_to, 500_000) == 500_000


async def test_health_checks_and_the_worker_pass_a_jam_of_requests(ctx, api):
    async with jammed(ctx.db.read) as calls:
        assert (await api.get("/readyz")).status_code == 200
        await run_cron(ctx)
        assert not any(call.done() for call in calls)


async def test_other_calls_pass_a_jam_of_searches(ctx, api):
    async with jammed(ctx.db.search) as calls:
        assert await api.ok("GET", "/domains") == {"domains": []}
        assert not any(call.done() for call in calls)


async def test_a_search_that_waited_out_its_limit_is_not_run(ctx):
    async with jammed(ctx.db.search):
        with serving_request(BRIEF):
            late = asyncio.create_task(ctx.db.search(lambda _: pytest.fail("it ran")))
        await asyncio.sleep(2 * BRIEF.total_seconds())
    with pytest.raises(QueryTimeoutError):
        await late
