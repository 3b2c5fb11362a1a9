"""Asks authoritative name servers. Anyone can name those, so every address passes the guard here."""

import asyncio
from collections.abc import Container
from itertools import zip_longest
from time import monotonic
from typing import NamedTuple

from dns import rdatatype

from domainproof.net.dns import wire
from domainproof.net.dns.client import DnsClient
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.faults import Fault
from domainproof.net.dns.servers import MAX_IN_FLIGHT
from domainproof.net.dns.wire import QueryOptions, Reply
from domainproof.net.guard import AddressGuard

MAX_ADDRESSES = 32  # of one zone


class ServerAddress(NamedTuple):
    """One address of one name server."""

    server: str
    address: str


def server_addresses(delegation: Delegation) -> list[ServerAddress]:
    """Each server's first address comes before any second one. A server with none gets an empty one."""
    columns = [
        [ServerAddress(server.name, address) for address in server.addresses or ("",)]
        for server in delegation.servers
    ]
    return [one for row in zip_longest(*columns) for one in row if one][:MAX_ADDRESSES]


class Authority:
    def __init__(self, client: DnsClient, guard: AddressGuard, port: int) -> None:
        self._client = client
        self._guard = guard
        self._port = port
        self._turn = 0
        self.last_answered_at = float("-inf")  # on the monotonic clock; polls do not count

    async def ask(
        self, address: str, name: str, rdtype: int, options: QueryOptions = wire.DIRECT
    ) -> Reply | Fault:
        """Ask from a fresh port."""
        if not self._guard.permits(address):
            return Fault.FORBIDDEN if address else Fault.NO_ADDRESS
        server = self._client.server((address, self._port))
        outcome = await self._client.ask(server, wire.encode_question(name, rdtype), options)
        if not isinstance(outcome, Fault) and outcome.authoritative:
            self.last_answered_at = monotonic()
        return outcome

    def poll(
        self, delegation: Delegation, name: str, avoid: Container[str] = ()
    ) -> tuple[ServerAddress, asyncio.Future[Reply | Fault]] | None:
        """Ask one server for TXT records from a shared port. None if no address is left.

        Servers take turns, except that one which is failing or full is left for one that is not.
        """
        self._turn += 1
        servers, chosen, lightest = delegation.servers, None, (0, 0)
        for index in range(self._turn, self._turn + len(servers)):
            server_name, addresses = servers[index % len(servers)]
            for address in addresses:
                if address not in avoid and self._guard.permits(address):
                    server = self._client.server((address, self._port))
                    load = (server.failures, server.waiting + (server.in_flight >= MAX_IN_FLIGHT))
                    if chosen is None or load < lightest:
                        chosen, lightest = (server_name, address, server), load
            if chosen and lightest == (0, 0):
                break
        if chosen is None:
            return None
        reply = self._client.ask(
            chosen[2], wire.encode_question(name, rdatatype.TXT), wire.DIRECT, is_poll=True
        )
        return ServerAddress(chosen[0], chosen[1]), reply
