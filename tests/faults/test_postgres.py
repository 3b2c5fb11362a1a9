"""Faults that only several machines have. These run on PostgreSQL with or without --postgres."""

import asyncio
import random
from datetime import timedelta

import pytest
from sqlalchemy import select

from domainproof.store.tables.domains import domains
from domainproof.store.tables.webhooks import events
from tests.support.fake_time import FakeTime


@pytest.fixture
def on_postgres():
    return True


async def test_daemons_outlive_a_crash_of_the_server(fleet, customers, server):
    staying, leaving = await fleet.start_two()
    await customers.add()

    async with customers.busy(random.Random(3)):
        await customers.acted(15)
        await asyncio.to_thread(server.stop)
        try:
            await fleet.readiness(staying, 503)
            await fleet.stop(leaving)
            assert (await fleet.call(staying, "GET", "/healthz")).status_code == 200
        finally:
            await asyncio.to_thread(server.start)
    fleet.let_a_minute_pass()

    await customers.audit()


async def test_machines_whose_clocks_disagree_keep_one_time(fleet, customers, clock, tmp_path):
    ahead, behind = FakeTime(tmp_path / "ahead"), FakeTime(tmp_path / "behind")
    ahead.set(10 * 86400)
    behind.set(-3650 * 86400)  # as on a machine whose battery is flat
    began = clock.now()
    await asyncio.gather(fleet.start(ahead.env), fleet.start(behind.env))
    await customers.add()

    async with customers.busy(random.Random(4)):
        await customers.acted(15)
        ahead.set(-3600)
        behind.set(3600)
        await customers.acted(10)
    await customers.audit()

    columns = (domains.c.created_at, domains.c.last_checked_at, domains.c.next_check_at, events.c.created_at)
    moments = [moment for c in columns for (moment,) in await customers.rows(select(c).where(c.is_not(None)))]
    assert began < min(moments) and max(moments) < clock.now() + timedelta(seconds=10)
