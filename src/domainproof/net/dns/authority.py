"""Asks authoritative name servers. Anyone can name those, so every address passes the guard here."""

import asyncio
from collections.abc import Container
from itertools import zip_longest
from time import monotonic
from typing import NamedTuple

from domainproof.net.dns import wire
from domainproof.net.dns.client import DnsClient
from domainproof.net.dns.delegation import Delegation
from domainproof.net.dns.servers import MAX_IN_FLIGHT
from domainproof.net.dns.wire import Reply, Style
from domainproof.net.guard import AddressGuard

FORBIDDEN = "has a private address, which we do not contact"
NO_ADDRESS = "has no address"
MAX_ADDRESSES = 32  # of one zone


class Target(NamedTuple):
    """One address of one name server."""

    server: str
    address: str


def targets_of(delegation: Delegation) -> list[Target]:
    """Each server's first address comes before any second one. A server with none gets an empty one."""
    columns = [
        [Target(server.name, address) for address in server.addresses or ("",)]
        for server in delegation.servers
    ]
    return [target for row in zip_longest(*columns) for target in row if target][:MAX_ADDRESSES]


class Authority:
    def __init__(self, client: DnsClient, guard: AddressGuard, port: int) -> None:
        self._client = client
        self._guard = guard
        self._port = port
        self._turn = 0
        self.last_heard = float("-inf")  # when a careful query last got an answer, on the monotonic clock

    async def ask(self, address: str, name: str, rdtype: int, style: Style = wire.DIRECT) -> Reply | str:
        """Ask from a fresh port. Gives the reply, or says what stood in the way."""
        if not self._guard.permits(address):
            return FORBIDDEN if address else NO_ADDRESS
        server = self._client.server((address, self._port))
        outcome = await self._client.ask(server, wire.encode_question(name, rdtype), style)
        if not isinstance(outcome, str) and outcome.authoritative:
            self.last_heard = monotonic()
        return outcome

    def poll(
        self, delegation: Delegation, name: str, avoid: Container[str] = ()
    ) -> tuple[Target, asyncio.Future[Reply | str]] | None:
        """Ask one server for TXT records, cheaply; the reply must grant nothing. None if no address is left.

        Servers take turns, except that one which is failing or full is left for one that is not.
        """
        self._turn += 1
        servers, chosen, lightest = delegation.servers, None, (0, 0)
        for index in range(self._turn, self._turn + len(servers)):
            server_name, addresses = servers[index % len(servers)]
            for address in addresses:
                if address not in avoid and self._guard.permits(address):
                    server = self._client.server((address, self._port))
                    burden = (server.misses, server.waiting + (server.in_flight >= MAX_IN_FLIGHT))
                    if chosen is None or burden < lightest:
                        chosen, lightest = (server_name, address, server), burden
            if chosen and lightest == (0, 0):
                break
        if chosen is None:
            return None
        reply = self._client.ask(chosen[2], wire.encode_question(name, wire.TXT), wire.DIRECT, hasty=True)
        return Target(chosen[0], chosen[1]), reply
