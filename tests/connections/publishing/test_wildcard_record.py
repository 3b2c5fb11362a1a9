"""A wildcard's record is the only one that is published for its hosts."""

from domainproof.domains.registry import get_domain
from domainproof.workflows.auto_verify import auto_verify
from domainproof.workflows.remove_domain import remove_domain
from tests.support.installation import add_domain, run_cron


async def test_it_is_published_alone_and_withdrawn(ctx, actor, clock, cloudflare, connection):
    early, wildcard = [await add_domain(ctx, actor.org_id, host) for host in ("a.shop.test", "*.shop.test")]
    for _ in range(2):
        await run_cron(ctx)
        clock.advance("5m")
    late = await add_domain(ctx, actor.org_id, "b.shop.test")
    assert (await auto_verify(ctx, actor, late.id)).covered_by == wildcard.id
    await run_cron(ctx)

    def published():
        return [value for d in (early, wildcard, late) for value in cloudflare.values(d.proof.txt_host)]

    assert (await get_domain(ctx, actor, early.id)).covered_by == wildcard.id
    assert published() == [f"service-verify={wildcard.token} scope=subdomains"]

    await remove_domain(ctx, actor, wildcard.id)
    for _ in range(2):
        await run_cron(ctx)
        clock.advance("5m")

    assert published() == []
    assert not (await get_domain(ctx, actor, early.id)).is_verified
