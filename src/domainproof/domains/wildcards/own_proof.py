"""The one look for a proof of its own that a host gets when its cover ends."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from domainproof.context import Context
from domainproof.domains.checks.gathering import run_check
from domainproof.domains.checks.lifecycle import Check, Trigger
from domainproof.domains.model import Domain
from domainproof.domains.zones import zone_fields
from domainproof.net.errors import NetworkError
from domainproof.net.suffixes import registrable_domain
from domainproof.proofs.results import CheckResult, Code, Depth, Method

_DNS_SECONDS, _SITE_SECONDS = 10, 5
_UNCOVERED = "Its wildcard no longer covers this host."
_NO_ANSWER = "Its name servers did not answer in time."


async def look_for_own_proof(ctx: Context, domain: Domain, *, on_its_site: bool = True) -> Check:
    """As a poll, and briefly: a host must not stay verified for as long as its servers stay silent."""
    check = await _look(ctx, domain, on_its_site)
    if check.result.found:
        return check
    return replace(check, result=replace(check.result, reason=f"{_UNCOVERED} {check.result.reason}"))


async def _look(ctx: Context, domain: Domain, on_its_site: bool) -> Check:
    unproven = domain._replace(status="pending")
    silence = CheckResult(Method.DNS, Code.NAMESERVERS_UNREACHABLE, _NO_ANSWER)
    check = Check(silence, ctx.clock.now(), [Method.DNS], Depth.POLL)
    with suppress(TimeoutError):
        async with asyncio.timeout(_DNS_SECONDS):
            polled = unproven if on_its_site else await _in_likeliest_zone(ctx, unproven)
            check = await run_check(ctx, polled, [Method.DNS], Trigger.SCHEDULE)
        if on_its_site and not check.result.found:
            async with asyncio.timeout(_SITE_SECONDS):
                on_site = await run_check(ctx, unproven, [Method.FILE, Method.META], Trigger.SCHEDULE)
            return on_site if on_site.result.found else check
    return check


async def _in_likeliest_zone(ctx: Context, domain: Domain) -> Domain:
    """Thousands of hosts then share one search for name servers. A referral still leads to the right zone."""
    try:
        delegation = await ctx.network.resolver.delegation(registrable_domain(domain.host), cached=True)
    except NetworkError:
        return domain
    return domain._replace(**zone_fields(delegation, ctx.clock.now()))
