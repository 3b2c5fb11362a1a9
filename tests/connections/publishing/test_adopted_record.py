"""An adopted record is its owner's, so a connected account leaves it alone."""

from domainproof.domains.adoption import Adoption
from domainproof.workflows.adopt import adopt_record
from domainproof.workflows.auto_verify import auto_verify
from domainproof.workflows.remove_domain import remove_domain
from tests.support.installation import run_cron


async def test_it_is_neither_published_nor_withdrawn(ctx, actor, clock, cloudflare, connection):
    cloudflare.host("old.test")
    cloudflare.add("old.test", "_myapp.old.test", "an-earlier-systems-token")
    kept = await adopt_record(ctx, actor, Adoption("old.test", "_myapp.old.test", "an-earlier-systems-token"))
    missing = await adopt_record(
        ctx, actor, Adoption("shop.test", "_myapp.shop.test", "one-that-was-removed")
    )
    for _ in range(2):
        await run_cron(ctx)
        clock.advance("5m")
    assert cloudflare.values("_myapp.shop.test") == cloudflare.values(missing.proof.txt_host) == []

    await auto_verify(ctx, actor, kept.id)
    assert cloudflare.values(kept.proof.txt_host) == [kept.proof.txt_value]
    await remove_domain(ctx, actor, kept.id)
    assert cloudflare.values(kept.proof.txt_host) == []
    assert cloudflare.values("_myapp.old.test") == ["an-earlier-systems-token"]
