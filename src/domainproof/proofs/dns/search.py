"""Follows the proof's name through every name server, alias and delegation, and collects what they say."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from domainproof.net.dns import wire
from domainproof.net.dns.authority import FORBIDDEN, Target, targets_of
from domainproof.net.dns.delegation import Delegation, NameServer
from domainproof.net.dns.names import is_within, parent, random_child
from domainproof.net.dns.resolver import MAX_CNAMES, Resolver
from domainproof.net.errors import NetworkError
from domainproof.proofs.dns import reasons
from domainproof.proofs.dns.answers import Answer, Kind, read_authority, read_records
from domainproof.proofs.proof import Proof
from domainproof.proofs.results import Code, ServerAnswer

_MAX_ROUNDS = 40  # a round puts one question to one zone's servers
_MAX_WEIGHT = 2**20  # bytes of records, after which no further round starts
_MAX_ROWS = 100
_MAX_TIMEOUTS = 15  # the time for a whole search, in units of network.dns_timeout
_RESOLVER = Target("our resolver", "")


@dataclass(slots=True)
class Findings:
    """Servers may disagree, so the search can end in several places."""

    steps: list[Answer] = field(default_factory=list)  # aliases and referrals
    ends: list[Answer] = field(default_factory=list)
    failures: list[tuple[Code, str]] = field(default_factory=list)
    rows: list[ServerAnswer] = field(default_factory=list)


class Search:
    """One check's questions. It asks each zone that it meets at every address, each from a fresh port."""

    def __init__(self, resolver: Resolver, proof: Proof) -> None:
        self.findings = Findings()
        self._resolver = resolver
        self._proof = proof
        self._rounds = self._weight = 0
        self._faults: dict[tuple[str, str], str] = {}  # by zone and address: nobody is waited for twice

    async def follow(self, name: str, delegation: Delegation, trail: tuple[str, ...] = ()) -> None:
        """`trail` holds the aliases that led to `name`."""
        answers = await self._ask_all(name, delegation)
        self.findings.rows += evidence_rows(answers)
        del self.findings.rows[_MAX_ROWS:]
        heard = [answer for answer in answers if answer.kind is not Kind.FAULT]
        if not heard:
            raise unreachable(delegation.zone, answers)
        ways: dict[tuple[Kind, str], Answer] = {}
        for answer in heard:
            if answer.kind in (Kind.ALIAS, Kind.REFERRAL):
                self.findings.steps.append(answer)
                ways.setdefault((answer.kind, answer.onward), answer)
            else:
                self.findings.ends.append(answer)
        for answer in ways.values():
            try:
                await self._go_on(answer, delegation, trail)
            except NetworkError as error:
                self.findings.failures.append((Code(error.kind), str(error)))

    async def _ask_all(self, name: str, delegation: Delegation) -> list[Answer]:
        self._rounds += 1
        if self._rounds > _MAX_ROUNDS or self._weight > _MAX_WEIGHT:
            raise NetworkError("too_large", reasons.too_tangled(self._proof))
        targets = targets_of(delegation) if self._resolver.settings.authoritative else [_RESOLVER]
        return await asyncio.gather(*(self._examine(target, name, delegation.zone) for target in targets))

    async def ask(self, target: Target, name: str, zone: str) -> Answer:
        if not self._resolver.settings.authoritative:
            return await self._ask_resolver(name, zone)
        if fault := self._faults.get((zone, target.address)):
            return Answer(target, name, zone, Kind.FAULT, fault)
        ask = self._resolver.authority.ask
        outcome = await ask(target.address, name, wire.TXT, wire.DIRECT_SIGNED)
        if isinstance(outcome, str):
            self._faults[zone, target.address] = outcome
        elif outcome.rcode == wire.SERVFAIL or (outcome.fault and outcome.answer):
            # Servers fail on an alias that they cannot follow to its end, yet show it when asked for it.
            alias = await ask(target.address, name, wire.CNAME, wire.DIRECT_SIGNED)
            if not isinstance(alias, str) and alias.alias(name):
                outcome = alias
        self._weight += 0 if isinstance(outcome, str) else outcome.weight
        return read_authority(target, name, zone, outcome, self._proof)

    def responsive(self, delegation: Delegation) -> Delegation:
        """The same zone without the addresses that have failed this search."""
        servers = [
            NameServer(name, tuple(one for one in addresses if (delegation.zone, one) not in self._faults))
            for name, addresses in delegation.servers
        ]
        return delegation._replace(servers=tuple(servers))

    async def _ask_resolver(self, name: str, zone: str) -> Answer:
        reply = await self._resolver.recursion.query_own(name, wire.TXT)
        answer = read_records(_RESOLVER, name, zone, reply, self._proof)
        answer.validated = reply.validated
        return answer

    async def _examine(self, target: Target, name: str, zone: str) -> Answer:
        answer = await self.ask(target, name, zone)
        if answer.kind is Kind.ALIAS and name != zone:
            return weigh_alias(answer, await self.ask(target, sibling_of(name), zone))
        return answer

    async def _go_on(self, answer: Answer, delegation: Delegation, trail: tuple[str, ...]) -> None:
        if answer.kind is Kind.REFERRAL:
            servers = [one for one in answer.referral if one.type == wire.NS and one.name == answer.onward]
            child = await self._resolver.name_servers(answer.onward, servers, answer.referral)
            await self.follow(answer.name, child, trail)
            return
        trail = (*trail, answer.name)
        if answer.onward in trail or len(trail) > MAX_CNAMES:
            self.findings.failures.append((Code.CNAME_LOOP, reasons.loop([*trail, answer.onward])))
            return
        try:
            if not is_within(answer.onward, delegation.zone):
                delegation = await self._resolver.delegation(answer.onward)
        except NetworkError as error:
            if error.kind != "domain_not_found":
                raise
            self.findings.failures.append((Code.TXT_MISSING, reasons.dangling(self._proof, answer.onward)))
            return
        await self.follow(answer.onward, delegation, trail)


