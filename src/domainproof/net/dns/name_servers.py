"""Turns a zone's NS records into name servers with addresses."""

import asyncio
from collections.abc import Sequence
from contextvars import Context

from dns import rdatatype

from domainproof.net.dns.delegation import Delegation, NameServer
from domainproof.net.dns.names import is_within
from domainproof.net.dns.recursion import Recursion
from domainproof.net.dns.shared import SharedLookups
from domainproof.net.dns.wire import Record, addresses_in
from domainproof.net.errors import NetworkError
from domainproof.net.guard import AddressGuard

MAX_SERVERS = 16
INCOMPLETE_TTL = 60
_MAX_ADDRESSES = 8  # of one server
_MAX_TTL = 3600


class NameServers:
    def __init__(self, recursion: Recursion, guard: AddressGuard) -> None:
        self._recursion = recursion
        self._guard = guard
        self._lookups = SharedLookups[NameServer](seconds=1)  # thousands of zones have the same provider

    async def resolve(self, zone: str, section: Sequence[Record]) -> Delegation:
        """From the zone's NS records and the glue inside it. Raises NetworkError if every lookup fails."""
        records = [one for one in section if one.type == rdatatype.NS and one.name == zone]
        glue = [one for one in section if is_within(one.name, zone)]
        names = sorted({record.target for record in records})[:MAX_SERVERS]
        known = {name: self._from_glue(name, glue) or self._lookups.peek(name) for name in names}
        if missing := [name for name in names if not known[name]]:
            outcomes = await asyncio.gather(*map(self._shared_lookup, missing))
            known |= {one.name: one for one in outcomes if isinstance(one, NameServer)}
            if not any(known.values()):
                raise NetworkError("nameservers_unreachable", str(outcomes[0]))
        servers = tuple(known[name] or NameServer(name, ()) for name in names)
        limit = _MAX_TTL if all(server.addresses for server in servers) else INCOMPLETE_TTL
        return Delegation(zone, servers, min(limit, *(record.ttl for record in records)))

    async def aclose(self) -> None:
        await self._lookups.aclose()

    def _from_glue(self, name: str, glue: list[Record]) -> NameServer | None:
        addresses = addresses_in(glue, name)
        return self._server(name, addresses) if addresses else None

    async def _shared_lookup(self, name: str) -> NameServer | NetworkError:
        async def look_up() -> NameServer:
            return self._server(name, (await self._recursion.addresses(name))[0])

        try:
            # A new context gives it urgent priority, since an urgent check may come to share it.
            return await self._lookups.get(name, look_up, context=Context())
        except NetworkError as error:
            return error

    def _server(self, name: str, addresses: list[str]) -> NameServer:
        usable_first = sorted(set(addresses), key=lambda one: (not self._guard.permits(one), ":" in one, one))
        return NameServer(name, tuple(usable_first[:_MAX_ADDRESSES]))
