"""Everything that the rest of the program asks of DNS."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from contextvars import Context
from time import monotonic

from dns import rcode, rdatatype

from domainproof.net.dns.authority import Authority
from domainproof.net.dns.client import DnsClient
from domainproof.net.dns.delegation import Delegation, NameServer
from domainproof.net.dns.health import Health
from domainproof.net.dns.names import is_below, is_within, parent
from domainproof.net.dns.recursion import Recursion, ResolverGaveUpError
from domainproof.net.dns.wire import Record, Reply
from domainproof.net.errors import NetworkError
from domainproof.net.guard import AddressGuard
from domainproof.net.ports import STANDARD_PORTS, Ports
from domainproof.net.priority import lower_priority
from domainproof.net.suffixes import registrable_domain
from domainproof.settings.model import NetworkSettings

MAX_CNAMES = 16
MAX_SERVERS = 16
_MAX_SERVER_ADDRESSES = 8
_MAX_HOST_ADDRESSES = 32  # of each family
_MAX_TTL = 3600
_INCOMPLETE_TTL = 60
_SHARED_LOOKUP_SECONDS = 1
_ADDRESS_TYPES = (rdatatype.A, rdatatype.AAAA)


class Resolver:
    """Serves one event loop at a time; after `aclose` it may serve another. Names are normalized ones."""

    def __init__(self, settings: NetworkSettings, guard: AddressGuard, ports: Ports = STANDARD_PORTS) -> None:
        self.settings = settings
        self._guard = guard
        self._client = DnsClient(settings.dns_timeout)
        self.recursion = Recursion(self._client, settings.resolvers)
        self.authority = Authority(self._client, guard, ports.dns)
        self.health = Health(self._client, self.recursion, self.authority, self.name_servers)
        self._server_lookups: dict[str, asyncio.Task[NameServer]] = {}
        self._server_lookups_expire = 0.0

    async def addresses(self, host: str) -> list[str]:
        """The host's IPv4 and then IPv6 addresses, not yet guarded. Raises NetworkError if there is none."""
        host = host.lower().removesuffix(".")
        try:
            addresses, reply = await self._find_addresses(host)
        except ResolverGaveUpError:
            chain = []
            with suppress(NetworkError):
                chain = await self._follow_aliases(host)
            _reject_loop(host, chain)
            raise
        if addresses:
            return addresses
        await self._require_registered(host, reply)
        chain = _chain(host, reply)
        _reject_loop(host, chain)
        subject = f"{host} is an alias (CNAME) of {chain[-1]}, which" if chain else host
        raise NetworkError(
            "host_unresolved",
            f"{subject} has no address in DNS. Add an A or AAAA record that points to the web server.",
        )

    async def delegation(self, host: str) -> Delegation:
        """The closest zone that encloses the name, which need not exist. Raises NetworkError."""
        name = host
        while True:
            reply = await self.recursion.query_or_alias(name, rdatatype.NS)
            if reply.alias(name) is not None:
                name = parent(name)  # the rest of the reply is about the alias's target
            elif records := reply.records(name, rdatatype.NS):
                return await self.name_servers(name, records)
            else:
                await self._require_registered(name, reply)
                zone = reply.denying_zone
                name = zone if zone is not None and is_below(name, zone) else parent(name)
            if not name:
                raise _not_registered(host)

    async def name_servers(self, zone: str, records: list[Record], glue: Iterable[Record] = ()) -> Delegation:
        """Find the addresses behind a zone's NS records. Glue counts only for names inside that zone."""
        glue = [record for record in glue if record.type in _ADDRESS_TYPES and is_within(record.name, zone)]
        names = sorted({record.target for record in records})[:MAX_SERVERS]
        lookups = {name: self._server_lookup(name) for name in set(names) - {record.name for record in glue}}
        if unfinished := [lookup for lookup in lookups.values() if not lookup.done()]:
            await asyncio.wait(unfinished)
        servers = tuple(
            lookups[name].result() if name in lookups else self._name_server(name, _addresses(name, glue))
            for name in names
        )
        limit = _MAX_TTL if all(server.addresses for server in servers) else _INCOMPLETE_TTL
        return Delegation(zone, servers, min(limit, *(record.ttl for record in records)))

    async def has_moved(self, known: Delegation) -> bool:
        """Whether a silent zone has other servers now. One try: a resolver is slow over one that has not."""
        lower_priority()
        try:
            reply = await self.recursion.start(known.zone, rdatatype.NS).first_reply()
        except NetworkError:
            return False
        records = reply.records(known.zone, rdatatype.NS)
        return not records or (await self.name_servers(known.zone, records)).servers != known.servers

    async def cnames(self, host: str) -> list[str]:
        """The targets along the host's chain of aliases, in order. Raises NetworkError."""
        chain = await self._follow_aliases(host)
        return [target for target in dict.fromkeys(chain) if target != host][:MAX_CNAMES]

    async def is_online(self, since: float | None = None) -> bool:
        """Whether our own resolver and network work, so that a failed check says something of its domain."""
        return await self.health.is_online(needs_port_53=self.settings.authoritative, since=since)

    async def aclose(self) -> None:
        lookups, self._server_lookups = self._server_lookups.values(), {}
        for lookup in lookups:
            lookup.cancel()
        await asyncio.gather(*lookups, self.health.aclose(), return_exceptions=True)
        await self._client.aclose()

    async def _follow_aliases(self, host: str) -> list[str]:
        """Ask for one link at a time, up to the first that repeats or is one too many."""
        chain = [host]
        while len(chain) <= MAX_CNAMES + 1 and chain[-1] not in chain[:-1]:
            try:
                target = (await self.recursion.query(chain[-1], rdatatype.CNAME)).alias(chain[-1])
            except NetworkError:
                if len(chain) == 1:
                    raise
                break
            if target is None:
                break
            chain.append(target)
        return chain[1:]

    async def _find_addresses(self, host: str) -> tuple[list[str], Reply]:
        """One family's failure is ignored only if the other has addresses."""
        ipv4, ipv6 = self.recursion.start(host, rdatatype.A), self.recursion.start(host, rdatatype.AAAA)
        try:
            reply = await ipv4.reply()
        except NetworkError:
            with suppress(NetworkError):
                reply = await ipv6.first_reply()
                if addresses := _answered_addresses(host, reply):
                    return addresses, reply
            raise
        addresses = _answered_addresses(host, reply)
        try:
            addresses += _answered_addresses(host, await (ipv6.first_reply() if addresses else ipv6.reply()))
        except NetworkError:
            if not addresses:
                raise
        return addresses, reply

    def _server_lookup(self, name: str) -> asyncio.Task[NameServer]:
        """Thousands of zones share a provider's servers, so checks that run together share the lookup."""
        if (now := monotonic()) > self._server_lookups_expire:
            self._server_lookups = {
                key: task for key, task in self._server_lookups.items() if not task.done()
            }
            self._server_lookups_expire = now + _SHARED_LOOKUP_SECONDS
        if name not in self._server_lookups:
            # A new context gives it urgent priority, since an urgent check may come to share it.
            self._server_lookups[name] = asyncio.create_task(self._look_up_server(name), context=Context())
        return self._server_lookups[name]

    async def _look_up_server(self, name: str) -> NameServer:
        try:
            return self._name_server(name, (await self._find_addresses(name))[0])
        except NetworkError:
            return NameServer(name, ())

    def _name_server(self, name: str, addresses: list[str]) -> NameServer:
        usable_first = sorted(set(addresses), key=lambda one: (not self._guard.permits(one), ":" in one, one))
        return NameServer(name, tuple(usable_first[:_MAX_SERVER_ADDRESSES]))

    async def _require_registered(self, name: str, reply: Reply) -> None:
        if reply.rcode != rcode.NXDOMAIN or reply.answer:
            return
        domain = registrable_domain(name)
        if is_within(reply.denying_zone or "", domain):
            return
        if domain != name:
            reply = await self.recursion.query(domain, rdatatype.NS)
        if reply.rcode == rcode.NXDOMAIN and not reply.answer:
            raise _not_registered(name)


