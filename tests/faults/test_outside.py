"""The resolver, the provider and the clock let us down."""

from datetime import timedelta

from sqlalchemy import select

from domainproof.store.tables.connections import publications
from domainproof.store.tables.webhooks import deliveries
from tests.support.customers import HOSTED
from tests.support.waiting import until
from tests.support.website import Raw, Reply


async def failed_checks(customers, domain_id, count):
    """Wait for that many more, or for the end of the verification."""
    wanted = (await customers.domain(domain_id)).misses + count

    async def is_reached():
        domain = await customers.domain(domain_id)
        return domain.misses >= wanted or domain.status != "verified"

    await until(is_reached)


async def test_nobody_is_revoked_while_the_resolver_is_gone(fleet, customers, dns):
    await fleet.start()
    steady, leaving, late = await customers.add(), await customers.add(), await customers.add(prove=False)
    await customers.settled()

    dns.recursor.stop()
    customers.prove(late)
    customers.disprove(leaving)
    await failed_checks(customers, steady, 5)  # twice the grace
    assert [(await customers.domain(each)).status for each in (steady, leaving)] == ["verified"] * 2
    dns.recursor.start()

    happened = await customers.audit()
    assert (happened["domain.verified"], happened["domain.verification_lost"]) == (3, 1)


async def test_a_provider_that_fails_in_mid_write_is_left_with_the_right_records(fleet, customers, services):
    is_down = False

    def act_and_go_down(request, answer):
        nonlocal is_down
        if not request.path.startswith("/v2") or (request.method == "GET" and not is_down):
            return answer()
        if is_down:
            return Reply("Bad Gateway", 502)
        is_down = True
        answer()
        return Raw(b"")

    async def add_in_mid_fall():
        nonlocal is_down
        is_down, services.around = False, act_and_go_down
        domain_id = await customers.add(HOSTED)
        await until(lambda: services.account.values(customers.proofs[domain_id].txt_host))
        return domain_id

    await fleet.start()
    await add_in_mid_fall()
    await customers.remove(await add_in_mid_fall())
    assert len(services.account.records) == 2
    services.around = None
    fleet.let_a_minute_pass()

    await customers.audit()
    assert len(services.account.records) == 1


async def test_a_clock_that_jumps_ahead_and_back_revokes_nobody_and_stalls_nothing(
    fleet, customers, services
):
    fleet.configure(recheck__grace="72h", recheck__max_age="7d")
    await fleet.start()
    _, absent, removed = await customers.add(), await customers.add(), await customers.add(HOSTED)
    await customers.settled()
    customers.disprove(absent)
    await failed_checks(customers, absent, 1)

    fleet.jump(timedelta(days=10))
    await failed_checks(customers, absent, 2)
    assert (await customers.domain(absent)).status == "verified"

    # Leave every kind of work waiting, for a time that will then be ten days off.
    services.around = lambda request, answer: Reply("Bad Gateway", 502)
    await customers.remove(removed)
    await customers.add(HOSTED)
    await customers.add()
    await until(lambda: customers.rows(select(publications).where(publications.c.faults > 0)))
    # A failure that is stored after the jump would be retried a true minute later.
    await until(lambda: customers.rows(select(deliveries).filter_by(response_status=502)))
    services.around = None
    fleet.jump(timedelta(days=-10))
    customers.prove(absent)

    assert await customers.audit() == {
        "domain.verified": 5,
        "domain.proof_missing": 1,
        "domain.proof_restored": 1,
        "domain.deleted": 1,
    }
