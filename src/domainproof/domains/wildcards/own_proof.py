"""The one look for a proof of its own that a host gets when its cover ends."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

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
    """As a poll, and briefly: silent servers must not hold up the news that it is lost."""
    check = await _look(ctx, domain, on_its_site)
    if check.result.found:
        return check
    return replace(check, result=replace(check.result, reason=f"{_UNCOVERED} {check.result.reason}"))


async def look_for_own_records(ctx: Context, hosts: Sequence[Domain]) -> list[Check]:
    """By DNS alone, with one search for name servers. A referral still leads to the right zone."""
    sites = [registrable_domain(domain.host) for domain in hosts]
    zones = {site: await _zone_of(ctx, site) for site in set(sites)}
    placed = (domain._replace(**zones[site]) for domain, site in zip(hosts, sites, strict=True))
    return await asyncio.gather(*(look_for_own_proof(ctx, domain, on_its_site=False) for domain in placed))


async def _look(ctx: Context, domain: Domain, on_its_site: bool) -> Check:
    unproven = domain._replace(status="pending")
    silence = CheckResult(Method.DNS, Code.NAMESERVERS_UNREACHABLE, _NO_ANSWER)
    check = Check(silence, ctx.clock.now(), [Method.DNS], Depth.POLL)
    with suppress(TimeoutError):
        async with asyncio.timeout(_DNS_SECONDS):
            check = await run_check(ctx, unproven, [Method.DNS], Trigger.SCHEDULE)
        if on_its_site and not check.result.found:
            async with asyncio.timeout(_SITE_SECONDS):
                on_site = await run_check(ctx, unproven, [Method.FILE, Method.META], Trigger.SCHEDULE)
            return on_site if on_site.result.found else check
    return check


async def _zone_of(ctx: Context, site: str) -> dict[str, Any]:
    with suppress(NetworkError, TimeoutError):
        async with asyncio.timeout(_DNS_SECONDS):
            return zone_fields(await ctx.network.resolver.delegation(site, cached=True), ctx.clock.now())
    return {}
