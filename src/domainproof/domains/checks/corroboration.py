"""When a domain's check needs the vantage points: for a hit, and before a verification ends."""

from dataclasses import replace

from domainproof.context import Context
from domainproof.domains.checks.lifecycle import Check, advance
from domainproof.domains.model import Domain
from domainproof.events.types import EventType
from domainproof.proofs.methods import CheckRequest
from domainproof.proofs.results import Depth


async def corroborate(ctx: Context, domain: Domain, request: CheckRequest, check: Check) -> Check:
    if not (check.result.found or _ends_verification(ctx, domain, check)):
        # The grace may run out before this is stored. The next check then asks.
        return replace(check, spares_verification=True) if domain.is_verified else check
    from domainproof.proofs.vantage.quorum import consult  # late: misses need no HTTP client

    tally = await consult(ctx.network, ctx.settings.vantage, request, check.methods, check.result)
    return replace(
        check,
        result=tally.judge(check.result),
        depth=Depth.FULL if check.depth is Depth.POLL else check.depth,  # so that its evidence is kept
        is_our_fault=tally.is_outage,
        spares_verification=tally.sees_proof,
    )


def _ends_verification(ctx: Context, domain: Domain, check: Check) -> bool:
    return (
        domain.is_verified
        and advance(domain, check, ctx.settings, ctx.clock.now()).event is EventType.DOMAIN_VERIFICATION_LOST
    )