def evidence_rows(answers: list[Answer]) -> list[ServerAnswer]:
    """One row for each name server, or more where its addresses disagree."""
    heard = {answer.target.server for answer in answers if answer.kind is not Kind.FAULT}
    rows: dict[tuple[object, ...], ServerAnswer] = {}
    for answer in answers:
        server = answer.target.server
        if answer.kind is not Kind.FAULT:
            rows.setdefault((server, answer.status, answer.values), answer.row())
        elif server not in heard:
            rows.setdefault((server,), answer.row())
    return sorted(rows.values(), key=lambda row: row.server)


def sibling_of(name: str) -> str:
    """Some servers keep wildcards away from names with an underscore, so the sibling has one too."""
    return random_child(parent(name), "_" if name.startswith("_") else "")


def weigh_alias(answer: Answer, sibling: Answer) -> Answer:
    """An alias counts only once we know that a wildcard does not supply it to every name."""
    if sibling.kind is Kind.FAULT:
        return Answer(answer.target, answer.name, answer.zone, Kind.FAULT, sibling.status)
    if sibling.kind is Kind.ALIAS and sibling.onward == answer.onward:
        answer.kind, answer.status = Kind.WILDCARD_ALIAS, f"wildcard alias of {answer.onward}"
    return answer


def unreachable(zone: str, answers: list[Answer]) -> NetworkError:
    if all(answer.status == FORBIDDEN for answer in answers):
        return NetworkError("address_forbidden", reasons.forbidden(zone, answers))
    return NetworkError("nameservers_unreachable", reasons.unreachable(zone, answers))


@asynccontextmanager
async def time_limit(resolver: Resolver, proof: Proof) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(resolver.settings.dns_timeout.total_seconds() * _MAX_TIMEOUTS):
            yield
    except TimeoutError:
        raise NetworkError("nameservers_unreachable", reasons.too_slow(proof)) from None
