"""kill -9.

For a longer run, at 3 to 10 s a kill: FAULT_KILLS=40 FAULT_SEED=7 pytest -s tests/faults/test_kills.py
"""

import asyncio
import os
import random
import threading
from datetime import timedelta

from sqlalchemy import select

from domainproof.store.tables.columns import metadata
from tests.support.customers import HOSTED
from tests.support.waiting import until

KILLS, SEED = int(os.environ.get("FAULT_KILLS", 3)), int(os.environ.get("FAULT_SEED", 1))


async def leases(customers):
    """When each stored lease ends."""
    columns = [table.c.leased_until for table in metadata.tables.values() if "leased_until" in table.c]
    return [end for c in columns for (end,) in await customers.rows(select(c).where(c.is_not(None)))]


async def test_two_daemons_and_cron_are_killed_at_random(fleet, customers):
    chance = random.Random(SEED)
    await fleet.start_two()
    async with customers.busy(random.Random(SEED)):
        for _ in range(KILLS):
            cron, _ = fleet.launch("verify")
            await customers.acted(chance.randint(3, 15))
            await asyncio.sleep(chance.uniform(0, 0.1))
            fleet.kill(chance.choice(fleet.daemons))
            restarting = asyncio.create_task(fleet.start())
            await customers.acted(chance.randint(1, 15))
            cron.kill()
            assert cron.wait() in (0, -9)
            await restarting
    await fleet.stop(fleet.daemons[0])
    fleet.let_a_minute_pass()

    happened = await customers.audit()

    print(f"\n{len(customers.proofs)} domains; {dict(happened)}; {len(customers.services.received)} received")


async def test_work_that_was_cut_off_resumes_within_a_minute(fleet, customers, services, clock):
    """The daemon dies with a record made and an event received, and has heard of neither."""
    cut_off, is_dead = [], threading.Event()

    def act_but_never_answer(request, answer):
        reply = answer()
        if request.method == "POST" and not is_dead.is_set():
            cut_off.append(request.path)
            is_dead.wait(60)
        return reply

    services.around = act_but_never_answer
    daemon = await fleet.start()
    await customers.add()
    await until(lambda: cut_off)
    await customers.add(HOSTED)
    await until(lambda: services.account.records)
    fleet.kill(daemon)
    is_dead.set()

    held = await leases(customers)
    assert len(held) >= 2 and max(held) < clock.now() + timedelta(seconds=55)
    fleet.let_a_minute_pass()
    await fleet.start()

    assert await customers.audit() == {"domain.verified": 2}
    assert [event["id"] for event in services.received].count(services.received[0]["id"]) >= 2
