"""Looks for the value at the names where owners put it by mistake."""

import asyncio
from contextlib import suppress

from domainproof.net.dns.authority import server_addresses
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.names import is_valid_name, is_within, lineage, parent
from domainproof.net.dns.resolver import Resolver
from domainproof.net.errors import NetworkError
from domainproof.net.suffixes import registrable_domain
from domainproof.proofs.dns.answers import Answer, Kind, Match
from domainproof.proofs.dns.search import Search
from domainproof.proofs.proof import Proof


def near_misses(proof: Proof, zone: str) -> dict[str, str]:
    """Each name, with the mistake that leads to it."""
    host, label = proof.host, proof.txt_label
    domain = registrable_domain(host)
    candidates = [
        (f"{proof.txt_host}.{zone}", "the DNS provider adds the domain to the name, so it appears twice"),
        (host, f"the name lacks {label} in front"),
        (proof.txt_host.removeprefix("_"), "the name lacks its underscore"),
        (f"{label}.www.{host}", "a proof covers exactly one host, and that name is for www"),
    ]
    for above in lineage(parent(host), domain):
        if above in (parent(host), zone, domain):
            candidates += [
                (f"{label}.{above}", f"a proof covers exactly one host, and that name is for {above}"),
                (above, f"that is the name of {above} itself"),
            ]
    return {name: mistake for name, mistake in candidates if is_valid_name(name)}


async def find_misplaced(
    resolver: Resolver, search: Search, proof: Proof, delegation: Delegation
) -> tuple[Answer, str] | None:
    """Return the answer that holds our token, and the mistake. Failures here only cost the hint."""

    async def look(name: str) -> Answer | None:
        with suppress(NetworkError):
            home = delegation if is_within(name, delegation.zone) else await resolver.delegation(name)
            for source in server_addresses(home):
                answer = await search.ask(source, name, home.zone)
                if answer.kind is not Kind.FAULT:
                    return answer
        return None

    mistakes = near_misses(proof, delegation.zone)
    for answer in await asyncio.gather(*map(look, mistakes)):
        if answer and answer.match in (Match.EXACT, Match.OUR_TOKEN):
            return answer, mistakes[answer.name]
    return None