def _not_registered(host: str) -> NetworkError:
    return NetworkError(
        "domain_not_found",
        f"The domain {registrable_domain(host)} does not exist in DNS. Check its spelling. If that is right, "
        "ask its registrar whether it has expired or has no name servers set.",
    )


def _reject_loop(host: str, chain: list[str]) -> None:
    if len({host, *chain}) <= len(chain):
        fault = f"in a circle, through {chain[0]}"
    elif len(chain) > MAX_CNAMES:
        fault = f"through more than {MAX_CNAMES} aliases"
    else:
        return
    raise NetworkError(
        "cname_loop",
        f"The alias (CNAME record) at {host} leads {fault}. Point it at the web server's name, or replace "
        "it with an A or AAAA record.",
    )


def _chain(host: str, reply: Reply) -> list[str]:
    """The targets in order, with one more than the limit if they go on."""
    chain: list[str] = []
    while len(chain) <= MAX_CNAMES and (target := reply.alias(chain[-1] if chain else host)) is not None:
        chain.append(target)
    return chain


def _answered_addresses(host: str, reply: Reply) -> list[str]:
    if not reply.answer:
        return []
    chain = _chain(host, reply)
    return _addresses([host, *chain][-1], reply.answer) if len(chain) <= MAX_CNAMES else []


def _addresses(name: str, records: Iterable[Record]) -> list[str]:
    own = [record for record in records if record.name == name and record.type in _ADDRESS_TYPES]
    return [record.data.address for record in own[:_MAX_HOST_ADDRESSES]]
