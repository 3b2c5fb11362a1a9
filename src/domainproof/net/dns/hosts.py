"""A host's addresses. They come from the resolver, but only its own zone may say that there are none."""

from contextlib import suppress

from dns import rdatatype

from domainproof.net.dns import reasons
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.health import Health
from domainproof.net.dns.names import is_within
from domainproof.net.dns.recursion import Recursion, ResolverGaveUpError
from domainproof.net.dns.wire import MAX_CNAMES, addresses_in
from domainproof.net.dns.zones import Zones
from domainproof.net.errors import NetworkError
from domainproof.net.guard import behind_nat64
from domainproof.net.suffixes import registrable_domain

NULL_ADDRESSES = {"0.0.0.0", "::"}  # what block lists answer


class Hosts:
    def __init__(self, recursion: Recursion, zones: Zones, health: Health, *, authoritative: bool) -> None:
        self._recursion = recursion
        self._zones = zones
        self._health = health
        self._authoritative = authoritative

    async def addresses(self, host: str) -> list[str]:
        try:
            addresses, reply = await self._recursion.addresses(host)
        except ResolverGaveUpError:
            chain = []
            with suppress(NetworkError):
                chain = await self.aliases(host)
            _reject_loop(host, chain)
            raise
        if not NULL_ADDRESSES.issuperset(addresses):
            return addresses
        chain = reply.aliases(host)
        _reject_loop(host, chain)
        if await self._is_withheld([host, *chain], addresses):
            raise reasons.blocked(host)
        if not addresses:
            raise reasons.no_address(host, [host, *chain][-1])
        return addresses

    async def confirm(self, host: str, given: set[str]) -> set[str]:
        """The host's addresses according to today's owner of the domain, or `given` if we cannot ask.

        `given` came from the resolver. Raises NetworkError if they are plainly outdated or a filter's.
        """
        if not self._authoritative or self._zones.listed_as_private(host):
            return given
        try:
            zone = await self._zones.find(host)
        except NetworkError as error:
            if error.kind == "domain_not_found" or await self._health.port_53_is_open():
                raise
            return given  # sites are still proven where port 53 is closed
        try:
            own = await self._own_addresses(zone, host, given)
        except reasons.UnreachableError:
            await self._require_same_servers(zone, host)
            return given
        if not own:
            raise reasons.outdated_addresses(host, zone)
        own |= {address for address in given if behind_nat64(address) in own}
        if own.isdisjoint(given):
            await self._require_same_servers(zone, host)
        return own

    async def aliases(self, host: str) -> list[str]:
        """Ask for one link at a time, up to the first that repeats or is one too many."""
        chain = [host]
        while len(chain) <= MAX_CNAMES + 1 and chain[-1] not in chain[:-1]:
            try:
                target = (await self._recursion.query(chain[-1], rdatatype.CNAME)).alias(chain[-1])
            except NetworkError:
                if len(chain) == 1:
                    raise
                break
            if target is None:
                break
            chain.append(target)
        return chain[1:]

    async def _own_addresses(self, zone: Delegation, host: str, wanted: set[str]) -> set[str]:
        """Ask the domain's own servers, and the resolver once an alias leaves the domain."""
        name = host
        for _ in range(MAX_CNAMES + 1):
            reply = await self._zones.ask(zone, name, rdatatype.A)
            if (target := reply.alias(name)) is None:
                own = set(addresses_in(reply.answer, name))
                if not wanted <= own:
                    with suppress(reasons.UnreachableError):  # some load balancers fail AAAA questions
                        own.update(
                            addresses_in((await self._zones.ask(zone, name, rdatatype.AAAA)).answer, name)
                        )
                return own
            if not is_within(name := target, registrable_domain(host)):
                return set((await self._recursion.addresses(name))[0])
            if not is_within(name, zone.zone):
                zone = await self._zones.find(name)
        return set()

    async def _require_same_servers(self, zone: Delegation, host: str) -> None:
        """Raise NetworkError unless the resolver gets its answers from the delegated servers."""
        view = await self._zones.resolvers_view(host)
        if view and view.zone != zone.zone and is_within(view.zone, registrable_domain(host)):
            zone = await self._zones.find(view.zone)
        if view and view.zone != zone.zone:
            raise reasons.blocked(host)  # it gives an address, yet denies the domain's NS records
        if not (view and view.shares_a_server_with(zone)):
            raise reasons.outdated_addresses(host, zone)

    async def _is_withheld(self, chain: list[str], addresses: list[str]) -> bool:
        """Whether any name along the resolver's chain of aliases has records that the resolver left out."""
        for name, given in zip(chain, [*({target} for target in chain[1:]), NULL_ADDRESSES], strict=True):
            try:
                zone = await self._zones.find(name, cached=True)
            except NetworkError as error:
                if name == chain[0] or error.kind != "domain_not_found":
                    raise
                return False
            if self._authoritative and not await self._own_records(zone, name) <= given:
                return True
        return bool(addresses) and not self._authoritative

    async def _own_records(self, zone: Delegation, name: str) -> set[str]:
        """The target if the name is an alias, and otherwise its addresses."""
        for rdtype in (rdatatype.A, rdatatype.AAAA):
            reply = await self._zones.ask(zone, name, rdtype)
            if records := reply.aliases(name)[:1] or addresses_in(reply.answer, name):
                return set(records)
        return set()


def _reject_loop(host: str, chain: list[str]) -> None:
    if len({host, *chain}) <= len(chain):
        course = f"in a circle, through {chain[0]}"
    elif len(chain) > MAX_CNAMES:
        course = f"through more than {MAX_CNAMES} aliases"
    else:
        return
    raise NetworkError(
        "cname_loop",
        f"The alias (CNAME record) at {host} leads {course}. Point it at the web server's name, or replace "
        "it with an A or AAAA record.",
    )
