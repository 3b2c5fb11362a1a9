"""A database that is locked, or has no room."""

import asyncio
import contextlib
import random
import resource

from tests.support.customers import HOSTED

NEW_DOMAIN = {"target_type": "domain", "value": "refused.manual.test"}


async def test_a_locked_database_is_waited_out(fleet, customers, ctx):
    staying, leaving = await fleet.start_two()
    await customers.add(HOSTED)
    late = await customers.add(prove=False)

    with ctx.db.transaction() as tx:
        if not ctx.db.is_sqlite:
            tx.exec_driver_sql("LOCK TABLE organizations, domains IN EXCLUSIVE MODE")
        customers.prove(late)
        refusing = asyncio.create_task(fleet.call(staying, "POST", "/domains", NEW_DOMAIN))
        assert (await fleet.call(leaving, "GET", f"/domains/{late}/history")).status_code == 200
        await asyncio.gather(fleet.stop(leaving), fleet.readiness(staying, 503))
        assert (await refusing).status_code == 503
    fleet.let_a_minute_pass()

    assert await customers.audit() == {"domain.verified": 2}


@contextlib.contextmanager
def full_disk(ctx, daemon):
    """The daemon can write to no file, its log included. PostgreSQL turns read-only, as hosted ones do."""
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    set_read_only(ctx, "on")
    try:
        yield
    finally:
        set_read_only(ctx, "off")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)


def set_read_only(ctx, state):
    if not ctx.db.is_sqlite:
        with ctx.db.connection() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql(f"ALTER SYSTEM SET default_transaction_read_only = {state}")
            connection.exec_driver_sql("SELECT pg_reload_conf()")


async def test_a_full_disk_loses_nothing(fleet, customers, ctx):
    daemon = await fleet.start()
    await customers.add()
    late = await customers.add(prove=False)

    async with customers.busy(random.Random(2)):
        await customers.acted(8)
        with full_disk(ctx, daemon):
            await fleet.readiness(daemon, 503)
            customers.prove(late)
            assert (await fleet.call(daemon, "POST", "/domains", NEW_DOMAIN)).status_code == 503
            assert (await fleet.call(daemon, "GET", "/domains")).status_code == 200
            await asyncio.sleep(2.5)  # longer than any check is apart, so that every lane meets it
    fleet.let_a_minute_pass()

    await customers.audit()
