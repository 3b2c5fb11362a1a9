from domainproof.domains.states import grace_ends_at
from tests.support.checks import ABSENT, FOUND, record_check
from tests.support.installation import add_domain


async def test_the_list_shows_deadlines_and_tells_lost_from_new(ctx, make_context, org, owner):
    _, lost, missing = [await add_domain(ctx, org.id, f"{name}.test") for name in ("new", "lost", "missing")]
    await record_check(ctx, [lost, missing], FOUND)
    hasty = await make_context(recheck={"grace": "1s"})
    for _ in range(2):
        await record_check(hasty, [lost], ABSENT)
        ctx.clock.advance("2s")
    [missing] = await record_check(ctx, [missing], ABSENT)

    page = await owner.open("/console/domains")
    assert page.text(".tabs") == "All 3 Pending 1 Lost 1 Verified 0 Proof missing 1"
    rows = (await owner.open("/console/domains?state=proof_missing")).text("tbody")
    assert f"{grace_ends_at(missing, ctx.settings.recheck):%Y-%m-%d %H:%M} UTC" in rows
    assert "lost.test" not in rows
    status = (await owner.open(f"/console/domains/{lost.id}")).text("#status")
    assert "The verification is lost" in status and "the token is the same" in status
