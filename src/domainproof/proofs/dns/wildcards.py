"""Finds the wildcard that a new TXT record would hide.

Creating `_service-verify.app.x` makes `app.x` exist, and a wildcard covers only names that do not
(RFC 4592). Answers do not say whether a wildcard made them, but a name below `*.app.x` tells: it gets an
answer only from a wildcard higher up, and so only while `app.x` does not exist.
"""

from domainproof.net.dns import wire
from domainproof.net.dns.authority import targets_of
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.names import lineage, parent, random_child
from domainproof.net.dns.resolver import Resolver
from domainproof.net.dns.wire import Reply
from domainproof.proofs.dns.answers import Answer, Kind, authority_fault
from domainproof.proofs.dns.search import time_limit, unreachable
from domainproof.proofs.proof import Proof

_TYPES = (wire.A, wire.AAAA, wire.HTTPS, wire.MX, wire.TXT, wire.SRV, wire.CAA)


async def hidden_wildcard(
    resolver: Resolver, proof: Proof, delegation: Delegation | None = None
) -> str | None:
    """Name the wildcard through which alone the host exists. Raises NetworkError if we cannot tell."""
    async with time_limit(resolver, proof):
        delegation = delegation or await resolver.delegation(proof.host)
        if proof.host == delegation.zone:
            return None
        zone = _Zone(resolver, delegation)
        for rdtype in _TYPES:
            if records := await zone.records(proof.host, rdtype):
                return await _covering_wildcard(zone, proof.host, rdtype, records)
        return None


async def _covering_wildcard(zone: "_Zone", host: str, rdtype: int, records: set[str | bytes]) -> str | None:
    supplied = await zone.records(random_child(f"*.{host}"), rdtype)
    if not supplied:
        return None
    for name in lineage(parent(host), zone.name):
        if not await zone.records(random_child(f"*.{name}"), rdtype):
            return f"*.{name}"
    # This server lets wildcards reach below names that exist, so only the records can tell.
    return f"*.{parent(host)}" if records & supplied else None


class _Zone:
    """Asks the first server that answers with authority."""

    def __init__(self, resolver: Resolver, delegation: Delegation) -> None:
        self.name = delegation.zone
        self._resolver = resolver
        self._targets = targets_of(delegation)
        self._faults: list[Answer] = []

    async def records(self, name: str, rdtype: int) -> set[str | bytes]:
        reply = await self._ask(name, rdtype)
        if any(record.type == wire.DNAME for record in reply.answer[:1]):
            return set()  # renamed as a whole, not by a wildcard
        own = [*reply.records(name, wire.CNAME), *reply.records(name, rdtype)]
        return {record.target or record.data for record in own}

    async def _ask(self, name: str, rdtype: int) -> Reply:
        if not self._resolver.settings.authoritative:
            return await self._resolver.recursion.query_own(name, rdtype)
        while self._targets:
            target = self._targets[0]
            outcome = await self._resolver.authority.ask(target.address, name, rdtype)
            fault = outcome if isinstance(outcome, str) else authority_fault(outcome, self.name)
            if not fault and not isinstance(outcome, str):
                return outcome
            self._faults.append(Answer(self._targets.pop(0), name, self.name, Kind.FAULT, fault or ""))
        raise unreachable(self.name, self._faults)
