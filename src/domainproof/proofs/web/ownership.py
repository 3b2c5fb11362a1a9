"""A site's reply gives or ends a proof only if it came from an address of the domain's present owner.

The resolver's address may be a former owner's, a filter's or an office's internal one. It may also differ
for a good reason, as a CDN's does, so the site is asked again at the addresses that its name servers give.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import urlsplit

from domainproof.net.dns.reasons import only_at_outdated_address
from domainproof.net.dns.time_limit import time_limit
from domainproof.net.errors import NetworkError
from domainproof.net.http.fetcher import Fetcher
from domainproof.proofs.results import CheckResult, Code, Source
from domainproof.proofs.web.schemes import SchemeResults


async def check_owners_site(
    fetcher: Fetcher, check: Callable[[Fetcher], Awaitable[SchemeResults]], source: Source | None
) -> CheckResult:
    """`source` is where the proof was last found. Without one, a miss ends nothing and is not confirmed."""
    first = result = _deciding(await check(fetcher), source)
    confirmed: dict[str, set[str]] = {}
    moved = None
    # A redirect may lead to the www twin, so there are two hosts to confirm at most.
    while result.found or source:
        dialled = {host: used for host, used in _dialled(result).items() if host not in confirmed}
        try:
            for host, used in dialled.items():
                async with time_limit(fetcher.settings, host):
                    confirmed[host] = await fetcher.resolver.hosts.confirm(host, used)
        except NetworkError as error:
            return replace(result, code=Code(error.kind), reason=str(error))
        if not (differing := [host for host, used in dialled.items() if not used <= confirmed[host]]):
            break
        moved, result = differing[0], _deciding(await check(fetcher.pinned_to(confirmed)), source)
    if moved and first.found and not result.found:
        return replace(result, code=Code.NAMESERVERS_UNREACHABLE, reason=only_at_outdated_address(moved))
    return result


def _deciding(results: SchemeResults, source: Source | None) -> CheckResult:
    """A 404 over HTTP says nothing about a proof that HTTPS gave."""
    best = results.best
    return results.of(source.scheme) if source and source.scheme and not best.found else best


def _dialled(result: CheckResult) -> dict[str, set[str]]:
    addresses = defaultdict(set)
    for exchange in result.evidence.exchanges:
        if exchange.address:
            addresses[urlsplit(exchange.url).hostname or ""].add(exchange.address)
    return addresses
